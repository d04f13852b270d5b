import type { IgnoreEntry } from "../../core/config.js";
import { globMatcher } from "../../core/glob.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";
import { truncate, paragraphs } from "../../core/text.js";
import { pathsOf } from "../plan/shard-facts.js";
import { fence } from "./fence.js";
import { overviewText, surroundingsText } from "./map.js";
import { patchText } from "./patch.js";
import { prompt } from "./prompt.js";

const MOST_MESSAGE_CHARS = 3000;
const MOST_PROVED = 20;

/** What all the finders of a shard are told, byte for byte. What every shard shares comes first. */
export function shardPrefix(snapshot: Snapshot, shard: Shard): string {
  const paths = new Set(pathsOf(shard));
  const surroundings = surroundingsText(snapshot.map, paths);
  const files = snapshot.change.files.filter(({ path }) => paths.has(path));
  const fileOf = new Map(files.map((file) => [file.path, file]));
  return paragraphs(
    changeIntroduction(snapshot),
    surroundings && fence("the map", surroundings),
    projectNotes(snapshot, [...paths]),
    provedText(snapshot),
    settledText(snapshot),
    "# The patch",
    ...shard.map((patch) => patchText(patch, fileOf.get(patch.path))),
  );
}

/** What the change says of itself, and which files it has. */
export function changeIntroduction(snapshot: Snapshot): string {
  const { kind, commits } = snapshot.change;
  const messages = commits.map(({ message }) => message.trim()).join("\n\n");
  const overview = overviewText(snapshot.map);
  return paragraphs(
    "# The change",
    kind === "tree" && prompt(snapshot, "passes/audit"),
    messages && fence("commit messages", truncate(messages, MOST_MESSAGE_CHARS)),
    overview && fence("the files", overview),
  );
}

function projectNotes({ config, rulebook }: Snapshot, paths: string[]): string {
  const applies = (globs: string[] | undefined): boolean =>
    !globs || paths.some(globMatcher(globs));
  const ignored = config.ignore.filter((entry) => !entry.check && applies(entry.paths));
  const hard = rulebook.sections.flatMap(({ hardBlockers, rules }) => (hardBlockers ? rules : []));
  const notes = [
    ...config.stackNotes.filter((note) => applies(note.paths)).map((note) => note.text),
    ...ignored.map(doNotFlagLine),
    ...(ignored.length > 0 && hard.length > 0
      ? [`Whatever the lines above say, flag violations of ${hard.map(({ id }) => id).join(", ")}.`]
      : []),
    ...(config.slugs.length > 0
      ? [`Use these slugs where they fit: ${config.slugs.join(", ")}`]
      : []),
  ];
  return notes.length > 0 ? fence("the project's notes for reviewers", notes.join("\n")) : "";
}

function doNotFlagLine({ rule, slug, category, paths, reason }: IgnoreEntry): string {
  const what = rule ?? slug ?? category ?? "anything";
  return `Do not flag ${what}${paths ? ` in ${paths.join(", ")}` : ""}: ${reason}`;
}

function provedText({ checks }: Snapshot): string {
  const proved = checks.flatMap((check) => check.hits).filter((hit) => hit.kind === "finding");
  const lines = proved.slice(0, MOST_PROVED).map((hit) => `${hit.file}:${hit.line} ${hit.summary}`);
  return lines.length > 0
    ? fence("faults that a program has reported already", lines.join("\n"))
    : "";
}

function settledText(snapshot: Snapshot): string {
  if (!snapshot.settled?.length) return "";
  const ledger = fence("settled findings", snapshot.settled.join("\n"));
  return `${prompt(snapshot, "fixing/settled")}\n${ledger}`;
}
