import type { Fixed, Problem, Report } from "../core/report.js";
import type { RuleSelection } from "../core/rules.js";
import type { Discarded, Judged } from "./candidate.js";
import type { Lead } from "./find/check-results.js";
import type { Advice } from "./find/extra-passes.js";
import type { Pass } from "./find/pass.js";
import type { ReviewPlan } from "./plan/plan.js";

/** What the stages came to, from which the report is written. */
export interface StageResults {
  rules: RuleSelection;
  leads: Lead[];
  plan: ReviewPlan;
  passes: Pass[];
  standing: Judged[];
  dropped: Discarded[];
  /** Those of verification. A pass holds its own. */
  problems: Problem[];
  fixed: Fixed[];
  gaps: Report["gaps"];
  advice: Advice;
}
