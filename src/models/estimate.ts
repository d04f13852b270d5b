import type { Estimator, Prompt } from "../core/task.js";
import { groupBy, sumOf } from "../support/lists.js";
import { estimateTokens } from "../support/text.js";
import { findPrice, type Tokens } from "./budget.js";
import { parseModelName } from "./providers.js";

/** About what the tools and an answer's schema add to each request. */
const TOOL_TOKENS = 1_200;
/** An assumption: an answer with a few findings, and some reasoning before it. */
const ANSWER_TOKENS = 1_500;

/** One request a prompt, where siblings read their shared start from the provider's cache. */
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

function requestsOf(siblings: Prompt[]): Tokens[] {
  const { system = "", prefix = "" } = siblings[0] ?? {};
  const shared = TOOL_TOKENS + estimateTokens(system) + estimateTokens(prefix);
  return siblings.map(({ instructions }, index) => ({
    input: shared + estimateTokens(instructions),
    output: ANSWER_TOKENS,
    [index === 0 ? "cacheWrite" : "cacheRead"]: shared,
  }));
}
