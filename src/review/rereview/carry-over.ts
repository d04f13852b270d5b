// Joins the findings that are still open from an earlier review with those of this one.
import type { Finding } from "../../core/finding.js";
import { overlaps, pairInRereview } from "../../core/identity.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Ask } from "../../core/task.js";
import { isAtLeast, isDefect } from "../../core/vocabulary.js";
import { claimLine } from "../briefs/finder.js";
import { type Candidate, type Judged, placesOf, type VerifiedCandidates } from "../candidate.js";
import { adjustSeverity } from "../report/severity.js";
import { mergeInto } from "../verify/merge.js";
import { failuresOf, mergeGroup, runVerifier, type VerifyResult } from "../verify/verify.js";

/**
 * Adds the earlier findings after verification, so that they change no other task's key. One that
 * this run found again is listed once. Code pairs the plain repeats, and a verifier the rest.
 */
export function carryOver(
  snapshot: Snapshot,
  ask: Ask,
  verified: VerifiedCandidates,
  earlier: VerifiedCandidates,
): VerifiedCandidates | undefined {
  // A check's finding is not saved in the baseline, so it must not replace a model's finding.
  const found = verified.kept.filter(({ origin }) => origin === "finder");
  const isSkipped = (old: Judged): boolean => triageOf(snapshot, old)?.decision === "skip";
  const plain = pairInRereview(earlier.kept, found, isSkipped);
  const paired = new Set([...plain].flat());
  const isUnpaired = (claim: Judged): boolean => !paired.has(claim);
  const results = compare(snapshot, ask, found.filter(isUnpaired), earlier.kept.filter(isUnpaired));
  if (!results) return undefined;

  const named = new Map(results.map(({ candidate, sameAs }) => [candidate, sameAs]));
  const repeatsOf = (old: Judged): Judged[] =>
    found.filter((claim) => plain.get(old) === claim || named.get(claim) === old);
  const repeated = new Set(earlier.kept.flatMap(repeatsOf));
  const carried = earlier.kept.map((old) => {
    const again = repeatsOf(old);
    return again.length > 0 ? joined(snapshot, old, mergeGroup(again)) : old;
  });
  return {
    kept: [...verified.kept.filter((claim) => !repeated.has(claim)), ...carried],
    dropped: [...verified.dropped, ...earlier.dropped],
    problems: [...verified.problems, ...earlier.problems, ...failuresOf(results)],
  };
}

/**
 * Asks which new findings repeat an earlier one. Neither a line nor a wording can tell, since one
 * fault can be reported at its cause or at its effect, and one line can hold two faults.
 */
function compare(
  snapshot: Snapshot,
  ask: Ask,
  found: Judged[],
  earlier: Judged[],
): VerifyResult<Judged>[] | undefined {
  // A run keeps the prompts that it began with, and those of version 0.1.0 lack this one.
  if (earlier.length === 0 || !("verdicts/repeats" in snapshot.prompts)) return [];
  return runVerifier(snapshot, ask, {
    name: "repeats",
    stance: "repeats",
    candidates: found,
    others: (batch) =>
      earlier
        .toSorted((a, b) => nearness(b, batch) - nearness(a, batch))
        .map((claim) => ({ claim, text: earlierText(claim) })),
    browses: false,
  });
}

/** Only so many earlier findings are listed, so those on a batch's lines and files come first. */
function nearness(old: Judged, batch: Candidate[]): number {
  const places = batch.flatMap(placesOf);
  const inFile = placesOf(old).filter(({ file }) => places.some((place) => place.file === file));
  if (inFile.length === 0) return 0;
  return inFile.some((own) => places.some((place) => overlaps(own, place))) ? 2 : 1;
}

function earlierText(old: Judged): string {
  const [line = ""] = old.anchor.quote.split("\n");
  const details = [`Its line: ${line.trim()}`, old.impact && `Claimed impact: ${old.impact}`];
  return [claimLine(old), ...details].filter(Boolean).join("\n  ");
}

/**
 * The new finding takes the earlier one's place, unless that would weaken it. It keeps the earlier
 * id, line and slug, by which a pull request's thread and the memory log know it.
 */
function joined(snapshot: Snapshot, old: Judged, again: Judged): Judged {
  const renewed: Judged = {
    ...onLineOf(old, again),
    // A decision holds only for the words that the person saw.
    ...(triageOf(snapshot, old) && {
      summary: old.summary,
      narrowed: again.narrowed && old.summary,
    }),
    slug: old.slug,
    earlierId: old.earlierId,
    earlierDismissal: again.earlierDismissal ?? old.earlierDismissal,
  };
  return isWeaker(snapshot, renewed, old) ? mergeInto(old, again) : renewed;
}

function onLineOf({ anchor }: Judged, again: Judged): Judged {
  if (again.anchor.fingerprint === anchor.fingerprint) return again;
  const also = placesOf(again).filter((place) => !overlaps(place, anchor));
  // The suggestion replaces the lines that the new finding quoted.
  return { ...again, anchor, also, suggestion: undefined };
}

function triageOf({ rereview }: Snapshot, old: Judged): Finding["triage"] {
  return rereview?.open.find(({ anchor }) => anchor === old.anchor)?.finding.triage;
}

function isWeaker(snapshot: Snapshot, again: Judged, old: Judged): boolean {
  if (old.verdict !== "confirmed" && !old.confirmedBefore) return false;
  if (again.verdict !== "confirmed") return true;
  if (old.rule?.hardBlocker && !again.rule?.hardBlocker) return true;
  if (isDefect(old.category) && !isDefect(again.category)) return true;
  const severityOf = (judged: Judged): Finding["severity"] =>
    adjustSeverity(snapshot, judged).severity;
  return !isAtLeast(severityOf(again), severityOf(old));
}
