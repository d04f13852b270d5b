// Sends candidates to verifiers in batches, and applies the verdicts.
import { isDuplicateCandidate } from "../../core/identity.js";
import type { Problem } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Ask, Expected, Verdict } from "../../core/task.js";
import { HARMS, isDefect } from "../../core/vocabulary.js";
import { groupBy } from "../../support/lists.js";
import { changeIntroduction } from "../briefs/context.js";
import { claimLine } from "../briefs/finder.js";
import { verifierInstructions } from "../briefs/verifier.js";
import {
  byPlace,
  bySeverity,
  type Candidate,
  discard,
  type Discarded,
  type Judged,
  placesOf,
  type VerifiedCandidates,
} from "../candidate.js";
import { fieldsOfVerdict } from "../carried-fields.js";
import { isCombinedPass, LEVEL_PLANS } from "../plan/levels.js";
import { halves } from "../plan/shards.js";
import { whenAll } from "../task-queue.js";
import { verifierBatches } from "./batches.js";
import { mergeInto } from "./merge.js";

const MAX_OTHER_CLAIMS = 24;

/** A verifier's result for one candidate. */
export interface VerifyResult<Other = Candidate> {
  candidate: Candidate;
  verdict?: Verdict;
  /** Why there is no verdict. */
  failure?: string;
  sameAs?: Candidate | Other;
}

interface VerifyRequest<Other> {
  name: string;
  /** The name of a prompt in `verdicts/`. */
  stance: string;
  candidates: readonly Candidate[];
  /** The claims that a candidate of the batch may turn out to repeat, the likeliest first. */
  others: (batch: Candidate[]) => { claim: Other; text: string }[];
  /** False if the brief is enough, so that the verifier needs no tools. */
  browses?: boolean;
}

const VERDICTS_BY_WEIGHT: Judged["verdict"][] = ["confirmed", "plausible", "unverified"];

/** Verifies the candidates, and adds them to those that are already verified. */
export function verify(
  snapshot: Snapshot,
  ask: Ask,
  candidates: Candidate[],
  verified: VerifiedCandidates,
): VerifiedCandidates | undefined {
  const { level } = snapshot.settings;
  const { stance } = LEVEL_PLANS[level];
  if (!stance) {
    const unchecked = candidates.map((candidate) =>
      unverified(candidate, `Level ${level} checks only the quote`),
    );
    return { ...verified, kept: [...verified.kept, ...unchecked] };
  }

  const others = neighboursAmong([...verified.kept, ...candidates]);
  const results = runVerifier(snapshot, ask, { name: "verifier", stance, candidates, others });
  if (!results) return undefined;

  const kept = new Map<Candidate, Judged>(verified.kept.map((judged) => [judged, judged]));
  for (const result of results) {
    const judged = applyVerdict(result);
    if (judged) kept.set(result.candidate, judged);
  }
  const refuted = results.flatMap((result) => refutation(result) ?? []);
  return {
    kept: joinSameCauses(kept, results).sort(byPlace),
    dropped: [...verified.dropped, ...refuted],
    problems: [...verified.problems, ...failuresOf(results)],
  };
}

export function refutation({ candidate, verdict }: VerifyResult<unknown>): Discarded | undefined {
  if (verdict?.verdict !== "refuted") return undefined;
  return discard(candidate, { by: "verifier", reason: verdict.reason });
}

/** The candidate with its verdict, or `undefined` if it was refuted. */
export function applyVerdict({
  candidate,
  verdict,
  failure,
}: VerifyResult<unknown>): Judged | undefined {
  if (!verdict) return unverified(candidate, `The verifier failed: ${failure}`);
  if (verdict.verdict === "refuted") return undefined;
  return { ...candidate, ...fieldsOfVerdict({ ...verdict, verdict: verdict.verdict }) };
}

export function unverified(candidate: Candidate, why: string): Judged {
  return { ...candidate, verdict: "unverified", verification: why };
}

export function failuresOf(results: VerifyResult<unknown>[]): Problem[] {
  return results.flatMap(({ failure }) =>
    failure ? [{ task: "verifier", message: failure }] : [],
  );
}

