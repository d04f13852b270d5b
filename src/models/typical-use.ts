// What a review typically uses beyond its first briefs. docs/measurements.md gives the sources.
import type { Effort } from "../core/effort.js";

/** Measured: the tokens that tool calls add to one task's prompt. */
export const TOOL_RESULT_TOKENS = 8_400;
/** Measured: the verifiers' share of a review's uncached prompt tokens. */
export const VERIFICATION_SHARE = 0.41;
/** Measured: the uncached prompt tokens of verification for each claim, with tool results. */
export const TOKENS_PER_CLAIM = 2_750;
/** Measured: the part of those that is in the verifier's brief. */
export const BRIEF_TOKENS_PER_CLAIM = 1_400;

/** Assumed: the rounds in which a task makes its tool calls. Each sends the prompt again. */
export const TOOL_ROUNDS = 3;
/**
 * Assumed: all that one task writes, with its thinking. A request's output limit is many times
 * this, but only what is written is paid for.
 */
export const OUTPUT_TOKENS: Record<Effort, number> = {
  none: 1_000,
  low: 2_000,
  medium: 3_000,
  high: 5_000,
  xhigh: 7_000,
  max: 7_000,
};
