import type { Report } from "../../core/report.js";
import type { Answers, Outcome } from "../../core/task.js";
import { addUsage, NO_USAGE, type Usage } from "../../core/usage.js";
import { compareText, groupBy } from "../../support/lists.js";

/** All that the run spent, attempts that led nowhere included. */
export function usageOf(answers: Answers): Report["usage"] {
  // Sums of fractions depend on their order, and the report must not.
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
