// Writes the context in a brief: the change, its map, project notes, the patch and history.
import type { IgnoreEntry } from "../../core/config.js";
import type {
  Capped,
  ChangeMap,
  CodeLocation,
  DependencyFact,
  MappedFile,
  Precedent,
  PredicateFact,
  SymbolFact,
} from "../../core/map.js";
import type { PastFinding } from "../../core/memory.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";
import { globMatcher } from "../../support/glob.js";
import { estimateTokens, paragraphs, truncate } from "../../support/text.js";
import { pathsOf } from "../plan/shard-facts.js";
import { fence, patchText, prompt } from "./text.js";

const MAX_MESSAGE_CHARS = 3000;
const MAX_CHECK_FINDINGS = 20;

/** The token budget for each list of the map. Together they limit what the map adds to a prefix. */
const BUDGETS = {
  files: 1200,
  symbols: 1600,
  definitions: 500,
  predicates: 600,
  peers: 200,
  dependencies: 400,
};
const MAX_SITES_PER_SYMBOL = 5;
const MAX_SITE_CHARS = 100;

const MAX_PAST_FINDINGS = 40;

/**
 * The start of every finder's brief for a shard. It is identical for all of them, and what all
 * shards share comes first, so that providers can cache it.
 */
export function shardPrefix(snapshot: Snapshot, shard: Shard): string {
  const paths = new Set(pathsOf(shard));
  const surroundings = surroundingsText(snapshot.map, paths);
  const files = snapshot.change.files.filter(({ path }) => paths.has(path));
  const fileOf = new Map(files.map((file) => [file.path, file]));
  return paragraphs(
    changeIntroduction(snapshot),
    surroundings && fence("the map", surroundings),
    projectNotes(snapshot, [...paths]),
    checkFindingsText(snapshot),
    settledText(snapshot),
    "# The patch",
    ...shard.map((patch) => patchText(patch, fileOf.get(patch.path))),
  );
}

