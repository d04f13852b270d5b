// Records which request features a server supports, as learned from its error messages.
import { type Effort, lowerEffort } from "../../core/effort.js";
import { OVERFLOW } from "../backend.js";
import type { RequestError } from "./errors.js";

/**
 * What a server supports. Every feature is assumed to work until the server rejects or ignores it.
 */
export interface ServerCapabilities {
  takesTools: boolean;
  /**
   * The server has replied with text but never with a tool call, so it may be dropping the tools
   * and the model may not have seen `submit`.
   */
  mayDropTools: boolean;
  takesToolChoice: boolean;
  takesResponseFormat: boolean;
  takesStreaming: boolean;
  takesStreamOptions: boolean;
  takesEffort: boolean;
  maxEffort: Effort;
  outputField: "max_tokens" | "max_completion_tokens";
  maxOutputTokens: number;
  contextWindow: number;
}

/**
 * The context window of a model that is not in the price list. A server with a smaller window
 * usually says so in an error.
 */
const ASSUMED_WINDOW = 128_000;
/** Every chat model in use can write this much. */
const SAFE_OUTPUT_TOKENS = 4_096;
/** The most that current models can write. A server that allows less says so in an error. */
const ASSUMED_OUTPUT_TOKENS = 128_000;
/** A smaller number in an error message is not a token limit. */
const MIN_STATED_LIMIT = 1_000;
const PAYMENT_REQUIRED = 402;

export function initialCapabilities(
  {
    withEffort,
    maxOutputTokens = ASSUMED_OUTPUT_TOKENS,
  }: { withEffort?: unknown; maxOutputTokens?: number },
  contextWindow = ASSUMED_WINDOW,
): ServerCapabilities {
  return {
    takesTools: true,
    mayDropTools: false,
    takesToolChoice: true,
    takesResponseFormat: true,
    takesStreaming: true,
    takesStreamOptions: true,
    takesEffort: withEffort !== undefined,
    maxEffort: "max",
    outputField: "max_tokens",
    maxOutputTokens,
    contextWindow,
  };
}

/**
 * Matches "maximum context length is 8192 tokens" and "the available context size (4096 tokens)".
 */
