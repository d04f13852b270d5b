// Plans a review for `--dry-run`: its tasks, tokens and cost, without calling a model.
import type { ReviewOptions } from "../../core/options.js";
import type { Task } from "../../core/task.js";
import type { Estimate } from "../../core/usage.js";
import type { Level, Role } from "../../core/vocabulary.js";
import { estimate, workloadsOf } from "../../models/estimate.js";
import { cachedAnswers } from "../../run/driver.js";
import { budgetOf, chosenEfforts, identifyModels } from "../../run/connect-models.js";
import { openRequest, withoutTrust } from "../../run/request.js";
import { budgetWarning, planWork, tasksAfter } from "../../run/work-plan.js";
import { warnOfCrash } from "../../store/worktree/journal.js";
import { estimateTokens } from "../../support/text.js";
import { buildSnapshot, withScratchRun } from "./start.js";

export interface DryRun {
  scope: string;
  level: Level;
  model?: string;
  files: { reviewed: number; excluded: number; skipped: number };
  shards: number;
  /** The tasks that are certain. The verifiers depend on what the finders claim. */
  tasks: { role: Role; name: string; files: number; tokens: number; cached: boolean }[];
  estimate: Estimate;
  /** Present if the review is not expected to fit its budget. */
  warning?: string;
}

/** A placeholder for when no model is named, since a run without one has no tasks to count. */
const UNNAMED = "compatible:unnamed";

/** Works out what a review would send. It calls no model, so it needs no API key. */
export async function dryRun(options: ReviewOptions): Promise<DryRun> {
  const request = await openRequest({ ...options, resume: false, publish: false });
  await warnOfCrash(request);
  const { model } = request.options;
  // Planning must not use the network or run commands, so the options that would are turned off.
  const offline = {
    ...request.options,
    model: model ?? UNNAMED,
    advisories: false,
    allowCommands: false,
    prove: false,
    fix: false,
    loop: false,
  };
  const planning = withoutTrust({ ...request, options: offline });
  return withScratchRun(planning, async (scratch) => {
    const run = await buildSnapshot(scratch, planning);
    const { change, settings, fileSet, shards } = run.snapshot;
    const tasks = tasksAfter(run.snapshot, new Map(), []);
    const cached = await cachedAnswers(run, tasks, {
      identities: await identifyModels(planning),
      readsCache: options.cache !== false,
    });
    const unanswered = tasks.filter((task) => !cached.has(task));
    const efforts = chosenEfforts(request.options, request.user);
    const work = planWork(run.snapshot, efforts, unanswered, []);
    const expected = estimate(work, await workloadsOf(work));
    return {
      scope: change.description,
      level: settings.level,
      model,
      files: {
        reviewed: fileSet.reviewed.length,
        excluded: fileSet.excluded.length,
        skipped: fileSet.skipped.length,
      },
      shards: shards.length,
      tasks: tasks.map((task) => summaryOf(task, cached.has(task))),
      estimate: expected,
      warning: budgetWarning(expected, budgetOf(request.options)),
    };
  });
}

function summaryOf(
  { role, name, expected, system, prefix, instructions }: Task,
  cached: boolean,
): DryRun["tasks"][number] {
  const tokens = estimateTokens(system) + estimateTokens(prefix) + estimateTokens(instructions);
  return { role, name, files: expected.files.length, tokens, cached };
}
