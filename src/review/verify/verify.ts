import type { Problem } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Ask } from "../../core/task.js";
import { placeOf } from "../anchor.js";
import {
  byPlace,
  type Candidate,
  discard,
  type Discarded,
  type Docket,
  type Judged,
} from "../candidate.js";
import { LEVEL_PLANS } from "../plan/levels.js";
import { hear, neighboursAmong, type Ruling } from "./rulings.js";
import { joinSameCauses } from "./same-cause.js";

/** Has the candidates judged, and adds them to the docket. */
export function verify(
  snapshot: Snapshot,
  ask: Ask,
  candidates: Candidate[],
  docket: Docket,
): Docket | undefined {
  const { level } = snapshot.settings;
  const { stance } = LEVEL_PLANS[level];
  if (!stance) {
    const unchecked = candidates.map((candidate) =>
      unverified(candidate, `Level ${level} checks only the quote`),
    );
    return { ...docket, standing: [...docket.standing, ...unchecked] };
  }

  const others = neighboursAmong([...docket.standing, ...candidates]);
  const rulings = hear(snapshot, ask, { name: "verifier", stance, candidates, others });
  if (!rulings) return undefined;

  const standing = new Map<Candidate, Judged>(docket.standing.map((judged) => [judged, judged]));
  for (const ruling of rulings) {
    const judged = judge(ruling);
    if (judged) standing.set(ruling.candidate, judged);
  }
  const refuted = rulings.flatMap((ruling) => refutation(ruling) ?? []);
  return {
    standing: joinSameCauses(standing, rulings).sort(byPlace),
    dropped: [...docket.dropped, ...refuted],
    problems: [...docket.problems, ...failuresOf(rulings)],
  };
}

export function refutation({ candidate, verdict }: Ruling): Discarded | undefined {
  if (verdict?.verdict !== "refuted") return undefined;
  return discard(candidate, { by: "verifier", reason: verdict.reason });
}

/** The candidate with its verdict, or `undefined` if it was refuted. */
export function judge({ candidate, verdict, failure }: Ruling): Judged | undefined {
  if (!verdict) return unverified(candidate, `The verifier failed: ${failure}`);
  if (verdict.verdict === "refuted") return undefined;
  return {
    ...candidate,
    verdict: verdict.verdict,
    verification: verdict.reason,
    evidence: placeOf(verdict.evidence),
    narrowed: verdict.narrowed,
  };
}

export function unverified(candidate: Candidate, why: string): Judged {
  return { ...candidate, verdict: "unverified", verification: why };
}

export function failuresOf(rulings: Ruling<unknown>[]): Problem[] {
  return rulings.flatMap(({ failure }) =>
    failure ? [{ task: "verifier", message: failure }] : [],
  );
}
