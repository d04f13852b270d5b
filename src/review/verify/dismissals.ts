// Has a verifier compare findings with the dismissals that code alone could not apply to them.
import { isInjectionCheck } from "../../core/check.js";
import { type Dismissal, isDismissalOf } from "../../core/memory.js";
import { isWordedAlike } from "../../core/similarity.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Ask } from "../../core/task.js";
import { isDefect } from "../../core/vocabulary.js";
import { uniqueBy } from "../../support/lists.js";
import {
  type Candidate,
  discard,
  type Discarded,
  type Judged,
  membersOf,
  placesOf,
  type VerifiedCandidates,
} from "../candidate.js";
import { dismissedEarlier, isOnLineOf } from "../find/suppress.js";
import { LEVEL_PLANS } from "../plan/levels.js";
import { failuresOf, runVerifier, unverified, type VerifyResult } from "./verify.js";

type Stated = Dismissal & Required<Pick<Dismissal, "claim">>;

/** A verifier sees a secret only masked, and injected text is written to sway it. */
function needsHumanJudgement(check: string): boolean {
  return check === "SEC-01" || isInjectionCheck(check);
}

/**
 * Drops each finding that repeats a dismissed claim whose reason still holds, and gives the reason
 * to each that returns. It is a task of its own, so that a reason cannot sway the verdict on
 * another fault. Without a verifier's word, a finding stays. `screenedOut` shows which of the
 * dismissed code is still as it was.
 */
export function applyDismissals<T extends VerifiedCandidates>(
  snapshot: Snapshot,
  ask: Ask,
  verified: T,
  screenedOut: readonly Discarded[] = [],
): T | undefined {
  const { model, level } = snapshot.settings;
  const related = new Map<Candidate, Stated[]>(
    verified.standing.map((judged) => [judged, relatedDismissals(snapshot, judged)]),
  );
  const relatedTo = (candidate: Candidate): Stated[] => related.get(candidate) ?? [];
  const hasVerifier = model && LEVEL_PLANS[level].stance;
  const rulings = runVerifier(snapshot, ask, {
    name: "dismissals",
    stance: "dismissals",
    candidates: verified.standing.filter(
      (judged) =>
        hasVerifier && relatedTo(judged).length > 0 && !needsHumanJudgement(judged.source),
    ),
    others: (batch) => {
      const likeliest = batch.flatMap((candidate) => relatedTo(candidate).slice(0, 1));
      const all = new Set([...likeliest, ...batch.flatMap(relatedTo)]);
      return [...all].map((claim) => ({ claim, text: dismissalText(claim) }));
    },
  });
  if (!rulings) return undefined;

  const seen = [...verified.standing, ...screenedOut.flatMap(({ candidate }) => candidate ?? [])];
  const unchanged = new Set(
    seen
      .flatMap(membersOf)
      .flatMap(placesOf)
      .map(({ codeHash }) => codeHash),
  );
  const standing: Judged[] = [];
  const dropped = [...verified.dropped];
  for (const judged of verified.standing) {
    const ruling = rulings.find(({ candidate }) => candidate === judged) ?? { candidate: judged };
    const dismissal = repeatedDismissal(snapshot, ruling, relatedTo(judged));
    if (!dismissal) standing.push(judged);
    else if (holds(dismissal, ruling, unchanged)) {
      dropped.push(discard(judged, dismissedEarlier(dismissal)));
    } else standing.push(returned(judged, dismissal, ruling));
  }
  return {
    ...verified,
    standing,
    dropped,
    problems: [...verified.problems, ...failuresOf(rulings)],
  };
}

/** The dismissals that a candidate may repeat: those on its line first, then the newest. */
function relatedDismissals(snapshot: Snapshot, candidate: Candidate): Stated[] {
  const paths = placesOf(candidate).map(({ file }) => file);
  const renamed = snapshot.change.files.filter(({ path }) => paths.includes(path));
  const files = new Set([...paths, ...renamed.flatMap(({ oldPath }) => oldPath ?? [])]);
  const isOnLine = (dismissal: Stated): boolean => isOnLineOf(snapshot, dismissal, candidate);
  const isNear = (dismissal: Stated): boolean =>
    isOnLine(dismissal) ||
    [dismissal.claim.file, ...(dismissal.claim.alsoIn ?? [])].some((file) => files.has(file));

  const related = snapshot.memory.dismissals
    .filter((dismissal): dismissal is Stated => dismissal.claim !== undefined)
    .filter(
      (dismissal) => isNear(dismissal) && mayCover(dismissal, candidate, isOnLine(dismissal)),
    );
  // A dismissal on a pull request is in this machine's log too, once a review has applied it.
  return uniqueBy(related, ({ fingerprint, slug, reason }) => `${fingerprint} ${slug} ${reason}`)
    .reverse()
    .sort((a, b) => Number(isOnLine(b)) - Number(isOnLine(a)));
}

function mayCover(dismissal: Stated, candidate: Candidate, isOnLine: boolean): boolean {
  // To dismiss a remark on quality is not to accept a bug.
  if (isDefect(candidate.category) && !isDefect(dismissal.category)) return false;
  switch (candidate.origin) {
    case "check":
      return isOnLine && dismissal.slug === candidate.slug;
    case "earlier":
      // An open finding gets no second try at a dismissal, or running again could pass by luck.
      return !candidate.earlierDismissal && isDismissalOf(dismissal, candidate);
    case "finder": {
      const isSameLine = dismissal.fingerprint === candidate.anchor.fingerprint;
      // A review has reported the two side by side.
      return !(isSameLine && dismissal.besides?.includes(candidate.slug));
    }
  }
}

function dismissalText({ claim: { file, line, summary }, reason }: Stated): string {
  return `${file}${line ? `:${line}` : ""} ${summary}\n  Dismissed because: ${reason}`;
}

/** The dismissal that the verifier named, or else the one that the finding looks like. */
function repeatedDismissal(
  snapshot: Snapshot,
  { candidate, verdict, sameAs }: VerifyResult<Stated>,
  related: Stated[],
): Stated | undefined {
  const looksLike = (dismissal: Stated): boolean => {
    if (!isOnLineOf(snapshot, dismissal, candidate)) return isDismissalOf(dismissal, candidate);
    return !verdict || isWordedAlike({ ...dismissal, summary: dismissal.claim.summary }, candidate);
  };
  return related.find((dismissal) => dismissal === sameAs) ?? related.find(looksLike);
}

/** On the code that a person saw, the decision binds. On other code, the verifier weighs its reason. */
function holds(
  dismissal: Stated,
  { verdict, sameAs }: VerifyResult<Stated>,
  unchanged: ReadonlySet<string>,
): boolean {
  if (verdict?.verdict === "refuted") return true;
  return sameAs === dismissal && unchanged.has(dismissal.codeHash);
}

/** A failed verifier cancels no dismissal: the run is incomplete, and the next one asks again. */
function returned(judged: Judged, dismissal: Stated, { failure }: VerifyResult<Stated>): Judged {
  const noted = { ...judged, earlierDismissal: dismissal.reason };
  const isUndecided = failure && isDismissalOf(dismissal, judged);
  return isUndecided ? unverified(noted, `The verifier failed: ${failure}`) : noted;
}