/** Returns one result for each candidate, even if its task failed. */
export function runVerifier<Other>(
  snapshot: Snapshot,
  ask: Ask,
  request: VerifyRequest<Other>,
): VerifyResult<Other>[] | undefined {
  function verifyBatch(candidates: Candidate[]): VerifyResult<Other>[] | undefined {
    const batch = numbered("C", candidates);
    const others = numbered("K", request.others(candidates).slice(0, MAX_OTHER_CLAIMS));
    const settled = ask({
      role: "verifier",
      name: request.name,
      prefix: changeIntroduction(snapshot),
      instructions: verifierInstructions(snapshot, request.stance, batch, others),
      expected: { candidates: expectedCandidates(batch) },
      browses: request.browses ?? true,
    });
    if (!settled) return undefined;
    if (!settled.ok && settled.tooLarge && candidates.length > 1) {
      return whenAll(halves(candidates).map(verifyBatch));
    }

    const verdicts = (settled.ok ? settled.result : settled.salvage)?.verdicts ?? [];
    return [...batch].map(([id, candidate]) => {
      const verdict = verdicts.find((entry) => entry.id === id);
      if (!verdict) {
        return { candidate, failure: settled.ok ? "it gave no verdict" : settled.reason };
      }
      const duplicate = verdict.sameAs ?? "";
      return { candidate, verdict, sameAs: batch.get(duplicate) ?? others.get(duplicate)?.claim };
    });
  }

  return whenAll(verifierBatches(request.candidates).map(verifyBatch));
}

/**
 * Lists the claims outside a batch that share a file with it, as only those are likely duplicates.
 */
export function neighboursAmong(everyClaim: Candidate[]): VerifyRequest<Candidate>["others"] {
  return (batch) => {
    const files = new Set(batch.flatMap(placesOf).map(({ file }) => file));
    return everyClaim
      .filter(
        (claim) => !batch.includes(claim) && placesOf(claim).some(({ file }) => files.has(file)),
      )
      .map((claim) => ({ claim, text: claimLine(claim) }));
  };
}

/**
 * Ids are numbered within a task, so that a candidate in another task never changes this task's
 * key.
 */
export function numbered<T>(letter: string, claims: readonly T[]): Map<string, T> {
  return new Map(claims.map((claim, index) => [`${letter}${index + 1}`, claim]));
}

export function expectedCandidates(byId: ReadonlyMap<string, Candidate>): Expected["candidates"] {
  return [...byId].map(([id, { anchor }]) => ({ id, file: anchor.file, line: anchor.line }));
}

/**
 * Merges the claims to which verifiers gave one root cause. Only kept claims are merged, so a true
 * claim is never dropped for resembling a refuted one. The best-established claim leads the group.
 */
function joinSameCauses(
  kept: ReadonlyMap<Candidate, Judged>,
  results: readonly VerifyResult<unknown>[],
): Judged[] {
  // A blocker that waits for its check to run again would be forgotten under a model's claim.
  const claims = [...kept.keys()].filter(
    ({ origin, confirmedBefore }) => !(origin === "check" && confirmedBefore),
  );
  const groupOf = new Map(claims.map((claim) => [claim, claim]));
  for (const { candidate, sameAs } of results) {
    const duplicate = claims.find((claim) =>
      sameAs ? claim === sameAs : claim !== candidate && isDuplicateCandidate(claim, candidate),
    );
    const from = groupOf.get(candidate);
    const into = duplicate && groupOf.get(duplicate);
    if (!from || !into) continue;
    for (const [member, group] of groupOf) {
      if (group === from) groupOf.set(member, into);
    }
  }

  const groups = groupBy(kept, ([claim]) => groupOf.get(claim) ?? claim);
  return [...groups.values()].map((group) => mergeGroup(group.map(([, judged]) => judged)));
}

export function mergeGroup(group: Judged[]): Judged {
  return group.toSorted(byWeight).reduce((leader, duplicate) => mergeInto(leader, duplicate));
}

/**
 * `cascade` raises severity only from a combined pass, so from any other it must not make a weaker
 * claim the leader.
 */
function cascades({ cascade, source }: Judged): boolean {
  return cascade !== undefined && isCombinedPass(source);
}

function byWeight(a: Judged, b: Judged): number {
  return (
    VERDICTS_BY_WEIGHT.indexOf(a.verdict) - VERDICTS_BY_WEIGHT.indexOf(b.verdict) ||
    Number(b.origin === "check") - Number(a.origin === "check") ||
    // A lens may restate a bug as a design remark, which would rank lower and might not block.
    Number(isDefect(b.category)) - Number(isDefect(a.category)) ||
    HARMS.indexOf(a.harm ?? "serious") - HARMS.indexOf(b.harm ?? "serious") ||
    Number(cascades(b)) - Number(cascades(a)) ||
    Number(Boolean(a.narrowed)) - Number(Boolean(b.narrowed)) ||
    bySeverity(a, b)
  );
}
