import type { Anchor, Dropped, Finding } from "../core/finding.js";
import type { Problem } from "../core/report.js";
import type { AnchoredClaim } from "../core/task.js";
import { SEVERITIES } from "../core/vocabulary.js";
import { compareText } from "../support/lists.js";
import type { JudgedFields } from "./carried-fields.js";

/** A claim on its way to being a finding. */
export interface Candidate extends Omit<AnchoredClaim, "rule" | "confidence" | "intent"> {
  source: string;
  /** `check` is proved by code, and `earlier` was settled by an earlier run. */
  origin: "finder" | "check" | "earlier";
  confidence?: number;
  intent?: string;
  rule?: Finding["rule"];
  confirmedBefore?: true;
  /** The reason of a dismissal that it has come back from. */
  earlierDismissal?: string;
  /** The duplicates that it stands for. */
  merged: Candidate[];
  /** The sources of its duplicates in an earlier review. */
  alsoFoundBy?: string[];
  notes: string[];
}

/** A candidate with its verdict. It has every field of a finding that a re-review carries. */
export interface Judged extends Candidate, Omit<JudgedFields, keyof Candidate> {}

/** A dropped candidate. One whose quote was never placed has only its row. */
export interface Discarded extends Dropped {
  candidate?: Candidate;
}

export interface Screened {
  kept: Candidate[];
  dropped: Discarded[];
}

/** The candidates judged so far. */
export interface VerifiedCandidates {
  standing: Judged[];
  dropped: Discarded[];
  problems: Problem[];
}

export type DropReason = Pick<Dropped, "by" | "reason">;

export function discard(candidate: Candidate, objection: DropReason): Discarded {
  const { anchor, summary, source } = candidate;
  return { file: anchor.file, line: anchor.line, summary, source, ...objection, candidate };
}

/** Keeps the candidates to which there is no objection. */
export function partitionCandidates<T extends Candidate>(
  candidates: readonly T[],
  objectionTo: (candidate: T) => DropReason | undefined,
): { kept: T[]; dropped: Discarded[] } {
  const kept: T[] = [];
  const dropped: Discarded[] = [];
  for (const candidate of candidates) {
    const objection = objectionTo(candidate);
    if (objection) dropped.push(discard(candidate, objection));
    else kept.push(candidate);
  }
  return { kept, dropped };
}

export function placesOf(candidate: Candidate): Anchor[] {
  return [candidate.anchor, ...candidate.also];
}

/** The candidate and all that it stands for. */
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

export function byStrength(a: Candidate, b: Candidate): number {
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    (b.confidence ?? 0) - (a.confidence ?? 0) ||
    byPlace(a, b)
  );
}
