// Asks a verifier whether findings repeat dismissals that code alone could not match to them.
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

type DismissalWithClaim = Dismissal & Required<Pick<Dismissal, "claim">>;

/**
 * A verifier never judges these checks: it sees a secret only masked, and injected text is written
 * to sway it.
 */
function needsHumanJudgement(check: string): boolean {
  return check === "SEC-01" || isInjectionCheck(check);
}

/**
 * Drops each finding that repeats a dismissed claim whose reason still holds, and attaches the
 * reason to each that is reported again. This is a separate task, so that a dismissal's reason
 * cannot sway the verdict on a different finding. A finding is dropped only on a verifier's answer.
 * `filteredOut` helps to tell which dismissed code is unchanged.
 */
export function applyDismissals<T extends VerifiedCandidates>(
  snapshot: Snapshot,
  ask: Ask,
  verified: T,
  filteredOut: readonly Discarded[] = [],
): T | undefined {
  const { model, level } = snapshot.settings;
  const related = new Map<Candidate, DismissalWithClaim[]>(
    verified.kept.map((judged) => [judged, relatedDismissals(snapshot, judged)]),
  );
  const relatedTo = (candidate: Candidate): DismissalWithClaim[] => related.get(candidate) ?? [];
  const hasVerifier = model && LEVEL_PLANS[level].stance;
  const results = runVerifier(snapshot, ask, {
    name: "dismissals",
    stance: "dismissals",
    candidates: verified.kept.filter(
      (judged) =>
        hasVerifier && relatedTo(judged).length > 0 && !needsHumanJudgement(judged.source),
    ),
    others: (batch) => {
      const likeliest = batch.flatMap((candidate) => relatedTo(candidate).slice(0, 1));
      const all = new Set([...likeliest, ...batch.flatMap(relatedTo)]);
      return [...all].map((claim) => ({ claim, text: dismissalText(claim) }));
    },
  });
  if (!results) return undefined;

  const seen = [...verified.kept, ...filteredOut.flatMap(({ candidate }) => candidate ?? [])];
  const places = seen.flatMap(membersOf).flatMap(placesOf);
  const unchanged = new Set(places.map(({ codeHash }) => codeHash));
  const kept: Judged[] = [];
  const dropped = [...verified.dropped];
  for (const judged of verified.kept) {
    const result = results.find(({ candidate }) => candidate === judged) ?? { candidate: judged };
    const dismissal = repeatedDismissal(snapshot, result, relatedTo(judged));
    if (!dismissal) kept.push(judged);
    else if (stillApplies(dismissal, result, unchanged)) {
      dropped.push(discard(judged, dismissedEarlier(dismissal)));
    } else kept.push(reportAgain(judged, dismissal, result));
  }
  return {
    ...verified,
    kept,
    dropped,
    problems: [...verified.problems, ...failuresOf(results)],
  };
}

/** The dismissals that a candidate may repeat. Those on its line come first, then the newest. */
function relatedDismissals(snapshot: Snapshot, candidate: Candidate): DismissalWithClaim[] {
  const paths = placesOf(candidate).map(({ file }) => file);
  const renamed = snapshot.change.files.filter(({ path }) => paths.includes(path));
  const files = new Set([...paths, ...renamed.flatMap(({ oldPath }) => oldPath ?? [])]);
  const isOnLine = (dismissal: DismissalWithClaim): boolean =>
    isOnLineOf(snapshot, dismissal, candidate);
  const isNear = (dismissal: DismissalWithClaim): boolean =>
    isOnLine(dismissal) ||
    [dismissal.claim.file, ...(dismissal.claim.alsoIn ?? [])].some((file) => files.has(file));

  const related = snapshot.memory.dismissals
    .filter((dismissal): dismissal is DismissalWithClaim => dismissal.claim !== undefined)
    .filter(
      (dismissal) => isNear(dismissal) && mayCover(dismissal, candidate, isOnLine(dismissal)),
    );
  // A dismissal from a pull request is also in the local log once a review has applied it.
  return uniqueBy(related, ({ fingerprint, slug, reason }) => `${fingerprint} ${slug} ${reason}`)
    .reverse()
    .sort((a, b) => Number(isOnLine(b)) - Number(isOnLine(a)));
}

function mayCover(dismissal: DismissalWithClaim, candidate: Candidate, isOnLine: boolean): boolean {
  // Dismissing a remark on quality does not dismiss a bug in the same code.
  if (isDefect(candidate.category) && !isDefect(dismissal.category)) return false;
  switch (candidate.origin) {
    case "check":
      return isOnLine && dismissal.slug === candidate.slug;
    case "earlier":
      // An open finding is compared with a dismissal only once, or a repeated run could pass by
      // luck.
      return !candidate.earlierDismissal && isDismissalOf(dismissal, candidate);
    case "finder": {
      const isSameLine = dismissal.fingerprint === candidate.anchor.fingerprint;
      // Two findings that a review has reported side by side on one line are different findings.
      return !(isSameLine && dismissal.besides?.includes(candidate.slug));
    }
  }
}

function dismissalText({ claim: { file, line, summary }, reason }: DismissalWithClaim): string {
  return `${file}${line ? `:${line}` : ""} ${summary}\n  Dismissed because: ${reason}`;
}

/** The dismissal that the verifier named, or else the one that the finding looks like. */
function repeatedDismissal(
  snapshot: Snapshot,
  { candidate, verdict, sameAs }: VerifyResult<DismissalWithClaim>,
  related: DismissalWithClaim[],
): DismissalWithClaim | undefined {
  const looksLike = (dismissal: DismissalWithClaim): boolean => {
    if (!isOnLineOf(snapshot, dismissal, candidate)) return isDismissalOf(dismissal, candidate);
    return !verdict || isWordedAlike({ ...dismissal, summary: dismissal.claim.summary }, candidate);
  };
  return related.find((dismissal) => dismissal === sameAs) ?? related.find(looksLike);
}

/**
 * Whether a dismissal still applies. It always does on the code that the person saw. On changed
 * code, the verifier decides whether its reason still holds.
 */
function stillApplies(
  dismissal: DismissalWithClaim,
  { verdict, sameAs }: VerifyResult<DismissalWithClaim>,
  unchanged: ReadonlySet<string>,
): boolean {
  if (verdict?.verdict === "refuted") return true;
  return sameAs === dismissal && unchanged.has(dismissal.codeHash);
}

/**
 * Marks a finding as reported again despite a dismissal. If the verifier failed, the dismissal is
 * not cancelled: the finding is unverified, the run is incomplete, and the next run asks again.
 */
function reportAgain(
  judged: Judged,
  dismissal: DismissalWithClaim,
  { failure }: VerifyResult<DismissalWithClaim>,
): Judged {
  const noted = { ...judged, earlierDismissal: dismissal.reason };
  const isUndecided = failure && isDismissalOf(dismissal, judged);
  return isUndecided ? unverified(noted, `The verifier failed: ${failure}`) : noted;
}
