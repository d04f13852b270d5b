// Writes the context in a brief: the change, its map, project notes, the patch and history.
import type { IgnoreEntry } from "../../core/config.js";
import type {
  Capped,
  ChangeMap,
  CodeLocation,
  Definition,
  DependencyFact,
  MappedFile,
  PredicateFact,
  SymbolFact,
} from "../../core/map.js";
import type { PastFinding } from "../../core/memory.js";
import { isTestPath } from "../../core/path-kinds.js";
import type { CalleeBody, EarlierFix, Shard, Snapshot } from "../../core/snapshot.js";
import { globMatcher } from "../../support/glob.js";
import { sumOf, unique } from "../../support/lists.js";
import { estimateTokens, listSome, paragraphs, truncate } from "../../support/text.js";
import { hunksInShards, pathsOf, shows } from "../plan/shard-facts.js";
import { isInParts } from "../rereview/edited-parts.js";
import { fence, hunkText, patchText, prompt } from "./text.js";

const MAX_MESSAGE_CHARS = 3000;
const MAX_REREVIEW_MESSAGE_CHARS = 400;
/** Commit messages that say nothing of what a change is meant to do. */
const EMPTY_MESSAGE =
  /^(merge (branch|remote-tracking) .*|(fixup|squash)! .*|((wip|fix|fixes|run|add|update|changes|lint|format|typo|tests?|cleanup)[^\p{L}\p{N}]*){1,2})$/iu;
const MAX_CHECK_FINDINGS = 20;

/** The token budget for each list of the map. Together they limit what the map adds to a prefix. */
const BUDGETS = {
  files: 1200,
  symbols: 900,
  definitions: 1300,
  /** The part of `definitions` that whole functions may take. */
  bodies: 1000,
  fixes: 900,
  predicates: 600,
  peers: 200,
  dependencies: 400,
};
const MAX_SITES_PER_SYMBOL = 4;
const MAX_OTHER_FILES = 12;
const MAX_HUNKS_PER_FIX = 2;
const MAX_SITE_CHARS = 100;

const MAX_PAST_FINDINGS = 40;

/**
 * The start of every finder's brief for a shard. It is identical for all of them, and what all
 * shards share comes first, so that providers can cache it.
 */
export function shardPrefix(snapshot: Snapshot, shard: Shard): string {
  const paths = new Set(pathsOf(shard));
  const surroundings = surroundingsText(snapshot, shard);
  const files = snapshot.change.files.filter(({ path }) => paths.has(path));
  const fileOf = new Map(files.map((file) => [file.path, file]));
  return paragraphs(
    changeIntroduction(snapshot),
    surroundings && fence("the map", surroundings),
    projectNotes(snapshot, [...paths]),
    checkFindingsText(snapshot),
    settledText(snapshot),
    elsewhereText(snapshot, shard),
    "# The patch",
    ...shard.map((patch) => patchText(patch, fileOf.get(patch.path))),
  );
}

/**
 * The change's commit messages and its list of files. After a few edits, the newest messages and
 * the files that are read again are enough.
 */
