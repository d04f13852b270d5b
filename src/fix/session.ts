// Starts, resumes and drives a fix session, running its effects until it needs a model or has ended.
import { isTestPath } from "../core/path-kinds.js";
import type { Report } from "../core/report.js";
import type { Snapshot } from "../core/snapshot.js";
import type { Settled, Task, TaskRequest } from "../core/task.js";
import { freezeWorkingTree } from "../git/working-tree.js";
import { advance, type Step } from "../review/advance.js";
import { usageOf } from "../review/report/usage.js";
import { createTaskQueue } from "../review/task-queue.js";
import { maskedView } from "../run/trees/mask.js";
import { maskStrings } from "../secrets/mask.js";
import { readAnswers, retireFailures } from "../store/answers.js";
import { hostDiskFile, reportFile } from "../store/run-files.js";
import type { ActiveRun } from "../store/runs.js";
import { type Journal, withJournal } from "../store/worktree/journal.js";
import { performBatch } from "./apply/batch.js";
import { baselineResults, failingBaselineNotes } from "./apply/checks.js";
import { readCommitted } from "./apply/committed.js";
import { endFixSession } from "./apply/loop-end.js";
import { requireTestRunners } from "./apply/proof.js";
import {
  commandsFor,
  availableCommands,
  modeOf,
  refuseFork,
  requireSandboxForTests,
  treeToWorkOn,
  unreviewedPaths,
} from "./readiness.js";
import {
  checkBaselinesFile,
  fixSessionFile,
  stepOf,
  type StoredFixSession,
} from "./session-files.js";
import { arbiterRequest, fixerRequest } from "./workflow/briefs.js";
import type { Effect, EffectInput, EffectResult } from "./workflow/effects.js";
import { logResult } from "./workflow/replay.js";
import { requestedFindings } from "./workflow/rulings.js";
import {
  advanceFixSession,
  batchSizeFor,
  initialFixState,
  nextSessionState,
  reportOf,
} from "./workflow/session.js";
import { type FixRequest, type FixState, addNotes } from "./workflow/state.js";

export type SessionSetup = Pick<StoredFixSession, "order" | "opening" | "commands" | "answerers">;

/**
 * Continues from a finished review to the proofs or fixes that the run's options ask for, if any.
 */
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
  if (baselines) addNotes(state, failingBaselineNotes(baselines.latest.results));
  await withJournal(run, async () => {
    const hasBegun = (await fixSessionFile.read(run)) !== undefined;
    if (!hasBegun) await beginWithRequest(run, { mode }, state);
  });
  return continueFixSession(run);
}

/** Whether a session was interrupted, or has work left because a task failed. */
export async function hasFixingLeft(run: ActiveRun): Promise<boolean> {
  const session = await fixSessionFile.read(run);
  const progress = session && advanceFixSession(session);
  return (
    progress !== undefined &&
    (progress.nextEffect !== undefined || progress.state.faults.length > 0)
  );
}

/**
 * Handles `--resume`. An unfinished session continues as it is. After a finished one, a new session
 * acts on what the user has decided since. Returns false if there is no session to run, in which
 * case the review itself is resumed.
 */
export async function resumeFixSession(run: ActiveRun): Promise<boolean> {
  const session = await fixSessionFile.read(run);
  const isCutShort = session !== undefined && !(await reportFile.read(run));
  if (isCutShort && session.answerers.model === run.snapshot.settings.model) {
    await requireSandboxForTests(asInSession(run, session), session.commands);
    return true;
  }

  const asked = modeOf(run.manifest.options);
  const mode = asked ?? session?.order.mode;
  const state = mode && (await currentFixState(run));
  if (!mode || !state) return false;
  if (awaitsRetry(state.report) && state.landed.length === 0) {
    await fixSessionFile.remove(run);
    return false;
  }
  refuseFork(run);
  // A loop accepts a changed working tree, because it reviews the user's edits.
  const tree =
    mode === "loop" && session
      ? await freezeWorkingTree(run.objects)
      : await treeToWorkOn(run, mode, state);
  const commands = await commandsFor(run, mode);
  await requireSandboxForTests(run, commands);
  await requireTestRunners({ run, commands }, tree, state.scope);
  const { failOn, allowIncomplete } = run.snapshot.settings;
  const report = { ...state.report, gate: { ...state.report.gate, failOn, allowIncomplete } };
  const ids = asked ? undefined : state.unfinished;
  await withJournal(run, () => beginWithRequest(run, { mode, ids }, { ...state, report, tree }));
  return true;
}

/**
 * Returns the state that a new session would start from, or `undefined` if the review has not
 * ended.
 */
export async function currentFixState(run: ActiveRun): Promise<FixState | undefined> {
  const session = await fixSessionFile.read(run);
  const stored = await reportFile.read(run);
  if (!session) return stored && initialFixState(run.snapshot, stored);
  const unlogged = await readCommitted(run, stepOf(session));
  const { state } = advanceFixSession({
    ...session,
    log: [...session.log, ...(unlogged ? [unlogged.result] : [])],
  });
  return nextSessionState(state, stored ?? reportOf(state));
}

export async function beginFixSession(run: ActiveRun, setup: SessionSetup): Promise<void> {
  await tryChecks(run, setup);
  await retireFailures(run);
  // No host agent is reading the tree now, so changes since its last task need no warning.
  await hostDiskFile.write(run, { notes: (await hostDiskFile.read(run))?.notes ?? [] });
  await storeFixSession(run, setup);
  await reportFile.remove(run);
}

