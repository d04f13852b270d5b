// Does what a sitting needs, step by step, until it needs a model or has ended.
import { isTestPath } from "../../core/path-kinds.js";
import type { Report } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Settled, Task, TaskRequest } from "../../core/task.js";
import { arbiterRequest, fixerRequest } from "../../fix/briefs.js";
import { logResult } from "../../fix/replay.js";
import type { Input, Need, Result } from "../../fix/script.js";
import { advanceSitting, reportOf } from "../../fix/sitting.js";
import { advance, type Step } from "../../review/advance.js";
import { openDesk } from "../../review/desk.js";
import { usageOf } from "../../review/report/usage.js";
import type { ActiveRun } from "../run/active-run.js";
import { maskedView, maskStrings } from "../trees/mask.js";
import { readAnswers } from "../store/answers.js";
import { readRecord, writeRecord } from "../store/records.js";
import { performBatch } from "./batch.js";
import { type Journal, withJournal } from "./journal.js";
import { endSitting } from "./loop-end.js";
import { type SittingRecord, stepOf } from "./record.js";

type Met = { tasks: Task[] } | { result: Result };

export function proceed(given: ActiveRun): Promise<Step> {
  return withJournal(given, async (journal) => {
    // It is read under the lock, since another process may have taken the sitting further.
    let sitting = await readRecord(given, "sitting");
    if (!sitting) throw new Error(`Run ${given.id} has no sitting to go on with`);
    const settings = { ...given.snapshot.settings, ...sitting.answerers };
    const run = { ...given, snapshot: { ...given.snapshot, settings } };
    for (;;) {
      run.invocation.signal?.throwIfAborted();
      const { docket, need } = advanceSitting(sitting);
      if (!need) {
        const end = await endSitting(run, sitting, docket);
        sitting = "next" in end ? end.next : { ...sitting, closing: end.closing };
        await writeRecord(run, "sitting", sitting);
        if ("next" in end) continue;
        return { report: await withUsage(run, reportOf(end.closing)) };
      }
      const met = await meet(run, sitting, need, journal);
      if ("tasks" in met) return met;
      logResult(sitting, need, met.result);
      await writeRecord(run, "sitting", sitting);
    }
  });
}

async function meet(
  run: ActiveRun,
  sitting: SittingRecord,
  need: Need,
  journal: Journal,
): Promise<Met> {
  switch (need.kind) {
    case "rulings": {
      const asked = await ask(run, sitting, need.input.tree, [
        arbiterRequest(run.snapshot, need.input),
      ]);
      const [result] = asked.ends;
      return result ? { result } : { tasks: asked.tasks };
    }
    case "proposals": {
      const requests = await fixerRequests(run, sitting, need.input);
      const { ends, tasks } = await ask(run, sitting, need.input.tree, requests);
      return tasks.length > 0 ? { tasks } : { result: ends };
    }
    case "batch": {
      const shop = { run, commands: sitting.commands };
      return { result: await performBatch(shop, journal, need.input, stepOf(sitting)) };
    }
    case "review": {
      // A stored patch needs none of the analysis, which is slow to load.
      const { laterSnapshot, withHandEdits } = await import("./later-review.js");
      const snapshot = await laterSnapshot(
        run,
        await withHandEdits(run, sitting, need.input),
        stepOf(sitting),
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
  { number }: SittingRecord,
  tree: string,
  requests: TaskRequest<R>[],
): Promise<{ ends: Settled<R>[]; tasks: Task[] }> {
  const { change } = run.snapshot;
  const snapshot: Snapshot = {
    ...run.snapshot,
    change: { ...change, trees: { ...change.trees, new: tree } },
  };
  const desk = openDesk(snapshot, await readAnswers(run));
  const ends = requests.flatMap((request) => desk.ask({ ...request, sample: number }) ?? []);
  return { ends, tasks: desk.runnable() };
}

async function fixerRequests(
  run: ActiveRun,
  { commands }: SittingRecord,
  { tree, scope, assignments }: Input<"proposals">,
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
