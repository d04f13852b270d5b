// Fixing is written as a script that yields what it needs and is told the result. It is replayed
// from the top over the results so far, so it can stop in one process and go on in another.
import type { TreeIds } from "../../core/change.js";
import type { Finding } from "../../core/finding.js";
import type { Report } from "../../core/report.js";
import type { Settled } from "../../core/task.js";
import type { Batch, BatchResult } from "./state.js";

export interface ArbiterInput {
  tree: string;
  candidates: Finding[];
  /** The fixes that the arbiter may revisit. */
  fixes: { finding: Finding; patch: string }[];
  offersWholePass: boolean;
}

export interface FixerInput {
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

type ReviewResult = Pick<Report, "findings" | "dropped" | "candidates" | "merged" | "problems">;

/** Each thing that a script can need, with what it is told in return. */
interface Exchanges {
  rulings: [ArbiterInput, Settled<"arbiter">];
  proposals: [{ tree: string; scope: string[]; assignments: FixerInput[] }, Settled<"fixer">[]];
  batch: [Batch, BatchResult];
  review: [LaterReview, ReviewResult];
}

type EffectKind = keyof Exchanges;
export type EffectInput<K extends EffectKind> = Exchanges[K][0];
export type EffectResult<K extends EffectKind = EffectKind> = Exchanges[K][1];
export type Effect = { [K in EffectKind]: { kind: K; input: EffectInput<K> } }[EffectKind];
export type Workflow<T = void> = Generator<Effect, T, EffectResult>;

export function* perform<K extends EffectKind>(
  kind: K,
  input: EffectInput<K>,
): Workflow<EffectResult<K>> {
  // The engine logs one result for each need, in order, so the kinds agree.
  return yield { kind, input } as Effect;
}
