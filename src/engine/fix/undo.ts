import { UsageError } from "../../core/errors.js";
import { groupBy, unique } from "../../core/lists.js";
import type { Invocation } from "../../core/options.js";
import { listSome } from "../../core/text.js";
import { withoutFixes } from "../../fix/sitting.js";
import { activate, type ActiveRun } from "../active-run.js";
import { saveReport } from "../memory/save-report.js";
import { readRecord } from "../store/records.js";
import { openRun, openWorkplace, runsOf, type Workplace } from "../store/runs.js";
import { forgetWrites, standingWrites } from "./committed.js";
import { bytesOf, digestOf, obstacleAt, readImage, removeEmptyFolders } from "./disk.js";
import { type Entry, Interference, type Journal, withJournal } from "./journal.js";
import { requireOwnWorktree } from "./readiness.js";
import { rescue } from "./rescue.js";
import { warn } from "./site.js";
import { beginSitting, standingDocket } from "./sittings.js";

export interface UndoOptions {
  /** By default, this worktree's latest run that has edits. */
  run?: string;
  /** Restore files that have changed since, too. A copy of each is kept. */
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
    await restore(run, files, journal).catch((error: unknown) => {
      if (!(error instanceof Interference)) throw error;
      throw new UsageError(`${error.message}, so nothing was undone.`, "Try again.");
    });
    await removeEmptyFolders(run.repository.root, unique(writes.flatMap(({ folders }) => folders)));
    // The before-images go last: cut short before that, `undo` can be run again.
    await reopenFindings(run);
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
  if (obstacle)
    throw new UsageError(`Nothing was undone: ${obstacle}.`, "Move it away, and try again.");
  const changed = [...files].filter(([, writes]) => holdsOtherWork(root, writes));
  if (force || changed.length === 0) return;
  throw new UsageError(
    `Nothing was undone: ${listSome(changed.map(([path]) => path))} changed since the fixes.`,
    "`inquest undo --force` restores them all the same, and keeps a copy of what they hold now.",
  );
}

/** The user may have edited the file after the last fix, or between two. */
function holdsOtherWork(root: string, writes: Entry[]): boolean {
  const [first] = writes;
  if (!first) return false;
  const now = digestOf(readImage(root, first.path));
  if (now === digestOf(first.before)) return false;
  const followers = [...writes.slice(1).map(({ before }) => digestOf(before)), now];
  return writes.some(({ after }, index) => digestOf(after) !== followers[index]);
}

async function restore(
  run: ActiveRun,
  files: Map<string, Entry[]>,
  journal: Journal,
): Promise<void> {
  const { root } = run.repository;
  for (const [path, writes] of files) {
    const before = readImage(root, path);
    const displaced = holdsOtherWork(root, writes) && bytesOf(before);
    if (displaced) warn(run, `What ${path} held is kept in ${await rescue(run, path, displaced)}`);
    await journal.write({ owner: "undo", path, before, after: writes[0]?.before });
  }
  await journal.discard();
}

/** Leaves a sitting with nothing to do, from which the next one starts. */
async function reopenFindings(run: ActiveRun): Promise<void> {
  const [sitting, docket] = [await readRecord(run, "sitting"), await standingDocket(run)];
  if (!sitting || !docket) return;
  const opening = withoutFixes(docket, run.snapshot);
  const order = { ...sitting.order, mode: "fix" as const, ids: [] };
  await beginSitting(run, { ...sitting, order, opening });
  await saveReport(run, opening.report);
}
