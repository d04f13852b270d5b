// Computes the technical debt score that `--debt` reports.
import type { Finding } from "../../core/finding.js";
import { countsForGate } from "../../core/finding-status.js";
import type { Report } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import { isDefect } from "../../core/vocabulary.js";
import { groupBy, sumOf } from "../../support/lists.js";
import { dimensionsOf } from "../plan/plan.js";

type Debt = NonNullable<Report["debt"]>;

const MAX_POINTS = 100;
const MAX_HEALTHY = 25;
const MAX_NEEDING_ATTENTION = 74;

/** A finding that was triaged as `skip` still counts as debt. A dismissed or fixed one does not. */
export function debtOf(snapshot: Snapshot, all: readonly Finding[]): Debt {
  const findings = all.filter(
    (finding) => countsForGate(finding) || finding.triage?.decision === "skip",
  );
  const weights = { ...snapshot.config.debtWeights, info: 0 };
  const pointsOf = (group: readonly Finding[]): number =>
    sumOf(group, ({ severity }) => weights[severity]);
  const dimensions = dimensionsOf(snapshot).map(({ name }) => name);
  const groups = groupBy(findings, (finding) => dimensionOf(finding, dimensions));
  const score = Math.min(MAX_POINTS, pointsOf(findings));
  const byDimension = Object.fromEntries(
    [...groups].map(([name, group]) => [name, pointsOf(group)]),
  );
  return { score, band: bandOf(score), byDimension };
}

function dimensionOf({ source, category }: Finding, dimensions: string[]): string {
  if (dimensions.includes(source)) return source;
  if (dimensions.includes(category) || category === "security") return category;
  return isDefect(category) ? "correctness" : "design";
}

function bandOf(score: number): Debt["band"] {
  if (score === 0) return "pristine";
  if (score <= MAX_HEALTHY) return "healthy";
  return score <= MAX_NEEDING_ATTENTION ? "needs attention" : "stop and fix";
}
