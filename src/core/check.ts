import type { Side } from "./change.js";
import type { Angle, Category, Severity } from "./vocabulary.js";

export const CHECK_STATUSES = ["pass", "warn", "fail", "info", "not-run", "error"] as const;
export type CheckStatus = (typeof CHECK_STATUSES)[number];

/** A line of a tree. The engine takes the quote from the masked text, so a check never does. */
export interface Position {
  /** Text that is no file of the tree has a name in brackets: `(commit 1a2b3c4)`, `(spec)`. */
  file: string;
  line: number;
  side?: Side;
}

interface Observation extends Position {
  summary: string;
  also?: Position[];
}

/** Something that takes judgement. One finder must confirm or dismiss it. */
export interface LeadHit extends Observation {
  kind: "lead";
}

/** Something that code has proved. It is confirmed with no verifier, and may block. */
export interface FindingHit extends Observation {
  kind: "finding";
  severity: Severity;
  why: string;
  impact: string;
  fix: string;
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

/** Whether an id is that of a check for text that tries to mislead a reviewer (prompt injection). */
export function isInjectionCheck(id: string | undefined): boolean {
  return id?.startsWith("INJ-") === true;
}
