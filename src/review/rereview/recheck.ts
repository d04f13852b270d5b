// Running again never turns the gate green by luck: an earlier finding stays open until a verifier
// refutes it on changed code, or its code is gone.
import type { Revisited } from "../../core/baseline.js";
import type { Finding } from "../../core/finding.js";
import { findInRereview, isDuplicateCandidate } from "../../core/identity.js";
import type { Fixed, Problem } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Ask } from "../../core/task.js";
import { isAtLeast } from "../../core/vocabulary.js";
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
import { blocks, isOpen } from "../report/gate.js";
import { settleSeverity } from "../report/severity.js";
import { absorb } from "../verify/merge.js";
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

/** Sends the earlier findings whose code changed back to a verifier. The others stand as they were. */
export function recheck(snapshot: Snapshot, ask: Ask): Rechecked | undefined {
  const { model, level } = snapshot.settings;
  const claims = snapshot.rereview?.open.map(carriedClaim) ?? [];
  const { kept, dropped } = partitionCandidates(claims, (claim) => suppression(snapshot, claim));
  const candidates = kept.filter(({ verdict }) => verdict === "unverified");
  if (!model || !LEVEL_PLANS[level].stance) {
    const problems = candidates.flatMap((claim) => unheardBlocker(snapshot, claim) ?? []);
    return { standing: kept, dropped, problems, refuted: [] };
  }

  const request = {
    name: "recheck",
    stance: "recheck",
    candidates,
    others: neighboursAmong(candidates),
  };
  const rulings = runVerifier(snapshot, ask, request);
  if (!rulings) return undefined;
  const unchanged = kept.filter((claim) => !candidates.includes(claim));
  return {
    standing: [...unchanged, ...rulings.flatMap((ruling) => judgeAgain(ruling) ?? [])],
    dropped,
    problems: failuresOf(rulings),
    refuted: rulings.flatMap((ruling) => refutation(ruling) ?? []),
  };
}

/** A run with no verifier cannot tell whether an edit cured a blocker, so it must not pass. */
function unheardBlocker({ settings }: Snapshot, claim: Judged): Problem | undefined {
  if (!claim.confirmedBefore || !blocks({ ...claim, verdict: "confirmed" }, settings.failOn)) {
    return undefined;
  }
  const { file, line } = claim.anchor;
  const message =
    `The code of an earlier blocker at ${file}:${line} has changed, and this run has no verifier. ` +
    "Review with a model at level low or above, or record the fix with `inquest triage <id> --fixed`";
  return { message };
}

/** Doubt is no refutation, so what was confirmed stays confirmed. */
function judgeAgain(ruling: VerifyResult): Judged | undefined {
  const judged = applyVerdict(ruling);
  if (!judged?.confirmedBefore || judged.verdict === "unverified") return judged;
  return { ...judged, verdict: "confirmed", confirmedBefore: undefined };
}

function carriedClaim({ finding, anchor, also, changed }: Revisited): Judged {
  const claim: Judged = {
    ...carriedFieldsOf(finding),
    anchor,
    also,
    origin: "earlier",
    merged: [],
    notes: [...finding.notes.filter((note) => note !== CARRIED_NOTE), CARRIED_NOTE],
    confirmedBefore: (isOpen(finding) && finding.confirmedBefore) || undefined,
    // A dismissal that no verifier has weighed yet gets its turn in this review.
    earlierDismissal: finding.verdict === "unverified" ? undefined : finding.earlierDismissal,
  };
  if (!changed) return claim;

  // The verdict and the suggested lines were about the old code.
  const doubted = unverified(
    { ...withoutVerdict(claim), suggestion: undefined },
    "Its code has changed, and no verifier has looked at it since",
  );
  const wasConfirmed = isOpen(finding) && finding.verdict === "confirmed";
  return wasConfirmed ? { ...doubted, confirmedBefore: true } : doubted;
}

/**
 * Adds the earlier findings last, so that they shift no task's key. Where this run found one again,
 * its new wording is used, unless that would weaken the finding.
 */
export function carryOver(
  snapshot: Snapshot,
  verified: VerifiedCandidates,
  earlier: Rechecked,
): VerifiedCandidates {
  const standing = [...verified.standing];
  // A check's finding is not handed to the next review, so it cannot stand in for a model's.
  const unmatched = new Set(verified.standing.filter(({ origin }) => origin === "finder"));
  for (const old of earlier.standing) {
    const again = findInRereview(old, [...unmatched]);
    if (!again) {
      standing.push(old);
      continue;
    }
    unmatched.delete(again);
    const earlierDismissal = again.earlierDismissal ?? old.earlierDismissal;
    standing[standing.indexOf(again)] = isWeaker(snapshot, again, old)
      ? absorb(old, again)
      : { ...again, earlierDismissal };
  }
  return {
    standing,
    dropped: [...verified.dropped, ...earlier.dropped],
    problems: [...verified.problems, ...earlier.problems],
  };
}

/** The earlier findings that are gone, or that were refuted and that this run did not find again. */
export function fixedRows(
  snapshot: Snapshot,
  { refuted }: Rechecked,
  verified: VerifiedCandidates,
): Fixed[] {
  const gone = snapshot.rereview?.gone ?? [];
  const cured = refuted.flatMap(({ candidate, summary, reason }) => {
    if (!candidate || verified.standing.some((judged) => isDuplicateCandidate(judged, candidate))) {
      return [];
    }
    return [fixedRow({ ...candidate.anchor, summary }, reason)];
  });
  return [...gone.map((finding) => fixedRow(finding, "Its code is gone")), ...cured];
}

/** A dismissed finding that is both carried over and found again is listed once. */
export function withoutEchoes(dropped: Discarded[]): Discarded[] {
  const isCarried = ({ candidate }: Discarded): boolean => candidate?.origin === "earlier";
  const keyOf = ({ file, line, reason }: Discarded): string => `${file}:${line}:${reason}`;
  const foundAgain = new Set(dropped.filter((row) => !isCarried(row)).map(keyOf));
  return dropped.filter((row) => !isCarried(row) || !foundAgain.has(keyOf(row)));
}

function isWeaker(snapshot: Snapshot, again: Judged, old: Judged): boolean {
  if (old.verdict !== "confirmed" && !old.confirmedBefore) return false;
  if (again.verdict !== "confirmed") return true;
  if (old.rule?.hardBlocker && !again.rule?.hardBlocker) return true;
  const severityOf = (judged: Judged): Finding["severity"] =>
    settleSeverity(snapshot, judged).severity;
  return !isAtLeast(severityOf(again), severityOf(old));
}

function fixedRow(at: Omit<Fixed, "reason">, reason: string): Fixed {
  return { ...placeOf(at), fingerprint: at.fingerprint, summary: at.summary, reason };
}
