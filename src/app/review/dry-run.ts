// Plans a review for `--dry-run`: its tasks, tokens and cost, without calling a model.
import type { ReviewOptions } from "../../core/options.js";
import type { Outcome, Task } from "../../core/task.js";
import { type Estimate, NO_USAGE } from "../../core/usage.js";
import type { Level, Role } from "../../core/vocabulary.js";
import { estimate } from "../../models/estimate.js";
import { advance } from "../../review/advance.js";
import { cachedAnswers } from "../../run/driver.js";
import { identifyModels } from "../../run/connect-models.js";
import { openRequest } from "../../run/request.js";
import type { ActiveRun } from "../../store/runs.js";
import { warnOfCrash } from "../../store/worktree/journal.js";
import { estimateTokens } from "../../support/text.js";
import { buildSnapshot, withScratchRun } from "./start.js";

export interface DryRun {
  scope: string;
  level: Level;
  model?: string;
  files: { reviewed: number; excluded: number; skipped: number };
  shards: number;
  /** The first round only, since verification and tool calls depend on what the finders do. */
  tasks: { role: Role; name: string; files: number; tokens: number; cached: boolean }[];
  estimate: Estimate;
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
    fix: false,
    loop: false,
  };
  const planning = { ...request, options: offline, user: { ...request.user, trusted: [] } };
  return withScratchRun(planning, async (scratch) => {
    const run = await buildSnapshot(scratch, planning);
    const { change, settings, fileSet, shards } = run.snapshot;
    const tasks = firstRound(run);
    const cached = await cachedAnswers(run, tasks, {
      identities: await identifyModels(planning),
      readsCache: options.cache !== false,
    });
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
      estimate: await estimate(tasks.filter((task) => !cached.has(task))),
    };
  });
}

/**
 * The tasks that a review would start with. The matcher is treated as failed, which loads every
 * rule, so the estimate is an upper bound.
 */
function firstRound({ snapshot }: ActiveRun): Task[] {
  const tasksAfter = (answers: Map<string, Outcome>): Task[] => {
    const step = advance(snapshot, answers);
    return "tasks" in step ? step.tasks : [];
  };
  const first = tasksAfter(new Map());
  const matchers = first.filter(({ role }) => role === "matcher");
  if (matchers.length === 0) return first;
  const unsent = ({ key, id, role, model }: Task): [string, Outcome] => [
    key,
    { status: "failed", reason: "not sent", task: id, role, model, usage: NO_USAGE },
  ];
  return [...matchers, ...tasksAfter(new Map(matchers.map(unsent)))];
}

function summaryOf(
  { role, name, expected, system, prefix, instructions }: Task,
  cached: boolean,
): DryRun["tasks"][number] {
  const tokens = estimateTokens(system) + estimateTokens(prefix) + estimateTokens(instructions);
  return { role, name, files: expected.files.length, tokens, cached };
}
