// Translates an effort into each API's own way of asking a model to think.
import type { JSONObject, LanguageModelV3CallOptions } from "@ai-sdk/provider";
import type { Effort } from "../../core/effort.js";

type Request = LanguageModelV3CallOptions;

/** Adds the reasoning setting to a request whose `maxOutputTokens` includes the thinking. */
export type WithEffort = (request: Request, effort: Effort) => Request;

/** The output limit of a first try. Thinking counts towards it, so it is far above an answer. */
export const FIRST_OUTPUT_TOKENS: Record<Effort, number> = {
  none: 16_000,
  low: 25_000,
  medium: 32_000,
  high: 48_000,
  xhigh: 64_000,
  max: 64_000,
};

/** For models that take a number of tokens. Gemini 2.5 Flash allows no more than the highest. */
const THINKING_BUDGETS: Record<Effort, number> = {
  none: 0,
  low: 4_096,
  medium: 8_192,
  high: 16_384,
  xhigh: 24_576,
  max: 24_576,
};
/** Claude refuses a smaller budget. */
const MIN_THINKING_BUDGET = 1_024;
/**
 * Anthropic's SDK does not say which models think adaptively. They are those that it gives this
 * output limit, as both came with the same generation.
 */
const MIN_ADAPTIVE_OUTPUT_TOKENS = 128_000;
const FIRST_GEMINI_THAT_THINKS = 2.5;
const FIRST_GEMINI_WITH_LEVELS = 3;

function withOptions(request: Request, provider: string, options: JSONObject): Request {
  const { providerOptions } = request;
  const merged = { ...providerOptions?.[provider], ...options };
  return { ...request, providerOptions: { ...providerOptions, [provider]: merged } };
}

/** For an API that takes the effort by its name. */
export function namedEffort(
  provider: string,
  optionsFor: (effort: Effort) => JSONObject,
): WithEffort {
  return (request, effort) => withOptions(request, provider, optionsFor(effort));
}

/** At least half of the output is kept for the answer. */
function budgetFor({ maxOutputTokens = Infinity }: Request, effort: Effort): number {
  return Math.min(THINKING_BUDGETS[effort], Math.floor(maxOutputTokens / 2));
}

interface Thinking extends JSONObject {
  type: "adaptive" | "enabled" | "disabled";
  budgetTokens?: number;
}

/** Claude's setting and output limit. Its APIs differ only in where the setting goes. */
export async function claudeReasoning(
  id: string,
  provider: string,
  optionsFor: (thinking: Thinking, effort?: Effort) => JSONObject,
): Promise<{ withEffort?: WithEffort; maxOutputTokens?: number }> {
  const { getModelCapabilities } = await import("@ai-sdk/anthropic/internal");
  const { isKnownModel, maxOutputTokens, rejectsThinkingDisabled } = getModelCapabilities(id);
  const isAdaptive = maxOutputTokens >= MIN_ADAPTIVE_OUTPUT_TOKENS;
  const withEffort: WithEffort = (request, effort) => {
    const asking = (thinking: Thinking, named?: Effort): Request =>
      withOptions(request, provider, optionsFor(thinking, named));
    if (isAdaptive) {
      if (effort !== "none") return asking({ type: "adaptive" }, effort);
      return rejectsThinkingDisabled
        ? asking({ type: "adaptive" }, "low")
        : asking({ type: "disabled" });
    }
    const budgetTokens = budgetFor(request, effort);
    if (budgetTokens < MIN_THINKING_BUDGET) return request;
    // The SDKs add the budget to the output limit.
    const rest = (request.maxOutputTokens ?? maxOutputTokens) - budgetTokens;
    return { ...asking({ type: "enabled", budgetTokens }), maxOutputTokens: rest };
  };
  if (!isKnownModel) return { withEffort };
  return maxOutputTokens < FIRST_OUTPUT_TOKENS.low
    ? { maxOutputTokens }
    : { withEffort, maxOutputTokens };
}

/** An id with no version, such as `gemini-pro-latest`, is taken for a current model. */
export function geminiReasoning(id: string): WithEffort | undefined {
  const version = Number(/gemini-(\d+(?:\.\d+)?)/.exec(id)?.[1] ?? Infinity);
  if (version < FIRST_GEMINI_THAT_THINKS) return undefined;
  const levels = { none: "minimal", xhigh: "high", max: "high" } as Record<string, string>;
  return (request, effort) => {
    const thinkingConfig =
      version < FIRST_GEMINI_WITH_LEVELS
        ? { thinkingBudget: budgetFor(request, effort) }
        : { thinkingLevel: levels[effort] ?? effort };
    return withOptions(request, "google", { thinkingConfig });
  };
}
