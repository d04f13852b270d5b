import { groupBy } from "../../core/lists.js";
import { isDefect } from "../../core/vocabulary.js";
import { byStrength, type Candidate, type Judged } from "../candidate.js";
import { isCombined } from "../sources.js";
import { absorb, isSameClaim } from "./merge.js";
import type { Ruling } from "./rulings.js";

const VERDICTS_BY_WEIGHT: Judged["verdict"][] = ["confirmed", "plausible", "unverified"];

/**
 * Merges the claims that verifiers gave one root cause. Both must stand: a true claim never falls
 * because it was likened to a refuted one. The best-established claim speaks for the group.
 */
export function joinSameCauses(
  standing: ReadonlyMap<Candidate, Judged>,
  rulings: readonly Ruling[],
): Judged[] {
  const claims = [...standing.keys()];
  const groupOf = new Map(claims.map((claim) => [claim, claim]));
  for (const { candidate, sameAs } of rulings) {
    const twin =
      sameAs ?? claims.find((claim) => claim !== candidate && isSameClaim(claim, candidate));
    const from = groupOf.get(candidate);
    const into = twin && groupOf.get(twin);
    if (!from || !into) continue;
    for (const [member, group] of groupOf) {
      if (group === from) groupOf.set(member, into);
    }
  }

  const groups = groupBy(standing, ([claim]) => groupOf.get(claim));
  return [...groups.values()].map((group) => joined(group.map(([, judged]) => judged)));
}

function joined(group: Judged[]): Judged {
  return group.toSorted(byWeight).reduce((leader, duplicate) => absorb(leader, duplicate));
}

/** From any other pass the tag raises nothing, so it must not put a lesser claim in the lead. */
function cascades({ cascade, source }: Judged): boolean {
  return cascade !== undefined && isCombined(source);
}

function byWeight(a: Judged, b: Judged): number {
  return (
    VERDICTS_BY_WEIGHT.indexOf(a.verdict) - VERDICTS_BY_WEIGHT.indexOf(b.verdict) ||
    Number(b.origin === "check") - Number(a.origin === "check") ||
    // A lens may restate a bug as a matter of design, which would rank and block as less.
    Number(isDefect(b.category)) - Number(isDefect(a.category)) ||
    Number(cascades(b)) - Number(cascades(a)) ||
    Number(Boolean(a.narrowed)) - Number(Boolean(b.narrowed)) ||
    byStrength(a, b)
  );
}
