// Estimates the tokens and cost of a set of prompts without sending them.
import type { Estimator, Prompt } from "../core/task.js";
import { groupBy, sumOf } from "../support/lists.js";
import { estimateTokens } from "../support/text.js";
import { findPrice, type Tokens } from "./prices.js";
import { parseModelName } from "./providers.js";

/** About what the tools and an answer's schema add to each request. */
const TOOL_TOKENS = 1_200;
/** The assumed size of an answer with a few findings, including the reasoning before it. */
const ANSWER_TOKENS = 1_500;

/**
 * Assumes one request for each prompt, and that prompts with the same prefix read it from the
 * provider's cache.
 */
export const estimate: Estimator = async (prompts) => {
  let inputTokens = 0;
  let costUsd: number | null = 0;
  for (const [model, ofModel] of groupBy(prompts, (prompt) => prompt.model)) {
    const { provider, id } = parseModelName(model);
    const price = await findPrice(provider.pricedAs, id);
    const requests = [...groupBy(ofModel, (prompt) => prompt.prefix).values()].flatMap(requestsOf);
    inputTokens += sumOf(requests, (tokens) => tokens.input);
    if (!price) costUsd = null;
    else if (costUsd !== null) costUsd += sumOf(requests, (tokens) => price.costOf(tokens));
  }
  const outputTokens = prompts.length * ANSWER_TOKENS;
  return { tasks: prompts.length, inputTokens, outputTokens, costUsd };
};

function requestsOf(samePrefix: Prompt[]): Tokens[] {
  const { system = "", prefix = "" } = samePrefix[0] ?? {};
  const shared = TOOL_TOKENS + estimateTokens(system) + estimateTokens(prefix);
  return samePrefix.map(({ instructions }, index) => ({
    input: shared + estimateTokens(instructions),
    output: ANSWER_TOKENS,
    [index === 0 ? "cacheWrite" : "cacheRead"]: shared,
  }));
}
