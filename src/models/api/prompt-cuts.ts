// Tells from a server's token counts that it cut a prompt, which some do without an error.
import type { LanguageModelV3CallOptions } from "@ai-sdk/provider";
import type { PromptSize } from "./size.js";

/** No server's window is smaller, so a lower count on its own is a fault of its accounting. */
const MIN_WINDOW = 2_000;
/** A server that cuts a prompt to a window reports about a power of two. */
const ROUND_WINDOW_SLACK = 8;
/** The count of a whole prompt grows by at least this share of our lowest estimate. */
const MIN_GROWTH = 0.75;
/** A router may send each request to another host, whose chat template differs a little. */
const TEMPLATE_SLACK = 200;

interface Count {
  size: PromptSize;
  reported: number;
}

/**
 * Follows the counts of one conversation. Ollama drops the oldest whole messages, the brief first,
 * so its count can be any number. That shows only as a count that lags behind the transcript.
 */
export class CutDetector {
  #first?: Count;
  #previous?: Count;

  /** Takes each request in turn, with the input tokens that the server reported for it. */
  wasCut(request: LanguageModelV3CallOptions, size: PromptSize, reported: number): boolean {
    if (reported === 0) return false;
    const count = { size, reported };
    // Servers drop earlier reasoning at a user's turn, and only the first request has none.
    const keepsReasoning = request.prompt.at(-1)?.role === "tool";
    const earlier = keepsReasoning ? [this.#first, this.#previous] : [this.#first];
    // To force a call, some SDKs take the other tools away.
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
  return isRound ? reported < size.least : reported < size.least / 2;
}

function lagsBehind(count: Count, earlier: Count, keepsTools: boolean): boolean {
  const growth = count.size.least - earlier.size.least;
  // A count that never moves, or that was far too low from the start, is not a real one.
  const isReal = count.reported !== earlier.reported && earlier.reported >= earlier.size.least / 2;
  if (growth <= 0 || !isReal) return false;
  // A server adds its own instructions for tools, which go with them.
  const slack = TEMPLATE_SLACK + (keepsTools ? 0 : 2 * earlier.size.tools);
  return count.reported < earlier.reported + growth * MIN_GROWTH - slack;
}
