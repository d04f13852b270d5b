// Fixing is written as a script that yields what it needs and is told the result. It is replayed
// from the top over the results so far, so it can stop in one process and go on in another.
import type { TreeIds } from "../core/change.js";
import type { Finding } from "../core/finding.js";
import type { Report } from "../core/report.js";
import type { Settled } from "../core/task.js";
import type { Batch, BatchResult } from "./attempt.js";

export interface Hearing {
  tree: string;
  candidates: Finding[];
  /** The fixes that the arbiter may revisit. */
  fixes: { finding: Finding; patch: string }[];
  offersWholePass: boolean;
}

export interface Assignment {
  finding: Finding;
  /** What the arbiter said of it. */
  opinion?: string;
  keepProof?: boolean;
  /** What came of the last attempt. */
  setback?: string;
}

export interface LaterReview {
  /** The edits to read, or the whole scope as it is now. */
  extent: "edits" | "whole";
  trees: TreeIds;
  paths: string[];
  /** The ledger: a line for each finding that is not to be raised again. */
  settled: string[];
}

export type Reviewed = Pick<Report, "findings" | "dropped" | "candidates" | "merged" | "problems">;

/** Each thing that a script can need, with what it is told in return. */
interface Exchanges {
  rulings: [Hearing, Settled<"arbiter">];
  proposals: [{ tree: string; scope: string[]; assignments: Assignment[] }, Settled<"fixer">[]];
  batch: [Batch, BatchResult];
  review: [LaterReview, Reviewed];
}

export type NeedKind = keyof Exchanges;
export type Input<K extends NeedKind> = Exchanges[K][0];
export type Result<K extends NeedKind = NeedKind> = Exchanges[K][1];
export type Need = { [K in NeedKind]: { kind: K; input: Input<K> } }[NeedKind];
export type Script<T = void> = Generator<Need, T, Result>;

export function* need<K extends NeedKind>(kind: K, input: Input<K>): Script<Result<K>> {
  // The engine logs one result for each need, in order, so the kinds agree.
  return yield { kind, input } as Need;
}
