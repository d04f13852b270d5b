// `docs/solutions/` holds a team's write-ups of problems that it has solved.
import { posix } from "node:path";
import type { Change, FileSource } from "../core/change.js";
import type { ChangeMap } from "../core/map.js";
import type { Dismissal, LogEntry, Memory, PastFinding } from "../core/memory.js";
import { isAncestor } from "../git/ancestry.js";
import type { Run } from "../store/runs.js";
import { compareText, sumOf, unique } from "../support/lists.js";
import { truncate } from "../support/text.js";
import {
  dismissalsIn,
  type FindingHistory,
  historiesOf,
  isFixed,
  isReal,
  type Logs,
} from "./history.js";
import { readOwnLog, readSharedLog } from "./log-files.js";
import { maskStrings } from "../secrets/mask.js";
import { type RepeatFinder } from "../secrets/repeats.js";

const MAX_PAST_FINDINGS = 40;

interface Occasion {
  change: Change;
  head: FileSource;
  map: ChangeMap;
  secrets: RepeatFinder;
  /** Those made on the pull request. */
  dismissals?: Dismissal[];
}

/** What the logs and the team's notes have to say about a change. */
export async function recall(
  run: Run,
  files: FileSource,
  { change, head, map, secrets, dismissals = [] }: Occasion,
): Promise<{ memory: Memory; notes: string[] }> {
  const [own, { entries: shared, notes }, solutions] = await Promise.all([
    readOwnLog(run),
    readSharedLog(files),
    matchingSolutions(files, map),
  ]);
  const dismissed = historiesOf({ own, shared }).flatMap(dismissalsIn);
  const present = new Set(dismissed.length > 0 ? await head.list() : []);
  const logged = dismissed.map((entry) => asDismissal(entry, present));
  const past = await pastFindings(run, change, { own, shared });
  const masked = await maskStrings({ dismissals, solutions }, secrets);
  const memory = { ...masked, dismissals: [...logged, ...masked.dismissals], past, shared };
  return { memory, notes };
}

function asDismissal(entry: LogEntry, present: ReadonlySet<string>): Dismissal {
  const { file, line, summary, alsoIn, fingerprint, codeHash, category, slug, besides } = entry;
  const reason = entry.reason ?? "no reason given";
  const claim = { file, line, summary, alsoIn };
  const goneFile = present.has(file) ? undefined : file;
  return { fingerprint, codeHash, category, slug, besides, reason, claim, goneFile };
}

/**
 * All that a run writes names its head, so leaving this head's entries out keeps a repeated run's
 * briefs, and thus its task keys, as they were.
 */
async function pastFindings(run: Run, change: Change, logs: Logs): Promise<PastFinding[]> {
  const isFromElsewhere = ({ head }: LogEntry): boolean => head !== change.trees.new;
  const names = new Map(change.files.map(({ path, oldPath = path }) => [oldPath, path]));
  for (const { path } of change.files) names.set(path, path);
  const histories = historiesOf({
    own: logs.own.filter(isFromElsewhere),
    shared: logs.shared.filter(isFromElsewhere),
  })
    .filter(isReal)
    .filter(({ latest }) => names.has(latest.file) && !latest.check);

  const past: PastFinding[] = [];
  for (const history of histories.reverse().slice(0, MAX_PAST_FINDINGS)) {
    const { file, line, summary, slug } = history.latest;
    const fixedBy = await fixInAncestry(run, change, history);
    const { date } = history.firstFound;
    past.push({ file: names.get(file) ?? file, line, summary, slug, date, fixedBy });
  }
  return past;
}

/** A fix on another branch has fixed nothing here. */
async function fixInAncestry(
  { objects }: Run,
  { headCommit }: Change,
  history: FindingHistory,
): Promise<string | undefined> {
  const { commit } = history.latest;
  if (!isFixed(history) || !commit || !headCommit) return undefined;
  return (await isAncestor(objects, commit, headCommit)) ? commit : undefined;
}

const NOTE = /^docs\/solutions\/(?!(?:.*\/)?readme\.md$).+\.md$/i;
const MAX_READ = 500;
const MAX_GIVEN = 3;
const MAX_CHARS = 3000;
/** Names that many folders have, so that a note about one says nothing of another. */
const COMMON_NAME = /^(?:index|main|mod|lib|src|app|utils?|types?|tests?|init|readme|package)$/;
/** A name of two words, such as `retryPayment` or `retry_payment`, is never chance prose. */
const COMPOUND_NAME = /[a-z][A-Z]|[A-Za-z]_[A-Za-z]/;
const TOPIC_FIELD = /^(?:tags|modules?|components?):.*(?:\r?\n\s*- .*)*/gim;

/** The notes that name a changed file or symbol, or have its name as a topic. The closest first. */
async function matchingSolutions(files: FileSource, map: ChangeMap): Promise<Memory["solutions"]> {
  const paths = (await files.list()).filter((path) => NOTE.test(path)).slice(0, MAX_READ);
  if (paths.length === 0) return [];
  const signs = signsOf(map);
  return [...(await files.read(paths))]
    .map(([path, text]) => ({ path, text, score: scoreOf(text, signs) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || compareText(a.path, b.path))
    .slice(0, MAX_GIVEN)
    .map(({ path, text }) => ({ path, text: truncate(text.trim(), MAX_CHARS) }));
}

interface Signs {
  /** What may stand anywhere in a note. */
  names: Set<string>;
  /** What must stand in its `tags`, `module` or `component`. */
  topics: Set<string>;
}

function signsOf({ files, symbols }: ChangeMap): Signs {
  const paths = files.map(({ path }) => path);
  const stemOf = (name: string): string => name.toLowerCase().replace(/\..*|^_+|_+$/g, "");
  const isTelling = (name: string): boolean => !COMMON_NAME.test(stemOf(name));
  const fileNames = paths.map((path) => posix.basename(path)).filter((name) => name.includes("."));
  const symbolNames = symbols.items.map(({ name }) => name.split(".").at(-1) ?? name);
  return {
    names: new Set([
      ...paths.filter((path) => path.includes("/")),
      ...fileNames.filter(isTelling),
      ...symbolNames.filter((name) => COMPOUND_NAME.test(name)),
    ]),
    topics: new Set(paths.flatMap((path) => path.split("/").filter(isTelling).map(stemOf))),
  };
}

function scoreOf(text: string, { names, topics }: Signs): number {
  const mentions = unique([...(text.match(/[\w./@-]*\w/g) ?? []), ...(text.match(/\w+/g) ?? [])]);
  const topicText = (text.match(TOPIC_FIELD) ?? []).join("\n").replace(/^\w+:/gm, "");
  const tags = unique(topicText.toLowerCase().match(/\w[\w-]*/g) ?? []);
  return (
    sumOf(mentions, (mention) => (names.has(mention) ? 2 : 0)) +
    sumOf(tags, (tag) => (topics.has(tag) ? 1 : 0))
  );
}
