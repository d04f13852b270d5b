// Counts the requests, tokens, cost and time that models use.
import { z } from "zod";

export const usageSchema = z.object({
  requests: z.number(),
  inputTokens: z.number().describe("Cached tokens included"),
  cachedTokens: z.number(),
  outputTokens: z.number(),
  costUsd: z.number().nullable().describe("null when a price is unknown"),
  seconds: z.number().describe("Time spent waiting for models, summed over tasks"),
});
export type Usage = z.infer<typeof usageSchema>;

export const NO_USAGE: Usage = {
  requests: 0,
  inputTokens: 0,
  cachedTokens: 0,
  outputTokens: 0,
  costUsd: 0,
  seconds: 0,
};

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    requests: a.requests + b.requests,
    inputTokens: a.inputTokens + b.inputTokens,
    cachedTokens: a.cachedTokens + b.cachedTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    costUsd: a.costUsd === null || b.costUsd === null ? null : a.costUsd + b.costUsd,
    seconds: a.seconds + b.seconds,
  };
}

/** What the first round of tasks needs, before any tool call or verification. */
export interface Estimate {
  tasks: number;
  inputTokens: number;
  outputTokens: number;
  /** `null` when a price is unknown. */
  costUsd: number | null;
}
