// The combined results of a review's stages, from which the report is built.
import type { Fixed, Problem, Report } from "../core/report.js";
import type { RuleSelection } from "../core/rules.js";
import type { Discarded, Judged } from "./candidate.js";
import type { Lead } from "./find/check-results.js";
import type { Advice } from "./find/extra-passes.js";
import type { Pass } from "./find/pass.js";
import type { ReviewPlan } from "./plan/plan.js";

export interface StageResults {
  rules: RuleSelection;
  leads: Lead[];
  plan: ReviewPlan;
  passes: Pass[];
  kept: Judged[];
  dropped: Discarded[];
  /** The problems of verification. A failed pass records its failure itself. */
  problems: Problem[];
  fixed: Fixed[];
  gaps: Report["gaps"];
  advice: Advice;
}