const STATED_WINDOW = /context (?:length|size|window)(?: is| of)? \(?(\d{3,})/i;
const OUTPUT_FIELD = /max_?(?:completion_|output_?|new_)?tokens|maximum tokens/i;
const OUT_OF_RANGE = /too (?:large|high|big)|at most|less than|fewer|exceed|maximum|range|[<>]/i;
/** A whole number that is not part of a name or a date. */
const NUMBER = /(?<![\w.-])(?:\d{1,3}(?:,\d{3})+|\d+)(?![\w-])/g;
const SIZE_WORD = /token|ctx|context|length/i;
/** A number that is more characters than this from such a word is about something else. */
const MAX_WORD_DISTANCE = 50;
/** Addresses, durations and Go's wording of a timeout have such words and numbers, but no limit. */
const NOT_A_SIZE =
  /:\/\/[^\s"]+|(?:\.\d+|localhost|\]):\d+|\bport[ =]\d+|\b\d+ (?:ms|(?:milli)?seconds)\b|context (?:deadline|cancel)/gi;
/** After a hyphen, the word is part of a model's name, as in "kimi-k2-thinking". */
const EFFORT = /(?<!\w-)(?:effort|thinking|reasoning(?!_(?:content|details)))|encrypted content/i;
/** Such an error is about the reasoning of earlier turns, and not about the setting. */
const EARLIER_REASONING = /signature|\bblocks?\b|\bitem\b|messages?[.[]/i;
/**
 * Matches "Streaming is not supported", "doesn't support tool use in streaming mode" and "verified
 * to stream".
 */
const NO_STREAMING =
  /support.{0,40}\bstream(?:ing)?\b|\bstream(?:ing)?\b.{0,40}support|to stream this/i;
const RESPONSE_FORMAT = /response[_ ]format|json[_ ]schema|grammar|structured[_ ]output/i;
const TOOL_CHOICE = /tool_?choice/i;
const TOOLS = /\btools?\b|function[ _]call/i;
const UNSUPPORTED = /support|requires|unknown|unrecognized|not (?:allowed|permitted|enabled)/i;

/**
 * The capabilities to change after the server rejected a request. It is undefined unless the error
 * message names a feature that the request used.
 */
export function capabilityChange(
  error: RequestError,
  sent: ServerCapabilities,
): Partial<ServerCapabilities> | undefined {
  const change = changeFor(error, sent);
  const isNew = Object.entries(change).some(
    ([key, value]) => sent[key as keyof ServerCapabilities] !== value,
  );
  return isNew ? change : undefined;
}

function changeFor(
  { message: refusal, status, kind }: RequestError,
  sent: ServerCapabilities,
): Partial<ServerCapabilities> {
  if (OVERFLOW.test(refusal)) {
    const stated = Number(STATED_WINDOW.exec(refusal)?.[1] ?? Infinity);
    return { contextWindow: Math.min(stated, sent.contextWindow) };
  }
  // A gateway refuses a request if the credit would not cover all the output that it allows.
  const lacksCredit = status === PAYMENT_REQUIRED && /tokens/i.test(refusal);
  if (lacksCredit || (OUTPUT_FIELD.test(refusal) && OUT_OF_RANGE.test(refusal))) {
    return { maxOutputTokens: smallerOutput(refusal, sent.maxOutputTokens) };
  }
  if (OUTPUT_FIELD.test(refusal)) return { outputField: "max_completion_tokens" };
  if (refusal.includes("stream_options")) return { takesStreamOptions: false };
  if (NO_STREAMING.test(refusal) && sent.takesStreaming) return { takesStreaming: false };
  if (RESPONSE_FORMAT.test(refusal) && sent.takesResponseFormat) {
    return { takesResponseFormat: false };
  }
  if (TOOL_CHOICE.test(refusal) && sent.takesToolChoice) return { takesToolChoice: false };
  // Some gateways refuse a parameter with a server error, but then they say that it is unsupported.
  const isRefusal = kind === "refused" || UNSUPPORTED.test(refusal);
  if (isRefusal && sent.takesEffort && EFFORT.test(refusal) && !EARLIER_REASONING.test(refusal)) {
    // Many models that think have no effort above "high".
    const isAboveHigh = lowerEffort(sent.maxEffort, "high") !== sent.maxEffort;
    return isAboveHigh ? { maxEffort: "high" } : { takesEffort: false };
  }
  return TOOLS.test(refusal) && UNSUPPORTED.test(refusal) ? { takesTools: false } : {};
}

/** The highest limit that the message states below the refused one, or else half of that. */
function smallerOutput(refusal: string, refused: number): number {
  const stated = limitsIn(refusal).filter((limit) => limit < refused);
  // Gemini states its limit of 8,192 as "8193 (exclusive)", so an odd number is rounded down.
  if (stated.length > 0) return Math.floor(Math.max(...stated) / 2) * 2;
  return Math.min(refused, Math.max(Math.floor(refused / 2), SAFE_OUTPUT_TOKENS));
}

function limitsIn(message: string): number[] {
  return (message.match(NUMBER) ?? [])
    .map((number) => Number(number.replaceAll(",", "")))
    .filter((number) => number >= MIN_STATED_LIMIT);
}

/** Whether an error, in any wording, speaks of a token limit that a request of this size passes. */
export function statesLowerLimit(
  { kind, message, connection }: RequestError,
  tokens: number,
): boolean {
  if (kind === "busy" || connection) return false;
  const text = message.replace(NOT_A_SIZE, " ");
  return [...text.matchAll(NUMBER)].some(({ 0: number, index }) => {
    const around = text.slice(Math.max(0, index - MAX_WORD_DISTANCE), index + MAX_WORD_DISTANCE);
    return SIZE_WORD.test(around) && limitsIn(number).some((limit) => limit < tokens);
  });
}

/** What is known not to make a server refuse a request. */
export interface RuledOut {
  input: number;
  output: number;
  effort: boolean;
}

/**
 * Smaller requests to try in turn when a refusal does not name its cause. What has been
 * ruled out is not tried again.
 */
export function smallerRequests(
  sent: ServerCapabilities,
  ruledOut: RuledOut,
): Partial<ServerCapabilities>[] {
  const outputs = [4, 2, 1]
    .map((times) => ({ maxOutputTokens: times * SAFE_OUTPUT_TOKENS }))
    .filter(
      ({ maxOutputTokens: limit }) => limit < sent.maxOutputTokens && limit >= ruledOut.output,
    );
  if (!sent.takesEffort || ruledOut.effort) return outputs;
  const plain = [{}, ...outputs.slice(-1)].map((each) => ({ ...each, takesEffort: false }));
  return [...outputs, ...plain];
}