/** The change's commit messages and its list of files. */
export function changeIntroduction(snapshot: Snapshot): string {
  const { kind, commits } = snapshot.change;
  const messages = commits.map(({ message }) => message.trim()).join("\n\n");
  const overview = overviewText(snapshot.map);
  return paragraphs(
    "# The change",
    kind === "tree" && prompt(snapshot, "passes/audit"),
    messages && fence("commit messages", truncate(messages, MAX_MESSAGE_CHARS)),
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

function checkFindingsText({ checks }: Snapshot): string {
  const proved = checks.flatMap((check) => check.hits).filter((hit) => hit.kind === "finding");
  const lines = proved
    .slice(0, MAX_CHECK_FINDINGS)
    .map((hit) => `${hit.file}:${hit.line} ${hit.summary}`);
  return lines.length > 0
    ? fence("faults that a program has reported already", lines.join("\n"))
    : "";
}

function settledText(snapshot: Snapshot): string {
  if (!snapshot.settled?.length) return "";
  const list = fence("settled findings", snapshot.settled.join("\n"));
  return `${prompt(snapshot, "fixing/settled")}\n${list}`;
}

/** Lists the files of the whole change. The text is the same for every shard. */
function overviewText(map: ChangeMap): string {
  return section("Changed files, in reading order", map.files, fileLine, BUDGETS.files);
}

/** Describes the code around the given files. History is shown only to the history angle. */
function surroundingsText(map: ChangeMap, paths: ReadonlySet<string>): string {
  const symbols = map.symbols.items.filter(({ file }) => paths.has(file)).filter(isWorthListing);
  const definitions = map.definitions.items.filter(({ calledFrom }) => paths.has(calledFrom));
  const peers = map.peers.items.filter(({ file }) => paths.has(file));
  const sections = [
    section(
      "Changed symbols and their users (~ is a match by name alone)",
      symbols,
      symbolText,
      BUDGETS.symbols,
    ),
    section("Definitions that new code calls", definitions, siteText, BUDGETS.definitions),
    section("Predicates", map.predicates.items, predicateText, BUDGETS.predicates),
    section(
      "Peers of new files",
      peers,
      (fact) => `${fact.file}: ${fact.peers.join(", ")}`,
      BUDGETS.peers,
    ),
    section("Dependencies", map.dependencies.items, dependencyLine, BUDGETS.dependencies),
  ];
  return sections.filter(Boolean).join("\n\n");
}

export function predicateText(fact: PredicateFact): string {
  const added = fact.added.length > 0 ? `; new: ${fact.added.join(", ")}` : "";
  const sites = fact.sites.items.map(
    ({ file, line, byName, accepts }) =>
      `  ${byName ? "~" : ""}${file}:${line} accepts ${accepts.join(", ")}`,
  );
  return [
    `${fact.type}: ${fact.values.join(", ")}${added}`,
    ...sites,
    ...more(fact.sites.omitted),
  ].join("\n");
}

/**
 * Lists items up to a token budget, and says how many were left out. Items are ranked, so the least
 * useful are cut.
 */
function section<T>(
  title: string,
  items: readonly T[],
  textOf: (item: T) => string,
  budget: number,
): string {
  if (items.length === 0) return "";
  const entries: string[] = [];
  let spent = 0;
  for (const item of items) {
    const text = textOf(item);
    spent += estimateTokens(text);
    if (spent > budget) break;
    entries.push(text);
  }
  return [`${title}:`, ...entries, ...more(items.length - entries.length)].join("\n");
}

function more(omitted: number): string[] {
  return omitted > 0 ? [`  (${omitted} more not listed)`] : [];
}

function fileLine({ path, role, added, removed, symbols }: MappedFile): string {
  return `${path} [${role}] +${added} -${removed} ${symbols.join(", ")}`.trimEnd();
}

function isWorthListing(symbol: SymbolFact): boolean {
  return symbol.change !== "added" || symbol.callers.items.length + symbol.wiring.items.length > 0;
}

function symbolText(symbol: SymbolFact): string {
  const change = symbol.change === "signature" ? "new signature" : symbol.change;
  const tests = symbol.tests.items.slice(0, 2).join(", ") || "none";
  return [
    `${symbol.name} (${change}, ${symbol.file}:${symbol.line}; tests: ${tests})`,
    ...siteLines("used", symbol.callers),
    ...siteLines("wired", symbol.wiring),
  ].join("\n");
}

function siteLines(verb: string, sites: Capped<CodeLocation>): string[] {
  const shown = sites.items.slice(0, MAX_SITES_PER_SYMBOL);
  const omitted = sites.omitted + sites.items.length - shown.length;
  return [...shown.map((site) => `  ${verb} ${siteText(site)}`), ...more(omitted)];
}

function siteText({ file, line, text, byName }: CodeLocation): string {
  return `${byName ? "~" : ""}${file}:${line} ${truncate(text.trim(), MAX_SITE_CHARS)}`;
}

function dependencyLine({ name, change, from, to, file, direct }: DependencyFact): string {
  const versions = [from, to].filter(Boolean).join(" → ");
  return `${name} ${change} ${versions} (${file}${direct ? "" : ", indirect"})`;
}

/** The history of the shard's code. It is empty unless there is an earlier fix, finding or note. */
export function historyText({ map, memory }: Snapshot, shard: Shard): string {
  const paths = new Set(pathsOf(shard));
  const inShard = ({ file }: { file: string }): boolean => paths.has(file);
  const precedents = map.history?.precedents.items.filter(inShard) ?? [];
  const past = memory.past.filter(inShard).slice(0, MAX_PAST_FINDINGS);
  const hasWarning =
    precedents.some(({ fixedBy }) => fixedBy) || past.length + memory.solutions.length > 0;
  if (!hasWarning) return "";
  return [
    ...precedents.map(precedentLine),
    ...past.map(pastFindingLine),
    ...memory.solutions.map(({ path, text }) => `From ${path}:\n${text}`),
  ].join("\n");
}

function precedentLine({ file, start, end, date, subject, fixedBy }: Precedent): string {
  const suffix = fixedBy ? " (needed a fix within 30 days)" : "";
  return `${file}:${start}-${end} was changed on ${date.slice(0, 10)}: ${subject}${suffix}`;
}

function pastFindingLine({ file, line, summary, fixedBy }: PastFinding): string {
  const suffix = fixedBy ? ` (fixed by ${fixedBy.slice(0, 7)})` : "";
  return `A review once found at ${file}:${line}: ${summary}${suffix}`;
}
