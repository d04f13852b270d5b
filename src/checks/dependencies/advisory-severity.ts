// Rates an OSV advisory, from its own label or from its CVSS vector.
import { type Severity } from "../../core/vocabulary.js";
import type { Advisory } from "./osv.js";

const LABELS = new Map<string, Severity>([
  ["critical", "critical"],
  ["high", "high"],
  ["moderate", "medium"],
  ["medium", "medium"],
  ["low", "low"],
]);

/** The lowest CVSS score of each rating. */
const RATINGS: [Severity, number][] = [
  ["critical", 9],
  ["high", 7],
  ["medium", 4],
];

type Weights = Record<string, number>;

/** The weights and formula of CVSS 3.1, section 7. */
const IMPACT: Weights = { H: 0.56, L: 0.22, N: 0 };
const ATTACK_VECTOR: Weights = { N: 0.85, A: 0.62, L: 0.55, P: 0.2 };
const COMPLEXITY: Weights = { L: 0.77, H: 0.44 };
const INTERACTION: Weights = { N: 0.85, R: 0.62 };
const PRIVILEGES: Weights = { N: 0.85, L: 0.62, H: 0.27 };
const PRIVILEGES_ACROSS_SCOPES: Weights = { N: 0.85, L: 0.68, H: 0.5 };

/** Uses the database's own rating, or else the CVSS 3 score. Malware is always critical. */
export function severityOf(advisory: Advisory): Severity | undefined {
  if (advisory.id.startsWith("MAL-")) return "critical";
  const label = advisory.database_specific?.severity;
  const rated = typeof label === "string" ? LABELS.get(label.toLowerCase()) : undefined;
  if (rated) return rated;
  const score = baseScore(advisory.severity?.find(({ type }) => type === "CVSS_V3")?.score ?? "");
  if (Number.isNaN(score)) return undefined;
  return RATINGS.find(([, lowest]) => score >= lowest)?.[0] ?? "low";
}

/** Computes the CVSS base score. Returns `NaN` if the vector lacks a metric. */
function baseScore(vector: string): number {
  const metrics = new Map(
    [...vector.matchAll(/(\w+):(\w)/g)].map(([, key, value]) => [key, value]),
  );
  const weight = (metric: string, weights: Weights): number =>
    weights[metrics.get(metric) ?? ""] ?? Number.NaN;
  const crossesScopes = metrics.get("S") === "C";
  const harm = 1 - ["C", "I", "A"].reduce((left, each) => left * (1 - weight(each, IMPACT)), 1);
  const impact = crossesScopes ? 7.52 * (harm - 0.029) - 3.25 * (harm - 0.02) ** 15 : 6.42 * harm;
  const exploitability =
    8.22 *
    weight("AV", ATTACK_VECTOR) *
    weight("AC", COMPLEXITY) *
    weight("PR", crossesScopes ? PRIVILEGES_ACROSS_SCOPES : PRIVILEGES) *
    weight("UI", INTERACTION);
  if (impact <= 0) return 0;
  return Math.ceil((impact + exploitability) * (crossesScopes ? 1.08 : 1) * 10) / 10;
}
