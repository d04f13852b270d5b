// Detects from a server's token counts that it truncated a prompt without reporting an error.
import type { LanguageModelV3CallOptions } from "@ai-sdk/provider";
import type { PromptSize } from "./size.js";

/**
 * No server has a smaller context window, so a lower count alone only shows that it counts badly.
 */
const MIN_WINDOW = 2_000;
/** A server that truncates a prompt to its window reports a count this close to a power of two. */
const ROUND_WINDOW_SLACK = 8;
/** If nothing is truncated, the count grows by at least this share of our low estimate's growth. */
const MIN_GROWTH = 0.75;
/**
 * A router may send each request to a different host, whose chat template changes the count by up
 * to this many tokens.
 */
const TEMPLATE_SLACK = 200;

interface Count {
  size: PromptSize;
  reported: number;
}

/**
 * Tracks the token counts of one conversation. Ollama drops the oldest whole messages, starting
 * with the brief, so its count can be any number. The only sign is then a count that grows more
 * slowly than the transcript.
 */
export class TruncationDetector {
  #first?: Count;
  #previous?: Count;

  /** Call this for each request in order, with the input tokens that the server reported for it. */
  wasTruncated(request: LanguageModelV3CallOptions, size: PromptSize, reported: number): boolean {
    if (reported === 0) return false;
    const count = { size, reported };
    // Servers drop earlier reasoning when a user message follows. The count can then be compared
    // only with the first request, which had no reasoning.
    const keepsReasoning = request.prompt.at(-1)?.role === "tool";
    const earlier = keepsReasoning ? [this.#first, this.#previous] : [this.#first];
    // When a tool call is forced, some SDKs remove the other tools from the request.
    const keepsTools = request.tools !== undefined && request.toolChoice === undefined;
    this.#first ??= count;
    this.#previous = count;
    return isTooLow(count) || earlier.some((each) => each && lagsBehind(count, each, keepsTools));
  }
}

function isTooLow({ size, reported }: Count): boolean {
  if (reported < MIN_WINDOW) return false;
  const nearestPower = 2 ** Math.round(Math.log2(reported));
  const isRound = Math.abs(reported - nearestPower) <= ROUND_WINDOW_SLACK;
  return isRound ? reported < size.low : reported < size.low / 2;
}

function lagsBehind(count: Count, earlier: Count, keepsTools: boolean): boolean {
  // The estimate that is lower for the whole prompt may be much the higher one for what was added.
  const growth = Math.min(
    ...count.size.estimates.map((tokens, index) => tokens - (earlier.size.estimates[index] ?? 0)),
  );
  // A count that never changes, or was far too low from the start, is not a real measurement.
  const isReal = count.reported !== earlier.reported && earlier.reported >= earlier.size.low / 2;
  if (growth <= 0 || !isReal) return false;
  // A server adds its own instructions about the tools, and these disappear along with the tools.
  const slack = TEMPLATE_SLACK + (keepsTools ? 0 : 2 * earlier.size.tools);
  return count.reported < earlier.reported + growth * MIN_GROWTH - slack;
}
