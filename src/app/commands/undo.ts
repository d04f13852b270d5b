// `inquest undo`: restores the files that a run's fixes edited, and reopens their findings.
import type { Invocation } from "../../core/options.js";
import { emitWarning } from "../../core/progress.js";
import type { Report } from "../../core/report.js";
import { forgetWrites, committedWrites } from "../../fix/apply/committed.js";
import { requireOwnWorktree } from "../../fix/readiness.js";
import { currentFixState, storeFixSession } from "../../fix/session.js";
import { ReplayMismatchError } from "../../fix/workflow/replay.js";
import { initialFixState, reportOf } from "../../fix/workflow/session.js";
import { withoutFixes } from "../../fix/workflow/without-fixes.js";
import { logEntryOf } from "../../memory/new-entries.js";
import { appendToLog } from "../../memory/log-files.js";
import {
  type ActiveRun,
  loadSnapshot,
  openRepoContext,
  openRun,
  type RepoContext,
  runsOf,
} from "../../store/runs.js";
import {
  bytesOf,
  digestOf,
  type FileContent,
  obstacleAt,
  readFileContent,
  removeEmptyFolders,
} from "../../store/worktree/disk.js";
import {
  ConcurrentEditError,
  type Journal,
  type JournalEntry,
  saveRescueCopy,
  withJournal,
} from "../../store/worktree/journal.js";
import { isSinceCommitted } from "../../store/worktree/since-committed.js";
import { UsageError } from "../../support/errors.js";
import { groupBy, unique } from "../../support/lists.js";
import { listSome } from "../../support/text.js";
import { amendReport } from "../review/save-report.js";
import { reportFile } from "../../store/run-files.js";
import { fixSessionFile } from "../../fix/session-files.js";

export interface UndoOptions {
  /** By default, this worktree's latest run that has edits. */
  run?: string;
  /** Restore files that have been changed or committed since, too. A copy of each is kept. */
  force?: boolean;
}

/** Reverts all of a run's edits or none of them. Returns `undefined` if the run has no edits. */
export async function undo(
  where: Partial<Invocation>,
  { run: id, force = false }: UndoOptions = {},
): Promise<{ run: string; files: string[] } | undefined> {
  const repo = await openRepoContext(where);
  const run = await loadSnapshot(await openRun(repo, id ?? (await latestEdited(repo))));
  requireOwnWorktree(run);
  return withJournal(run, async (journal) => {
    const writes = await committedWrites(run);
    if (writes.length === 0) return undefined;
    const files = groupBy(writes, ({ path }) => path);
    refuseUnlessRestorable(run, files, force);
    if (!force) await refuseIfCommitted(run, files);
    await restore(run, files, journal).catch((error: unknown) => {
      if (!(error instanceof ConcurrentEditError)) throw error;
      throw new UsageError(`${error.message}, so nothing was undone.`, "Try again.");
    });
    await removeEmptyFolders(run.repository.root, unique(writes.flatMap(({ folders }) => folders)));
    // The saved originals are deleted last, so that an interrupted `undo` can be run again.
    await reopenFindings(run, unique(writes.map(({ owner }) => owner)));
    await forgetWrites(run);
    return { run: run.id, files: [...files.keys()] };
  });
}

async function latestEdited(repo: RepoContext): Promise<string | undefined> {
  for await (const run of runsOf(repo)) {
    if ((await committedWrites(run)).length > 0) return run.id;
  }
  return undefined;
}

function refuseUnlessRestorable(
  run: ActiveRun,
  files: Map<string, JournalEntry[]>,
  force: boolean,
): void {
  const { root } = run.repository;
  const [obstacle] = [...files.keys()].flatMap((path) => obstacleAt(root, path) ?? []);
  if (obstacle) {
    throw new UsageError(`Nothing was undone: ${obstacle}.`, "Move it away, and try again.");
  }
  const changed = [...files].filter(([, writes]) => userVersions(root, writes).length > 0);
  if (force || changed.length === 0) return;
  throw new UsageError(
    `Nothing was undone: ${listSome(changed.map(([path]) => path))} changed since the fixes.`,
    "`inquest undo --force` restores them all the same, and keeps a copy of what they hold now.",
  );
}

async function refuseIfCommitted(
  run: ActiveRun,
  files: Map<string, JournalEntry[]>,
): Promise<void> {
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

/**
 * The versions of a file that no fix wrote. The user may have edited it between two fixes, or after
 * the last.
 */
function userVersions(root: string, writes: JournalEntry[]): (FileContent | undefined)[] {
  const [first] = writes;
  if (!first) return [];
  const now = readFileContent(root, first.path);
  if (digestOf(now) === digestOf(first.before)) return [];
  const nextVersions = [...writes.slice(1).map(({ before }) => before), now];
  return nextVersions.filter((content, at) => digestOf(content) !== digestOf(writes[at]?.after));
}

async function restore(
  run: ActiveRun,
  files: Map<string, JournalEntry[]>,
  journal: Journal,
): Promise<void> {
  const { root } = run.repository;
  for (const [path, writes] of files) {
    const before = readFileContent(root, path);
    for (const bytes of userVersions(root, writes).map((content) => bytesOf(content))) {
      if (bytes) {
        emitWarning(
          run.invocation,
          `What you had in ${path} is kept in ${await saveRescueCopy(run, path, bytes)}`,
        );
      }
    }
    await journal.write({ owner: "undo", path, before, after: writes[0]?.before });
  }
  await journal.discard();
}

/** Reopens the findings, and stores an empty fix session for the next one to start from. */
async function reopenFindings(run: ActiveRun, edited: string[]): Promise<void> {
  const session = await fixSessionFile.read(run);
  if (!session) return;
  // `undo` is the remedy for a session that cannot be replayed, so it must work without a replay.
  const state = await currentFixState(run).catch((error: unknown) => {
    if (!(error instanceof ReplayMismatchError)) throw error;
    return session.opening;
  });
  if (!state) return;
  // A fix session that was interrupted has not stored a report.
  if (!(await reportFile.read(run))) await reportFile.write(run, reportOf(state));
  await amendReport(run, async (stored) => {
    await logAsOpen(run, stored);
    const { problems, status } = state.report;
    const notes = unique([...stored.notes, `The fixes of ${listSome(edited)} were undone.`]);
    const report = withoutFixes({ ...stored, problems, status, notes }, edited);
    const opening = { ...initialFixState(run.snapshot, report), questions: state.questions };
    const order = { ...session.order, mode: "fix" as const, ids: [] };
    await storeFixSession(run, {
      order,
      opening,
      commands: session.commands,
      answerers: session.answerers,
    });
    return report;
  });
}

/** The log is append-only, so a `fixed` entry is cancelled by adding a later `found` entry. */
function logAsOpen(run: ActiveRun, report: Report): Promise<void> {
  const event = { event: "found" as const, date: new Date().toISOString() };
  const entries = report.findings
    .filter(
      ({ outcome, verdict, inFix }) => outcome === "fixed" && verdict === "confirmed" && !inFix,
    )
    .map((finding) => logEntryOf({ snapshot: run.snapshot, report }, finding, event));
  return appendToLog(run, entries);
}
