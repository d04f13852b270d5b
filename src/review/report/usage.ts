// Totals a run's tokens and cost, overall and by role.
import type { Report } from "../../core/report.js";
import type { Answers, Outcome } from "../../core/task.js";
import { addUsage, NO_USAGE, type Usage } from "../../core/usage.js";
import { compareText, groupBy } from "../../support/lists.js";

/** Everything that the run spent, including failed and rejected attempts. */
export function usageOf(answers: Answers): Report["usage"] {
  // Floating-point sums depend on their order, so sort by key to make the report reproducible.
  const outcomes = [...answers].sort(([a], [b]) => compareText(a, b)).map(([, outcome]) => outcome);
  const byRole = [...groupBy(outcomes, ({ role }) => role)].sort(([a], [b]) => compareText(a, b));
  return {
    ...total(outcomes),
    reusedTasks: outcomes.filter(({ cached }) => cached).length,
    byRole: Object.fromEntries(byRole.map(([role, group]) => [role, total(group)])),
  };
}

function total(outcomes: Outcome[]): Usage {
  return outcomes.map(({ usage }) => usage).reduce(addUsage, NO_USAGE);
}
