import type { Finding, Proof } from "../core/finding.js";
import type { FileEdit, FixerAnswer } from "../core/fix-answers.js";
import { isProsePath } from "../core/path-kinds.js";

/** A proposed fix, for the engine to try. */
export interface Attempt {
  finding: Finding;
  edits: FileEdit[];
  proof?: FixerAnswer["proof"];
  keepProof: boolean;
}

/** What the engine does to the working tree whole or not at all. */
export type Batch = { tree: string } & (
  | { purpose: "fix" | "prove"; scope: string[]; attempts: Attempt[] }
  | { purpose: "back-out"; id: string }
);

export type Failure =
  /** It reaches too far, or weakens a check: the user must decide. */
  | "out-of-bounds"
  /** Another try would not help. */
  | "refused"
  /** The fixer may do better once it is told. */
  | "mendable"
  | "broke-checks"
  /** An earlier fix of the batch changed the same code. */
  | "overtaken";

export interface Objection {
  failure: Failure;
  reason: string;
}

export interface Success {
  id: string;
  files: string[];
  patch: string;
  proof?: Proof;
  /** The fixes that made its proof pass, so that it needed no edit of its own. */
  curedBy?: string[];
}

export interface Setback extends Objection {
  id: string;
  /** What the proof or the checks printed. */
  output?: string;
}

export interface BatchResult {
  /** The working tree afterwards. */
  tree: string;
  passed: Success[];
  failed: Setback[];
  notes: string[];
}

/** Whether a finding says that running code is wrong, so that a test can show it. */
export function isProvable({ category, file }: Pick<Finding, "category" | "file">): boolean {
  return ["correctness", "security", "spec"].includes(category) && !isProsePath(file);
}
