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

/** A sum in both of the units that a budget limits. A cached token counts by its cost. */
export interface Amount {
  tokens: number;
  usd: number;
}

/** What a run is expected to use, with its tool calls and verification. */
export interface Estimate {
  /** The tasks that are already known. The verifiers depend on what the finders claim. */
  tasks: number;
  /** Cached tokens included. */
  inputTokens: number;
  outputTokens: number;
  /** Input and output as the budget counts them: a cached token by its cost. */
  countedTokens: number;
  /** `null` when a price is unknown. */
  costUsd: number | null;
  /** What it takes to read every file and verify every claim, with no tool call. */
  minimum: Pick<Estimate, "countedTokens" | "costUsd">;
}

/** Rounds an estimated count, so that it does not look exact. */
export function roughly(tokens: number): number {
  return Number(tokens.toPrecision(3));
}
