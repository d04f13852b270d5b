// Collects what is remembered about a change: dismissals, past findings and the team's write-ups.
import type { Change, FileSource } from "../core/change.js";
import type { ChangeMap } from "../core/map.js";
import type { Dismissal, LogEntry, Memory, PastFinding } from "../core/memory.js";
import { isAncestor } from "../git/ancestry.js";
import { maskStrings } from "../secrets/mask.js";
import type { RepeatFinder } from "../secrets/repeats.js";
import type { Run } from "../store/runs.js";
import {
  dismissalsIn,
  type FindingHistory,
  historiesOf,
  isFixed,
  isReal,
  type Logs,
} from "./history.js";
import { readOwnLog, readSharedLog } from "./log-files.js";
import { matchingSolutions } from "./solutions.js";

const MAX_PAST_FINDINGS = 40;

interface RecallInput {
  change: Change;
  head: FileSource;
  map: ChangeMap;
  secrets: RepeatFinder;
  /** The dismissals that were made on the pull request. */
  dismissals?: Dismissal[];
}

/**
 * Returns the memory for a review's snapshot, with notes on any part of the log that was unusable.
 */
export async function recall(
  run: Run,
  files: FileSource,
  { change, head, map, secrets, dismissals = [] }: RecallInput,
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
 * Every log entry names the tree that was reviewed. Leaving out the entries for the current tree
 * gives a repeated run the same briefs, and therefore the same task keys.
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

/**
 * The commit that fixed the finding, if it is an ancestor. A fix on another branch does not count.
 */
async function fixInAncestry(
  { objects }: Run,
  { headCommit }: Change,
  history: FindingHistory,
): Promise<string | undefined> {
  const { commit } = history.latest;
  if (!isFixed(history) || !commit || !headCommit) return undefined;
  return (await isAncestor(objects, commit, headCommit)) ? commit : undefined;
}
