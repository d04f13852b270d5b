// Running again never turns the gate green by luck: an earlier finding stays open until a verifier
// refutes it on changed code, or its code is gone.
import type { Revisited } from "../../core/earlier.js";
import type { Problem } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Ask } from "../../core/task.js";
import { type Discarded, type Docket, type Judged, sift } from "../candidate.js";
import { suppression } from "../find/suppress.js";
import { LEVEL_PLANS } from "../plan/levels.js";
import { blocks, isOpen } from "../report/gate.js";
import { hear, neighboursAmong, type Ruling } from "../verify/rulings.js";
import { failuresOf, judge, refutation, unverified } from "../verify/verify.js";

export interface Rechecked extends Docket {
  refuted: Discarded[];
}

const CARRIED_NOTE = "Still open from an earlier review";

/** Sends the earlier findings whose code changed back to a verifier. The others stand as they were. */
export function recheck(snapshot: Snapshot, ask: Ask): Rechecked | undefined {
  const { model, level } = snapshot.settings;
  const claims = snapshot.rereview?.open.map(carriedClaim) ?? [];
  const { kept, dropped } = sift(claims, (claim) => suppression(snapshot, claim));
  const candidates = kept.filter(({ verdict }) => verdict === "unverified");
  if (!model || !LEVEL_PLANS[level].stance) {
    const problems = candidates.flatMap((claim) => unheardBlocker(snapshot, claim) ?? []);
    return { standing: kept, dropped, problems, refuted: [] };
  }

  const hearing = {
    name: "recheck",
    stance: "recheck",
    candidates,
    others: neighboursAmong(candidates),
  };
  const rulings = hear(snapshot, ask, hearing);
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
function judgeAgain(ruling: Ruling): Judged | undefined {
  const judged = judge(ruling);
  if (!judged?.confirmedBefore || judged.verdict === "unverified") return judged;
  return { ...judged, verdict: "confirmed", confirmedBefore: undefined };
}

function carriedClaim({ finding, anchor, also, changed }: Revisited): Judged {
  const { summary, why, impact, fix, intent, section, safe } = finding;
  const { severity, category, slug, confidence, source, rule } = finding;
  const wording = { summary, why, impact, fix, intent, section, safe };
  const kind = { severity, category, slug, confidence, source, rule };
  const claim: Judged = {
    ...wording,
    ...kind,
    anchor,
    also,
    origin: "earlier",
    merged: [],
    alsoFoundBy: finding.alsoFoundBy,
    notes: [...finding.notes.filter((note) => note !== CARRIED_NOTE), CARRIED_NOTE],
    verdict: finding.verdict,
    verification: finding.verification,
    confirmedBefore: (isOpen(finding) && finding.confirmedBefore) || undefined,
    // A dismissal that no verifier has weighed yet gets its turn in this review.
    earlierDismissal: finding.verdict === "unverified" ? undefined : finding.earlierDismissal,
  };
  if (!changed) return { ...claim, evidence: finding.evidence, suggestion: finding.suggestion };

  const doubted = unverified(claim, "Its code has changed, and no verifier has looked at it since");
  const wasConfirmed = isOpen(finding) && finding.verdict === "confirmed";
  return wasConfirmed ? { ...doubted, confirmedBefore: true } : doubted;
}
