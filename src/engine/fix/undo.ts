import { UsageError } from "../../core/errors.js";
import { groupBy, unique } from "../../core/lists.js";
import type { Invocation } from "../../core/options.js";
import { listSome } from "../../core/text.js";
import type { Report } from "../../core/report.js";
import { ReplayMismatchError } from "../../fix/replay.js";
import { firstDocket, reportOf } from "../../fix/sitting.js";
import { withoutFixes } from "../../fix/without-fixes.js";
import { entryOf } from "../../project/memory/entries.js";
import { activate, type ActiveRun } from "../run/active-run.js";
import { appendToLog } from "../memory/logs.js";
import { amendReport } from "../memory/save-report.js";
import { readRecord, writeRecord } from "../store/records.js";
import { openRun, openWorkplace, runsOf, type Workplace } from "../store/runs.js";
import { forgetWrites, standingWrites } from "./committed.js";
import {
  bytesOf,
  digestOf,
  type Image,
  obstacleAt,
  readImage,
  removeEmptyFolders,
} from "./disk.js";
import { type Entry, Interference, type Journal, withJournal } from "./journal.js";
import { requireOwnWorktree } from "./readiness.js";
import { isSinceCommitted } from "./since-committed.js";
import { rescue, warn } from "./site.js";
import { standingDocket, storeSitting } from "./sittings.js";

export interface UndoOptions {
  /** By default, this worktree's latest run that has edits. */
  run?: string;
  /** Restore files that have been changed or committed since, too. A copy of each is kept. */
  force?: boolean;
}

/** Takes back every edit of a run, or none. Gives nothing if there is none to take back. */
export async function undo(
  where: Partial<Invocation>,
  { run: id, force = false }: UndoOptions = {},
): Promise<{ run: string; files: string[] } | undefined> {
  const workplace = await openWorkplace(where);
  const run = await activate(await openRun(workplace, id ?? (await latestEdited(workplace))));
  requireOwnWorktree(run);
  return withJournal(run, async (journal) => {
    const writes = await standingWrites(run);
    if (writes.length === 0) return undefined;
    const files = groupBy(writes, ({ path }) => path);
    refuseUnlessRestorable(run, files, force);
    if (!force) await refuseIfCommitted(run, files);
    await restore(run, files, journal).catch((error: unknown) => {
      if (!(error instanceof Interference)) throw error;
      throw new UsageError(`${error.message}, so nothing was undone.`, "Try again.");
    });
    await removeEmptyFolders(run.repository.root, unique(writes.flatMap(({ folders }) => folders)));
    // The before-images go last: cut short before that, `undo` can be run again.
    await reopenFindings(run, unique(writes.map(({ owner }) => owner)));
    await forgetWrites(run);
    return { run: run.id, files: [...files.keys()] };
  });
}

async function latestEdited(workplace: Workplace): Promise<string | undefined> {
  for await (const run of runsOf(workplace)) {
    if ((await standingWrites(run)).length > 0) return run.id;
  }
  return undefined;
}

function refuseUnlessRestorable(run: ActiveRun, files: Map<string, Entry[]>, force: boolean): void {
  const { root } = run.repository;
  const [obstacle] = [...files.keys()].flatMap((path) => obstacleAt(root, path) ?? []);
  if (obstacle) {
    throw new UsageError(`Nothing was undone: ${obstacle}.`, "Move it away, and try again.");
  }
  const changed = [...files].filter(([, writes]) => otherWork(root, writes).length > 0);
  if (force || changed.length === 0) return;
  throw new UsageError(
    `Nothing was undone: ${listSome(changed.map(([path]) => path))} changed since the fixes.`,
    "`inquest undo --force` restores them all the same, and keeps a copy of what they hold now.",
  );
}

async function refuseIfCommitted(run: ActiveRun, files: Map<string, Entry[]>): Promise<void> {
  const committed: string[] = [];
  for (const [path, writes] of files) {
    if (await isSinceCommitted(run.repository, writes)) committed.push(path);
  }
  if (committed.length === 0) return;
  throw new UsageError(
    `Nothing was undone: the fixes in ${listSome(committed)} have been committed.`,
    "Take the commit back with `git revert`, or run `inquest undo --force`, which restores the files as uncommitted edits.",
  );
}

/** The states of one file that no fix made: the user may have edited it after any of them. */
function otherWork(root: string, writes: Entry[]): (Image | undefined)[] {
  const [first] = writes;
  if (!first) return [];
  const now = readImage(root, first.path);
  if (digestOf(now) === digestOf(first.before)) return [];
  const followers = [...writes.slice(1).map(({ before }) => before), now];
  return followers.filter((image, at) => digestOf(image) !== digestOf(writes[at]?.after));
}

async function restore(
  run: ActiveRun,
  files: Map<string, Entry[]>,
  journal: Journal,
): Promise<void> {
  const { root } = run.repository;
  for (const [path, writes] of files) {
    const before = readImage(root, path);
    for (const bytes of otherWork(root, writes).map((image) => bytesOf(image))) {
      if (bytes) warn(run, `What you had in ${path} is kept in ${await rescue(run, path, bytes)}`);
    }
    await journal.write({ owner: "undo", path, before, after: writes[0]?.before });
  }
  await journal.discard();
}

/** Leaves a sitting with nothing to do, from which the next one starts. */
async function reopenFindings(run: ActiveRun, edited: string[]): Promise<void> {
  const sitting = await readRecord(run, "sitting");
  if (!sitting) return;
  // Undoing is the remedy for a sitting that cannot be replayed, so it must not depend on that.
  const docket = await standingDocket(run).catch((error: unknown) => {
    if (!(error instanceof ReplayMismatchError)) throw error;
    return sitting.opening;
  });
  if (!docket) return;
  // A sitting that was cut short has stored no report.
  if (!(await readRecord(run, "report"))) await writeRecord(run, "report", reportOf(docket));
  await amendReport(run, async (stored) => {
    await logAsOpen(run, stored);
    const { problems, status } = docket.report;
    const notes = unique([...stored.notes, `The fixes of ${listSome(edited)} were undone.`]);
    const report = withoutFixes({ ...stored, problems, status, notes }, edited);
    const opening = { ...firstDocket(run.snapshot, report), questions: docket.questions };
    const order = { ...sitting.order, mode: "fix" as const, ids: [] };
    await storeSitting(run, {
      order,
      opening,
      commands: sitting.commands,
      answerers: sitting.answerers,
    });
    return report;
  });
}

/** The log only grows, so a later `found` is what takes a `fixed` back. */
function logAsOpen(run: ActiveRun, report: Report): Promise<void> {
  const event = { event: "found" as const, date: new Date().toISOString() };
  const entries = report.findings
    .filter(
      ({ outcome, verdict, inFix }) => outcome === "fixed" && verdict === "confirmed" && !inFix,
    )
    .map((finding) => entryOf({ snapshot: run.snapshot, report }, finding, event));
  return appendToLog(run, entries);
}
