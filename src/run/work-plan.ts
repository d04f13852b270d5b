// Works out what a run still has to pay for, and whether its budget covers that.
import { defaultEffort, type Effort, type EffortsByRole } from "../core/effort.js";
import type { Snapshot } from "../core/snapshot.js";
import type { Answers, Task, WorkPlan } from "../core/task.js";
import { type Amount, type Estimate, NO_USAGE, roughly } from "../core/usage.js";
import type { Role } from "../core/vocabulary.js";
import { advance } from "../review/advance.js";
import { LEVEL_PLANS } from "../review/plan/levels.js";
import { MAX_BATCH_SIZE } from "../review/verify/batches.js";
import { count } from "../support/text.js";

/**
 * The tasks that a review will ask for after `pending`, whatever their answers are. They are found
 * by letting each task fail. A failed matcher loads every rule, so the briefs are an upper bound.
 */
export function tasksAfter(snapshot: Snapshot, answers: Answers, pending: Task[]): Task[] {
  const assumed = new Map(answers);
  for (const { key, id, role, model } of pending) {
    const failure = { status: "failed", reason: "not sent" } as const;
    assumed.set(key, { ...failure, task: id, role, model, usage: NO_USAGE });
  }
  const step = advance(snapshot, assumed);
  return "tasks" in step ? [...step.tasks, ...tasksAfter(snapshot, assumed, step.tasks)] : [];
}

export function effortOf(role: Role, { settings }: Snapshot, chosen: EffortsByRole): Effort {
  return chosen[role] ?? defaultEffort(role, settings.level);
}

export function planWork(
  snapshot: Snapshot,
  efforts: EffortsByRole,
  now: Task[],
  later: Task[],
): WorkPlan {
  const { level, model, models } = snapshot.settings;
  const planned = (task: Task): WorkPlan["now"][number] => ({
    ...task,
    effort: effortOf(task.role, snapshot, efforts),
  });
  const verifier = LEVEL_PLANS[level].stance && (models.verifier ?? model);
  const expectsClaims = [...now, ...later].some(({ role }) => role === "finder");
  return {
    now: now.map(planned),
    later: later.map(planned),
    verifier:
      verifier && expectsClaims
        ? {
            model: verifier,
            effort: effortOf("verifier", snapshot, efforts),
            batchSize: MAX_BATCH_SIZE,
          }
        : undefined,
  };
}

/** Says that a run is not expected to fit its budget, and what will be missing. */
export function budgetWarning(estimate: Estimate, budget: Amount): string | undefined {
  const tokens = {
    flag: "--budget-tokens",
    limit: count(budget.tokens, "token"),
    exceeds: ({ countedTokens }: Estimate["minimum"]) => countedTokens > budget.tokens,
    text: ({ countedTokens }: Estimate["minimum"]) => count(roughly(countedTokens), "token"),
  };
  const dollars = {
    flag: "--budget-usd",
    limit: `$${budget.usd}`,
    exceeds: ({ costUsd }: Estimate["minimum"]) => (costUsd ?? 0) > budget.usd,
    text: ({ costUsd }: Estimate["minimum"]) => `$${(costUsd ?? 0).toFixed(2)}`,
  };
  const tooLow = [tokens, dollars].find(({ exceeds }) => exceeds(estimate.minimum));
  const unit = tooLow ?? [tokens, dollars].find(({ exceeds }) => exceeds(estimate));
  if (!unit) return undefined;
  const outcome = tooLow
    ? `Even with no tool calls it needs about ${unit.text(estimate.minimum)}, so it is likely to end incomplete.`
    : "Tool calls will be cut short, so that every file is still read and every claim verified.";
  return (
    `This run needs about ${unit.text(estimate)}, which will not fit the budget of ${unit.limit}. ` +
    `${outcome} Raise ${unit.flag}, or choose a lower --level.`
  );
}
