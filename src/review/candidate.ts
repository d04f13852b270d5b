// Candidates, the claims that may become findings, and helpers to drop and sort them.
import type { Anchor, Dropped, Finding } from "../core/finding.js";
import type { Problem } from "../core/report.js";
import type { AnchoredClaim } from "../core/task.js";
import { SEVERITIES } from "../core/vocabulary.js";
import { compareText } from "../support/lists.js";
import type { JudgedFields } from "./carried-fields.js";

/** A claim from a finder, a check or an earlier review that is not yet in the report. */
export interface Candidate extends Omit<AnchoredClaim, "rule" | "confidence" | "intent"> {
  source: string;
  /** A `check` candidate was proved by code, and an `earlier` one was judged by an earlier run. */
  origin: "finder" | "check" | "earlier";
  /** The id that it had in the earlier review. */
  earlierId?: string;
  confidence?: number;
  intent?: string;
  rule?: Finding["rule"];
  confirmedBefore?: true;
  /** The reason that was given when it was dismissed, if it is reported again despite that. */
  earlierDismissal?: string;
  /** The duplicates that were merged into it. */
  merged: Candidate[];
  /** The sources of its duplicates in an earlier review. */
  alsoFoundBy?: string[];
  notes: string[];
}

/** A candidate with its verdict. It has every field of a finding that a re-review carries. */
export interface Judged extends Candidate, Omit<JudgedFields, keyof Candidate> {}

/** A dropped candidate. `candidate` is absent if the claim's quote was never found in the code. */
export interface Discarded extends Dropped {
  candidate?: Candidate;
}

export interface FilteredCandidates {
  kept: Candidate[];
  dropped: Discarded[];
}

/** The candidates judged so far. */
export interface VerifiedCandidates {
  kept: Judged[];
  dropped: Discarded[];
  problems: Problem[];
}

export type DropReason = Pick<Dropped, "by" | "reason">;

export function discard(candidate: Candidate, dropReason: DropReason): Discarded {
  const { anchor, summary, source } = candidate;
  return { file: anchor.file, line: anchor.line, summary, source, ...dropReason, candidate };
}

/** Splits candidates into those to keep and those for which `dropReasonOf` gives a reason. */
export function partitionCandidates<T extends Candidate>(
  candidates: readonly T[],
  dropReasonOf: (candidate: T) => DropReason | undefined,
): { kept: T[]; dropped: Discarded[] } {
  const kept: T[] = [];
  const dropped: Discarded[] = [];
  for (const candidate of candidates) {
    const dropReason = dropReasonOf(candidate);
    if (dropReason) dropped.push(discard(candidate, dropReason));
    else kept.push(candidate);
  }
  return { kept, dropped };
}

export function placesOf(candidate: Candidate): Anchor[] {
  return [candidate.anchor, ...candidate.also];
}

/** The candidate and the duplicates that were merged into it. */
export function membersOf(candidate: Candidate): Candidate[] {
  return [candidate, ...candidate.merged];
}

export function byPlace(a: Candidate, b: Candidate): number {
  return (
    compareText(a.anchor.file, b.anchor.file) ||
    a.anchor.line - b.anchor.line ||
    compareText(a.summary, b.summary) ||
    compareText(a.source, b.source)
  );
}

/** The most severe first, then the most confident. */
export function bySeverity(a: Candidate, b: Candidate): number {
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    (b.confidence ?? 0) - (a.confidence ?? 0) ||
    byPlace(a, b)
  );
}
