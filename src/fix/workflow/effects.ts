// The effects that the fix workflow yields, and the results that it gets back for them.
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
  /** The arbiter's opinion of the finding. */
  opinion?: string;
  keepProof?: boolean;
  /** Why the previous attempt failed. */
  previousFailure?: string;
}

export interface LaterReview {
  /** Whether to review only the new edits, or the whole change as it is now. */
  extent: "edits" | "whole";
  trees: TreeIds;
  paths: string[];
  /** One line for each known finding, which the review must not raise again. */
  settled: string[];
}

type ReviewResult = Pick<Report, "findings" | "dropped" | "candidates" | "merged" | "problems">;

/**
 * The input and the result of each kind of effect. The kinds are part of the stored request hashes.
 */
interface EffectTypes {
  rulings: [ArbiterInput, Settled<"arbiter">];
  proposals: [{ tree: string; scope: string[]; assignments: FixerInput[] }, Settled<"fixer">[]];
  batch: [Batch, BatchResult];
  review: [LaterReview, ReviewResult];
}

type EffectKind = keyof EffectTypes;
export type EffectInput<K extends EffectKind> = EffectTypes[K][0];
export type EffectResult<K extends EffectKind = EffectKind> = EffectTypes[K][1];
export type Effect = { [K in EffectKind]: { kind: K; input: EffectInput<K> } }[EffectKind];
export type Workflow<T = void> = Generator<Effect, T, EffectResult>;

export function* perform<K extends EffectKind>(
  kind: K,
  input: EffectInput<K>,
): Workflow<EffectResult<K>> {
  // One result is logged for each effect, in order, so the result is always of the right kind.
  return yield { kind, input } as Effect;
}
