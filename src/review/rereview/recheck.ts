// Verifies earlier findings again where their code changed.
import type { Revisited } from "../../core/baseline.js";
import { countsForGate } from "../../core/finding-status.js";
import { isDuplicateCandidate } from "../../core/identity.js";
import type { Fixed, Problem } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Ask } from "../../core/task.js";
import { placeOf } from "../anchor.js";
import {
  type Discarded,
  type Judged,
  partitionCandidates,
  type VerifiedCandidates,
} from "../candidate.js";
import { carriedFieldsOf, withoutVerdict } from "../carried-fields.js";
import { suppression } from "../find/suppress.js";
import { LEVEL_PLANS } from "../plan/levels.js";
import { blocks } from "../report/gate.js";
import {
  applyVerdict,
  failuresOf,
  neighboursAmong,
  refutation,
  runVerifier,
  unverified,
  type VerifyResult,
} from "../verify/verify.js";

interface Rechecked extends VerifiedCandidates {
  refuted: Discarded[];
}

const CARRIED_NOTE = "Still open from an earlier review";

/**
 * Sends the earlier findings whose code changed back to a verifier, and keeps the others as they
 * were. A finding stays open until a verifier refutes it on changed code or its code is gone, so
 * running a review again cannot pass the gate by luck.
 */
export function recheck(snapshot: Snapshot, ask: Ask): Rechecked | undefined {
  const { model, level } = snapshot.settings;
  const claims = snapshot.rereview?.open.map(carriedClaim) ?? [];
  const { kept, dropped } = partitionCandidates(claims, (claim) => suppression(snapshot, claim));
  const candidates = kept.filter(({ verdict }) => verdict === "unverified");
  if (!model || !LEVEL_PLANS[level].stance) {
    const problems = candidates.flatMap((claim) => unverifiedBlocker(snapshot, claim) ?? []);
    return { kept, dropped, problems, refuted: [] };
  }

  const request = {
    name: "recheck",
    stance: "recheck",
    candidates,
    others: neighboursAmong(candidates),
  };
  const results = runVerifier(snapshot, ask, request);
  if (!results) return undefined;
  const unchanged = kept.filter((claim) => !candidates.includes(claim));
  return {
    kept: [...unchanged, ...results.flatMap((result) => judgeAgain(result) ?? [])],
    dropped,
    problems: failuresOf(results),
    refuted: results.flatMap((result) => refutation(result) ?? []),
  };
}

/** A run with no verifier cannot tell whether an edit fixed a blocker, so it must not pass. */
function unverifiedBlocker({ settings }: Snapshot, claim: Judged): Problem | undefined {
  if (!claim.confirmedBefore || !blocks({ ...claim, verdict: "confirmed" }, settings.failOn)) {
    return undefined;
  }
  const { file, line } = claim.anchor;
  const message =
    `The code of an earlier blocker at ${file}:${line} has changed, and this run has no verifier. ` +
    "Review with a model at level low or above, or record the fix with `inquest triage <id> --fixed`";
  return { message };
}

/**
 * Only a refutation clears a confirmed finding, so it stays confirmed if the new verdict is
 * plausible. Nor does a second rating of its harm lower it, unless the fault itself has shrunk.
 */
function judgeAgain(result: VerifyResult): Judged | undefined {
  const judged = applyVerdict(result);
  if (!judged?.confirmedBefore || judged.verdict === "unverified") return judged;
  const harm = judged.narrowed ? judged.harm : undefined;
  return { ...judged, verdict: "confirmed", harm, confirmedBefore: undefined };
}

function carriedClaim({ finding, anchor, also, changed }: Revisited): Judged {
  const claim: Judged = {
    ...carriedFieldsOf(finding),
    anchor,
    also,
    origin: "earlier",
    earlierId: finding.id,
    merged: [],
    notes: [...finding.notes.filter((note) => note !== CARRIED_NOTE), CARRIED_NOTE],
    confirmedBefore: (countsForGate(finding) && finding.confirmedBefore) || undefined,
    // If no verifier has judged the dismissal yet, it is cleared here so that this review asks
    // about it.
    earlierDismissal: finding.verdict === "unverified" ? undefined : finding.earlierDismissal,
  };
  if (!changed) return claim;

  // The verdict and the suggested lines were about the old code.
  const stale = unverified(
    { ...withoutVerdict(claim), suggestion: undefined },
    "Its code has changed, and no verifier has looked at it since",
  );
  const wasConfirmed = countsForGate(finding) && finding.verdict === "confirmed";
  return wasConfirmed ? { ...stale, confirmedBefore: true } : stale;
}

/** The earlier findings that are gone, or that were refuted and that this run did not find again. */
export function fixedRows(
  snapshot: Snapshot,
  { refuted }: Rechecked,
  verified: VerifiedCandidates,
): Fixed[] {
  const gone = snapshot.rereview?.gone ?? [];
  const fixed = refuted.flatMap(({ candidate, summary, reason }) => {
    if (!candidate || verified.kept.some((judged) => isDuplicateCandidate(judged, candidate))) {
      return [];
    }
    return [fixedRow({ ...candidate.anchor, summary }, reason)];
  });
  return [...gone.map((finding) => fixedRow(finding, "Its code is gone")), ...fixed];
}

/** A dismissed finding that is both carried over and found again is listed once. */
export function withoutRepeatedDrops(dropped: Discarded[]): Discarded[] {
  const isCarried = ({ candidate }: Discarded): boolean => candidate?.origin === "earlier";
  const keyOf = ({ file, line, reason }: Discarded): string => `${file}:${line}:${reason}`;
  const foundAgain = new Set(dropped.filter((row) => !isCarried(row)).map(keyOf));
  return dropped.filter((row) => !isCarried(row) || !foundAgain.has(keyOf(row)));
}

function fixedRow(at: Omit<Fixed, "reason">, reason: string): Fixed {
  return { ...placeOf(at), fingerprint: at.fingerprint, summary: at.summary, reason };
}
