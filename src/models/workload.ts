// What one task is expected to use, which both the estimate and the budget go by.
import type { Price, Tokens } from "./prices.js";
import { TOOL_RESULT_TOKENS, TOOL_ROUNDS } from "./typical-use.js";

export const TOKENS_PER_ROUND = TOOL_RESULT_TOKENS / TOOL_ROUNDS;

/** What a task is expected to use from now on. */
export interface Workload {
  price?: Price;
  /** The tokens of its next prompt, and how many of those a provider's cache should hold. */
  prompt: number;
  cached: number;
  output: number;
  /** The rounds of tool calls that it is likely to make. */
  rounds: number;
  /** The rounds for which the budget is kept, whatever other tasks ask for. */
  grantedRounds: number;
  /** How many such tasks there are. */
  tasks: number;
  /** Whether the server has counted one of its prompts. */
  hasBegun?: boolean;
}

/** A workload's tokens over all its requests. Each request repeats the one before it. */
export function tokensOf(workload: Workload, rounds: number, cacheHitRate = 1): Tokens {
  const { prompt, cached, output, tasks } = workload;
  const last = prompt + rounds * TOKENS_PER_ROUND;
  const input = ((prompt + last) / 2) * (rounds + 1);
  const cacheRead = (cached + input - last) * cacheHitRate;
  return {
    input: input * tasks,
    cacheRead: cacheRead * tasks,
    cacheWrite: (input - cacheRead) * tasks,
    output: output * tasks,
  };
}
