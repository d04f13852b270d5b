import type { Change } from "../../core/change.js";
import type { ChangeMap } from "../../core/map.js";
import type { Dismissal, LogEntry, Memory, PastFinding } from "../../core/memory.js";
import type { FileSource } from "../../core/trees.js";
import { isAncestor } from "../../git/ancestry.js";
import {
  dismissalsIn,
  type Dossier,
  dossiersOf,
  isFixed,
  isReal,
  type Logs,
} from "../../project/memory/dossiers.js";
import { matchingSolutions } from "../../project/memory/solutions.js";
import { maskStrings } from "../trees/mask.js";
import type { Run } from "../store/runs.js";
import { readOwnLog, readSharedLog } from "./logs.js";

const MOST_PAST_FINDINGS = 40;

interface Occasion {
  change: Change;
  head: FileSource;
  map: ChangeMap;
  /** Those made on the pull request. */
  dismissals?: Dismissal[];
}

/** What the logs and the team's notes have to say about a change. */
export async function recall(
  run: Run,
  files: FileSource,
  { change, head, map, dismissals = [] }: Occasion,
): Promise<{ memory: Memory; notes: string[] }> {
  const [own, { entries: shared, notes }, solutions] = await Promise.all([
    readOwnLog(run),
    readSharedLog(files),
    matchingSolutions(files, map),
  ]);
  const dismissed = dossiersOf({ own, shared }).flatMap(dismissalsIn);
  const present = new Set(dismissed.length > 0 ? await head.list() : []);
  const logged = dismissed.map((entry) => asDismissal(entry, present));
  const past = await pastFindings(run, change, { own, shared });
  const masked = await maskStrings({ dismissals, solutions }, run);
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
  const dossiers = dossiersOf({
    own: logs.own.filter(isFromElsewhere),
    shared: logs.shared.filter(isFromElsewhere),
  })
    .filter(isReal)
    .filter(({ latest }) => names.has(latest.file) && !latest.check);

  const past: PastFinding[] = [];
  for (const dossier of dossiers.reverse().slice(0, MOST_PAST_FINDINGS)) {
    const { file, line, summary, slug } = dossier.latest;
    const fixedBy = await fixInAncestry(run, change, dossier);
    const { date } = dossier.firstFound;
    past.push({ file: names.get(file) ?? file, line, summary, slug, date, fixedBy });
  }
  return past;
}

/** A fix on another branch has fixed nothing here. */
async function fixInAncestry(
  { objects }: Run,
  { headCommit }: Change,
  dossier: Dossier,
): Promise<string | undefined> {
  const { commit } = dossier.latest;
  if (!isFixed(dossier) || !commit || !headCommit) return undefined;
  return (await isAncestor(objects, commit, headCommit)) ? commit : undefined;
}
