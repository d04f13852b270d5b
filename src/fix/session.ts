// How a sitting begins.
// Does what a sitting needs, step by step, until it needs a model or has ended.
import { isTestPath } from "../core/path-kinds.js";
import type { Report } from "../core/report.js";
import type { Snapshot } from "../core/snapshot.js";
import type { Settled, Task, TaskRequest } from "../core/task.js";
import { freezeWorkingTree } from "../git/working-tree.js";
import { advance, type Step } from "../review/advance.js";
import { usageOf } from "../review/report/usage.js";
import { createTaskQueue } from "../review/task-queue.js";
import { maskedView } from "../run/trees/mask.js";
import { readAnswers, retireFailures } from "../store/answers.js";
import type { ActiveRun } from "../store/runs.js";
import { type Journal, withJournal } from "../store/worktree/journal.js";
import { performBatch } from "./apply/batch.js";
import { redBaselineNotes } from "./apply/commands.js";
import { readCommitted } from "./apply/committed.js";
import { endSitting } from "./apply/loop-end.js";
import { commandsFor, meansOf, modeOf, refuseFork, requireTreeOnDisk } from "./readiness.js";
import {
  checkBaselinesFile,
  fixSessionFile,
  stepOf,
  type StoredFixSession,
} from "./session-files.js";
import { arbiterRequest, fixerRequest } from "./workflow/briefs.js";
import type { Effect, EffectInput, EffectResult } from "./workflow/effects.js";
import { logResult } from "./workflow/replay.js";
import {
  advanceFixSession,
  batchSizeFor,
  initialFixState,
  nextSessionState,
  reportOf,
} from "./workflow/session.js";
import { type FixRequest, type FixState, note } from "./workflow/state.js";
import { hostDiskFile, reportFile } from "../store/run-files.js";
import { maskStrings } from "../secrets/mask.js";

type Terms = Pick<StoredFixSession, "order" | "opening" | "commands" | "answerers">;

/** Goes on from a finished review to the proofs or fixes that the run's options ask for, if any. */
export async function startFixSession(run: ActiveRun, report: Report): Promise<Step> {
  const mode = modeOf(run.manifest.options);
  if (!mode || report.status === "empty") return { report };
  if (awaitsRetry(report)) {
    const reason = `the review is incomplete, so --${mode} waits for --resume or --allow-incomplete`;
    if (mode === "loop") {
      return { report: { ...report, loop: { ending: "stopped", reason, rounds: 0 } } };
    }
    return { report: { ...report, notes: [...report.notes, `Nothing was edited: ${reason}.`] } };
  }
  if (mode !== "prove" && report.findings.length > 0) {
    run.invocation.onProgress?.({ type: "reviewed", report });
  }
  const state = initialFixState(run.snapshot, report);
  const baselines = await checkBaselinesFile.read(run);
  if (baselines) note(state, redBaselineNotes(baselines.latest.results));
  await withJournal(run, async () => {
    const hasBegun = (await fixSessionFile.read(run)) !== undefined;
    if (!hasBegun) await sitAsAsked(run, { mode }, state);
  });
  return continueFixSession(run);
}

/** Whether a sitting was cut short, or a failed task has left it something to do. */
export async function hasFixingLeft(run: ActiveRun): Promise<boolean> {
  const session = await fixSessionFile.read(run);
  const state = session && advanceFixSession(session);
  return state !== undefined && (state.need !== undefined || state.docket.faults.length > 0);
}

/**
 * For `--resume`: an unfinished sitting goes on as it is, and after a finished one another takes up
 * what the user has decided since. Gives whether there is a sitting; if not, the review goes on.
 */
export async function resumeFixSession(run: ActiveRun): Promise<boolean> {
  const session = await fixSessionFile.read(run);
  const isCutShort = session !== undefined && !(await reportFile.read(run));
  if (isCutShort && session.answerers.model === run.snapshot.settings.model) return true;

  const asked = modeOf(run.manifest.options);
  const mode = asked ?? session?.order.mode;
  const state = mode && (await currentFixState(run));
  if (!mode || !state) return false;
  if (awaitsRetry(state.report) && state.landed.length === 0) {
    await fixSessionFile.remove(run);
    return false;
  }
  refuseFork(run);
  // The loop reviews what the user has edited in answer to it. Nothing else would.
  const tree =
    mode === "loop" && session
      ? await freezeWorkingTree(run.objects)
      : await requireTreeOnDisk(run, state);
  const { failOn, allowIncomplete } = run.snapshot.settings;
  const report = { ...state.report, gate: { ...state.report.gate, failOn, allowIncomplete } };
  const ids = asked ? undefined : state.unfinished;
  await withJournal(run, () => sitAsAsked(run, { mode, ids }, { ...state, report, tree }));
  return true;
}

/** Where the run stands, for a new sitting to start from. Nothing if its review has not ended. */
export async function currentFixState(run: ActiveRun): Promise<FixState | undefined> {
  const session = await fixSessionFile.read(run);
  const stored = await reportFile.read(run);
  if (!session) return stored && initialFixState(run.snapshot, stored);
  const unlogged = await readCommitted(run, stepOf(session));
  const { docket: state } = advanceFixSession({
    ...session,
    log: [...session.log, ...(unlogged ? [unlogged.result] : [])],
  });
  return nextSessionState(state, stored ?? reportOf(state));
}