export function changeIntroduction(snapshot: Snapshot): string {
  const { kind, commits } = snapshot.change;
  const messages = unique(commits.map(({ message }) => message.trim()))
    .filter((message) => !EMPTY_MESSAGE.test(message))
    .join("\n\n");
  const toRead = snapshot.rereview?.reused?.toRead ?? [];
  const isShort = toRead.length > 0 && snapshot.rereview?.carriedFiles.length !== 0;
  const overview = overviewText(snapshot.map, isShort ? toRead : undefined);
  const room = isShort ? MAX_REREVIEW_MESSAGE_CHARS : MAX_MESSAGE_CHARS;
  return paragraphs(
    "# The change",
    kind === "tree" && prompt(snapshot, "passes/audit"),
    messages && fence("commit messages", truncate(messages, room)),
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
function overviewText({ files }: ChangeMap, toRead?: string[]): string {
  if (!toRead) return section("Changed files, in reading order", files, fileLine, BUDGETS.files);
  const again = files.filter(({ path }) => toRead.includes(path));
  const title = `Of ${files.length} changed files, these are reviewed again`;
  return section(title, again, fileLine, BUDGETS.files);
}

/** Describes the code around a shard, leaving out what its patch shows. */
function surroundingsText({ map, callees = [], rereview }: Snapshot, shard: Shard): string {
  const paths = new Set(pathsOf(shard));
  const isUnseen = (site: CodeLocation): boolean => !shows(shard, site);
  // Where only a part of a file is read again, the facts about its other parts are left out.
  const partsOf = new Map(rereview?.reused?.parts);
  const isRead = ({ file, line }: SymbolFact): boolean => {
    const parts = partsOf.get(file);
    return !parts || isInParts(line, parts);
  };
  const isCalled = ({ calledFrom, name }: Definition): boolean =>
    !partsOf.has(calledFrom) ||
    hunksInShards([shard], calledFrom).some(({ lines }) =>
      lines.some((line) => line.includes(name)),
    );
  const symbols = map.symbols.items
    .filter(({ file }) => paths.has(file) && !isTestPath(file))
    .filter(isRead)
    .flatMap((symbol) => symbolText(symbol, isUnseen));
  const definitions = map.definitions.items
    .filter(({ calledFrom }) => paths.has(calledFrom))
    .filter(isCalled)
    .filter(isUnseen);
  const peers = map.peers.items.filter(({ file }) => paths.has(file));
  const sections = [
    section(
      "Changed symbols and their users outside the patch (~ is a match by name alone)",
      symbols,
      String,
      BUDGETS.symbols,
    ),
    section(
      "Definitions that new code calls",
      calleeTexts(definitions, callees),
      String,
      BUDGETS.definitions,
    ),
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

/** Gives the best-ranked callees whole while there is room, and the rest by their first line. */
function calleeTexts(definitions: CodeLocation[], bodies: CalleeBody[]): string[] {
  let room = BUDGETS.bodies;
  return definitions.map((site) => {
    const body = bodies.find(({ file, line }) => file === site.file && line === site.line);
    const lines = body?.lines.map((text, index) => `${site.line + index} ${text}`.trimEnd()) ?? [];
    const tokens = estimateTokens(lines.join("\n"));
    if (lines.length < 2 || tokens > room) return siteText(site);
    room -= tokens;
    return [`${site.byName ? "~" : ""}${site.file}:`, ...lines].join("\n");
  });
}

/** Says which of the change's files a shard lacks, first those that its own code is tied to. */
function elsewhereText({ shards, map }: Snapshot, shard: Shard): string {
  const own = new Set(pathsOf(shard));
  const linesIn = (patches: Shard, file: string): number =>
    sumOf(
      patches.filter(({ path }) => path === file).flatMap(({ hunks }) => hunks),
      ({ lines }) => lines.length,
    );
  const all = shards.flat();
  const rest = [...own].filter((path) => linesIn(shard, path) < linesIn(all, path));
  const tied = new Set([
    ...map.definitions.items.flatMap(({ file, calledFrom }) => (own.has(calledFrom) ? [file] : [])),
    ...map.symbols.items.flatMap(({ file, callers, wiring }) => {
      const users = [...callers.items, ...wiring.items].map((site) => site.file);
      if (own.has(file)) return users;
      return users.some((user) => own.has(user)) ? [file] : [];
    }),
  ]);
  const others = unique(pathsOf(all)).filter((path) => !own.has(path));
  const names = [
    ...rest.map((path) => `the rest of ${path}`),
    ...others.filter((path) => tied.has(path)).map((path) => `${path} (tied to your files)`),
    ...others.filter((path) => !tied.has(path)),
  ];
  if (names.length === 0) return "";
  return paragraphs(
    "These parts of the change are reviewed separately. Open their patches where your files depend on them, and report only faults that involve your files.",
    fence("other parts", listSome(names, MAX_OTHER_FILES)),
  );
}

export function predicateText(fact: PredicateFact): string {
  const added = fact.added.length > 0 ? `; new: ${fact.added.join(", ")}` : "";
  const sites = fact.sites.items.map(
    ({ file, line, byName, accepts }) =>
      `  ${byName ? "~" : ""}${file}:${line} matches ${accepts.join(", ")}`,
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
  const names = role === "test" ? "" : symbols.join(", ");
  return `${path} [${role}] +${added} -${removed} ${names}`.trimEnd();
}

/** Gives nothing for a symbol about which the patch already says all that is known. */
function symbolText(symbol: SymbolFact, isUnseen: (site: CodeLocation) => boolean): string[] {
  const sites = [
    ...siteLines("used", symbol.callers, isUnseen),
    ...siteLines("wired", symbol.wiring, isUnseen),
  ];
  if (sites.length + symbol.tests.items.length === 0) return [];
  const change = symbol.change === "signature" ? "new signature" : symbol.change;
  const tests = symbol.tests.items.slice(0, 2).join(", ") || "none";
  const heading = `${symbol.name} (${change}, ${symbol.file}:${symbol.line}; tests: ${tests})`;
  return [[heading, ...sites].join("\n")];
}

function siteLines(
  verb: string,
  sites: Capped<CodeLocation>,
  isUnseen: (site: CodeLocation) => boolean,
): string[] {
  const unseen = sites.items.filter(isUnseen);
  const shown = unseen.slice(0, MAX_SITES_PER_SYMBOL);
  const omitted = sites.omitted + unseen.length - shown.length;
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
export function historyText({ earlierFixes = [], memory }: Snapshot, shard: Shard): string {
  const paths = new Set(pathsOf(shard));
  const fixes = earlierFixes.filter(({ path }) => paths.has(path));
  const past = memory.past.filter(({ file }) => paths.has(file)).slice(0, MAX_PAST_FINDINGS);
  return [
    section("Earlier fixes, numbered as they were", fixes, fixText, BUDGETS.fixes),
    ...past.map(pastFindingLine),
    ...memory.solutions.map(({ path, text }) => `From ${path}:\n${text}`),
  ]
    .filter(Boolean)
    .join("\n");
}

function fixText({ path, date, subject, hunks }: EarlierFix): string {
  const patch = hunks.slice(0, MAX_HUNKS_PER_FIX).map(hunkText).join("\n…\n");
  return `${path}, ${date.slice(0, 10)}: ${subject}\n${patch}`;
}

function pastFindingLine({ file, line, summary, fixedBy }: PastFinding): string {
  const suffix = fixedBy ? ` (fixed by ${fixedBy.slice(0, 7)})` : "";
  return `A review once found at ${file}:${line}: ${summary}${suffix}`;
}
