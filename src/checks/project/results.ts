// Decides which matches of a project check become findings or leads, given its baseline.
import type { Hit, Position } from "../../core/check.js";
import type { ProjectChecksConfig } from "../../core/config.js";
import { groupBy } from "../../support/lists.js";
import { count } from "../../support/text.js";
import type { CheckOutcome } from "../check.js";
import type { Weight } from "./project-check.js";
import { type Match, type Tally, totalOf } from "./tally.js";

type Baseline = ProjectChecksConfig["baselines"][string];

interface EvaluationOptions {
  reviewed: ReadonlySet<string>;
  baseline?: Baseline;
  debt: boolean;
}

/** Beyond this many, a check gives one finding for each file. */
const MAX_SINGLE_FINDINGS = 10;

/** Evaluates one check. Matches that the change did not cause only count towards the baseline. */
export function evaluateMatches(
  tally: Tally,
  { reviewed, baseline, debt }: EvaluationOptions,
): CheckOutcome {
  if (tally.unknown) return { ...tally.unknown, hits: [] };
  const total = totalOf(tally);
  const own = tally.matches.filter((match) => match.own);
  if (baseline && total > baseline.count) return aboveBaseline(tally, reviewed, baseline);

  const weightOf = ({ weight, place }: Match): Weight => {
    if (weight === "info" && !debt) return "info";
    // Within the baseline, a match on a changed line may be an old one that has moved.
    if (baseline) return place ? "lead" : "info";
    return weight === "info" ? "lead" : weight;
  };
  const uncompared = tally.matches.filter((match) => match.uncompared);
  const weighed = [
    ...own.map((match) => ({ ...match, weight: weightOf(match) })),
    ...uncompared.map((match): Match => ({ ...match, weight: "lead" })),
  ];
  const hits = hitsOf(tally, weighed, `The project's check ${tally.id} fails.`);
  const warning = baselineWarning(tally, baseline);
  if (warning) return { hits, status: "warn", detail: warning };
  if (baseline) return { hits, detail: describeCount(total, "at", baseline) };
  if (total === 0 && own.length === 0) return { hits };
  const placed = own.filter(({ place }) => place).length;
  const detail = `${count(total, "match", "matches")}, ${placed} from this change`;
  return { hits, detail, ...(hits.length === 0 && { status: "info" }) };
}

/** Warns of a count below the baseline, which may be progress or a check that stopped working. */
export function baselineWarning(tally: Tally, baseline: Baseline | undefined): string | undefined {
  if (!baseline || tally.unknown || totalOf(tally) >= baseline.count) return undefined;
  const fact = describeCount(totalOf(tally), "below", baseline);
  return `${fact} Confirm that it still works, then lower the baseline.`;
}

function describeCount(
  total: number,
  relation: string,
  { count: accepted, date }: Baseline,
): string {
  return `${count(total, "match", "matches")}, ${relation} the baseline of ${accepted} from ${date}.`;
}

/**
 * Reports the new matches. If none is known to be new, one finding covers them all, and it is
 * placed in a changed file if possible.
 */
function aboveBaseline(
  tally: Tally,
  reviewed: ReadonlySet<string>,
  baseline: Baseline,
): CheckOutcome {
  const detail = describeCount(totalOf(tally), "above", baseline);
  const impact = `The project's check ${tally.id} has ${detail}`;
  const asFinding = (match: Match): Match =>
    match.weight === "lead" || match.weight === "info" ? { ...match, weight: "high" } : match;
  const placed = tally.matches.filter(({ place }) => place);
  const fresh = placed.filter(({ own }) => own);
  if (fresh.length > 0) return { detail, hits: hitsOf(tally, fresh.map(asFinding), impact) };

  const isNear = ({ place }: Match): number => Number(reviewed.has(place?.file ?? ""));
  const [first, ...others] = placed.toSorted((a, b) => isNear(b) - isNear(a));
  const shown = asFinding(first ?? { message: tally.title, weight: "high" });
  const caveat = first ? " None was traced to this change, so this place may be an old one." : "";
  return { detail, hits: [hitOf(tally, shown, others, `${impact}${caveat}`)] };
}

function hitsOf(tally: Tally, matches: Match[], impact: string): Hit[] {
  const leads = matches.filter(({ weight }) => weight === "lead");
  const proved = matches.filter(({ weight }) => weight !== "lead" && weight !== "info");
  const groups =
    proved.length > MAX_SINGLE_FINDINGS
      ? [...groupBy(proved, ({ place, weight }) => `${place?.file}\0${weight}`).values()]
      : proved.map((match) => [match]);
  return [...groups, ...leads.map((match) => [match])].flatMap(([first, ...others]) =>
    first ? [hitOf(tally, first, others, impact)] : [],
  );
}

function hitOf(tally: Tally, match: Match, others: Match[], impact: string): Hit {
  const positionOf = ({ place }: Match): Position =>
    place ? { file: place.file, line: place.line } : { file: `(${tally.id})`, line: 1 };
  const seen = { ...positionOf(match), summary: match.message, also: others.map(positionOf) };
  if (match.weight === "lead") return { ...seen, kind: "lead" };
  return {
    ...seen,
    kind: "finding",
    severity: match.weight,
    why: `Reported by ${tally.source}.`,
    impact,
    fix: tally.advice ?? `Change the code so that ${tally.source} no longer reports it.`,
  };
}