export async function beginFixSession(run: ActiveRun, terms: Terms): Promise<void> {
  await retireFailures(run);
  // No agent is reading the tree now, so what has changed in it since the last task is no drift.
  await hostDiskFile.write(run, { notes: (await hostDiskFile.read(run))?.notes ?? [] });
  await storeFixSession(run, terms);
  await reportFile.remove(run);
}

export async function storeFixSession(run: ActiveRun, terms: Terms): Promise<void> {
  const number = ((await fixSessionFile.read(run))?.number ?? 0) + 1;
  const batchSize = batchSizeFor(terms.opening);
  await fixSessionFile.write(run, { ...terms, number, batchSize, began: Date.now(), log: [] });
}

async function sitAsAsked(
  run: ActiveRun,
  { mode, ids }: Pick<FixRequest, "mode" | "ids">,
  opening: FixState,
): Promise<void> {
  const commands = await commandsFor(run, mode);
  const { model, models } = run.snapshot.settings;
  const order = { mode, ids, hasModel: model !== undefined, ...meansOf(commands) };
  await beginFixSession(run, { order, opening, commands, answerers: { model, models } });
}

/** Once files are edited the review cannot be finished, and its findings would be numbered anew. */
function awaitsRetry({ problems, gate }: Report): boolean {
  return !gate.allowIncomplete && problems.some(({ task }) => task !== undefined);
}

type Met = { tasks: Task[] } | { result: EffectResult };

export function continueFixSession(run: ActiveRun): Promise<Step> {
  return withJournal(run, async (journal) => {
    // It is read under the lock, since another process may have taken the sitting further.
    let session = await fixSessionFile.read(run);
    if (!session) throw new Error(`Run ${run.id} has no sitting to go on with`);
    for (;;) {
      run.invocation.signal?.throwIfAborted();
      const { docket: state, need } = advanceFixSession(session);
      if (!need) {
        const end = await endSitting(run, session, state);
        session = "next" in end ? end.next : { ...session, closing: end.closing };
        await fixSessionFile.write(run, session);
        if ("next" in end) continue;
        return { report: await withUsage(run, reportOf(end.closing)) };
      }
      const met = await runEffect(run, session, need, journal);
      if ("tasks" in met) return met;
      logResult(session, need, met.result);
      await fixSessionFile.write(run, session);
    }
  });
}

async function runEffect(
  run: ActiveRun,
  session: StoredFixSession,
  need: Effect,
  journal: Journal,
): Promise<Met> {
  switch (need.kind) {
    case "rulings": {
      const asked = await ask(run, session, need.input.tree, [
        arbiterRequest(run.snapshot, need.input),
      ]);
      const [result] = asked.ends;
      return result ? { result } : { tasks: asked.tasks };
    }
    case "proposals": {
      const requests = await fixerRequests(run, session, need.input);
      const { ends, tasks } = await ask(run, session, need.input.tree, requests);
      return tasks.length > 0 ? { tasks } : { result: ends };
    }
    case "batch": {
      const commandContext = { run, commands: session.commands };
      return { result: await performBatch(commandContext, journal, need.input, stepOf(session)) };
    }
    case "review": {
      // A stored patch needs none of the analysis, which is slow to load.
      const { laterSnapshot, withHandEdits } = await import("./later-review.js");
      const snapshot = await laterSnapshot(
        run,
        session,
        await withHandEdits(run, session, need.input),
      );
      const step = advance(snapshot, await readAnswers(run));
      if ("tasks" in step) return step;
      const { findings, dropped, candidates, merged, problems } = step.report;
      return { result: { findings, dropped, candidates, merged, problems } };
    }
  }
}

/** Asks about the tree as it is now. A later sitting gets new answers, where the old ones failed. */
async function ask<R extends "arbiter" | "fixer">(
  run: ActiveRun,
  { number, answerers }: StoredFixSession,
  tree: string,
  requests: TaskRequest<R>[],
): Promise<{ ends: Settled<R>[]; tasks: Task[] }> {
  const { change, settings } = run.snapshot;
  const snapshot: Snapshot = {
    ...run.snapshot,
    settings: { ...settings, ...answerers },
    change: { ...change, trees: { ...change.trees, new: tree } },
  };
  const queue = createTaskQueue(snapshot, await readAnswers(run));
  const ends = requests.flatMap((request) => queue.ask({ ...request, sample: number }) ?? []);
  return { ends, tasks: queue.runnable() };
}

async function fixerRequests(
  run: ActiveRun,
  { commands }: StoredFixSession,
  { tree, scope, assignments }: EffectInput<"proposals">,
): Promise<TaskRequest<"fixer">[]> {
  const files = maskedView(run, { old: tree, new: tree }).new;
  const material = {
    scope,
    texts: await files.read(assignments.map(({ finding }) => finding.file)),
    testFiles: (await files.list()).filter(isTestPath),
    testCommand: await maskStrings(commands.testFile),
  };
  return assignments.map((assignment) => fixerRequest(run.snapshot, assignment, material));
}

async function withUsage(run: ActiveRun, report: Report): Promise<Report> {
  return { ...report, usage: usageOf(await readAnswers(run)) };
}
