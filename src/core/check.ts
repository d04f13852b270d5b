// The types for what a check reports: its status, and its leads and findings.
import type { Side } from "./change.js";
import type { Proof } from "./finding.js";
import type { Angle, Category, Severity } from "./vocabulary.js";

export const CHECK_STATUSES = ["pass", "warn", "fail", "info", "not-run", "error"] as const;
export type CheckStatus = (typeof CHECK_STATUSES)[number];

/** A line in a tree. A check gives no quote, because that is taken later from the masked text. */
export interface Position {
  /** A path, or a name in brackets for text that is not a file: `(commit 1a2b3c4)`, `(spec)`. */
  file: string;
  line: number;
  side?: Side;
}

interface Observation extends Position {
  summary: string;
  also?: Position[];
}

/** Something suspicious that needs judgement. One finder must confirm or dismiss it. */
export interface LeadHit extends Observation {
  kind: "lead";
}

/** A problem that the check has proved. It needs no verifier, and it may block. */
export interface FindingHit extends Observation {
  kind: "finding";
  severity: Severity;
  why: string;
  impact: string;
  fix: string;
  proof?: Proof;
}

export type Hit = LeadHit | FindingHit;

export interface CheckRun {
  id: string;
  title: string;
  owner: Angle;
  category: Category;
  status: CheckStatus;
  /** Why it did not run, how it failed, or what it left out. */
  detail?: string;
  hits: Hit[];
}

/** Whether a check got as far as a result, so that what it does not report is not there. */
export function hasRun({ status }: Pick<CheckRun, "status">): boolean {
  return status !== "not-run" && status !== "error";
}

/** Whether an id is that of a check for text that tries to mislead a reviewer (prompt injection). */
export function isInjectionCheck(id: string | undefined): boolean {
  return id?.startsWith("INJ-") === true;
}