/**
 * Takes the checks' baseline now, so that a check that cannot start stops the run before a fixer is
 * paid. The first batch reuses the results. A loop has done this before its review.
 */
async function tryChecks(
  run: ActiveRun,
  { order, opening, commands }: SessionSetup,
): Promise<void> {
  if (order.mode !== "fix" || !order.hasModel) return;
  if (requestedFindings(opening, order).length === 0) return;
  const notes: string[] = [];
  const before = await unreviewedPaths(run, opening);
  const results = await baselineResults({ run, commands, notes }, opening.scope);
  addNotes(opening, notes);
  if (results.length === 0 || before.paths.length > 0) return;
  // A check may rewrite files, as a formatter does. Unlike the user's edits, that must not stop a fix.
  const after = await freezeWorkingTree(run.objects);
  if (after !== before.now) opening.tree = after;
}

export async function storeFixSession(run: ActiveRun, setup: SessionSetup): Promise<void> {
  const number = ((await fixSessionFile.read(run))?.number ?? 0) + 1;
  const batchSize = batchSizeFor(setup.opening);
  const { sandbox } = run.manifest.options;
  await fixSessionFile.write(run, {
    ...setup,
    sandbox,
    number,
    batchSize,
    began: Date.now(),
    log: [],
  });
}

async function beginWithRequest(
  run: ActiveRun,
  { mode, ids }: Pick<FixRequest, "mode" | "ids">,
  opening: FixState,
): Promise<void> {
  const commands = await commandsFor(run, mode);
  const { model, models } = run.snapshot.settings;
  const { keepTests } = run.manifest.options;
  const request = {
    mode,
    ids,
    keepTests,
    hasModel: model !== undefined,
    ...availableCommands(commands),
  };
  await beginFixSession(run, { order: request, opening, commands, answerers: { model, models } });
}

/**
 * Whether fixing must wait for a failed review task. Once files are edited the review can no longer
 * be finished, and finishing it would renumber the findings.
 */
function awaitsRetry({ problems, gate }: Report): boolean {
  return !gate.allowIncomplete && problems.some(({ task }) => task !== undefined);
}

/** `fix --no-sandbox` saves no manifest, and `host next` may be what runs that session's proofs. */
function asInSession(run: ActiveRun, { sandbox }: StoredFixSession): ActiveRun {
  if (sandbox !== false) return run;
  return { ...run, manifest: { ...run.manifest, options: { ...run.manifest.options, sandbox } } };
}

type EffectOutcome = { tasks: Task[] } | { result: EffectResult };

export function continueFixSession(run: ActiveRun): Promise<Step> {
  return withJournal(run, async (journal) => {
    // The session is read under the lock, since another process may have advanced it.
    let session = await fixSessionFile.read(run);
    if (!session) throw new Error(`Run ${run.id} has no fix session to continue`);
    for (;;) {
      run.invocation.signal?.throwIfAborted();
      const { state, nextEffect: effect } = advanceFixSession(session);
      if (!effect) {
        const end = await endFixSession(run, session, state);
        session = "next" in end ? end.next : { ...session, closing: end.closing };
        await fixSessionFile.write(run, session);
        if ("next" in end) continue;
        return { report: await withUsage(run, reportOf(end.closing)) };
      }
      const outcome = await runEffect(run, session, effect, journal);
      if ("tasks" in outcome) return outcome;
      logResult(session, effect, outcome.result);
      await fixSessionFile.write(run, session);
    }
  });
}

async function runEffect(
  run: ActiveRun,
  session: StoredFixSession,
  effect: Effect,
  journal: Journal,
): Promise<EffectOutcome> {
  switch (effect.kind) {
    case "rulings": {
      const asked = await ask(run, session, effect.input.tree, [
        arbiterRequest(run.snapshot, effect.input),
      ]);
      const [result] = asked.ends;
      return result ? { result } : { tasks: asked.tasks };
    }
    case "proposals": {
      const requests = await fixerRequests(run, session, effect.input);
      const { ends, tasks } = await ask(run, session, effect.input.tree, requests);
      return tasks.length > 0 ? { tasks } : { result: ends };
    }
    case "batch": {
      const commandContext = { run: asInSession(run, session), commands: session.commands };
      return { result: await performBatch(commandContext, journal, effect.input, stepOf(session)) };
    }
    case "review": {
      // The analysis code is slow to load, and applying a stored patch does not need it.
      const { laterSnapshot, withHandEdits } = await import("./later-review.js");
      const snapshot = await laterSnapshot(
        run,
        session,
        await withHandEdits(run, session, effect.input),
      );
      const step = advance(snapshot, await readAnswers(run));
      if ("tasks" in step) return step;
      const { findings, dropped, candidates, merged, problems } = step.report;
      return { result: { findings, dropped, candidates, merged, problems } };
    }
  }
}

/**
 * Queues tasks about the tree as it is now. The session's number is part of each task's key, so a
 * later session asks again instead of reusing a failure.
 */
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
    commands: await maskStrings(commands),
  };
  return assignments.map((assignment) => fixerRequest(run.snapshot, assignment, material));
}

async function withUsage(run: ActiveRun, report: Report): Promise<Report> {
  return { ...report, usage: usageOf(await readAnswers(run)) };
}
