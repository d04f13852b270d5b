// Records which request features a server supports, as learned from its error messages.
import { OVERFLOW } from "../backend.js";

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

export function initialCapabilities(contextWindow = ASSUMED_WINDOW): ServerCapabilities {
  return {
    takesTools: true,
    mayDropTools: false,
    takesToolChoice: true,
    takesResponseFormat: true,
    takesStreaming: true,
    takesStreamOptions: true,
    outputField: "max_tokens",
    maxOutputTokens: 32_000,
    contextWindow,
  };
}

/**
 * Matches "maximum context length is 8192 tokens" and "the available context size (4096 tokens)".
 */
const STATED_WINDOW = /context (?:length|size|window)(?: is| of)? \(?(\d{3,})/i;
const OUTPUT_FIELD = /max_?(?:completion_|output_?|new_)?tokens|maximum tokens/i;
const OUT_OF_RANGE = /too (?:large|high|big)|at most|less than|exceed|maximum|range|[<>]/i;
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
  refusal: string,
  sent: ServerCapabilities,
): Partial<ServerCapabilities> | undefined {
  const change = changeFor(refusal, sent);
  const isNew = Object.entries(change).some(
    ([key, value]) => sent[key as keyof ServerCapabilities] !== value,
  );
  return isNew ? change : undefined;
}

function changeFor(refusal: string, sent: ServerCapabilities): Partial<ServerCapabilities> {
  if (OVERFLOW.test(refusal)) {
    const stated = Number(STATED_WINDOW.exec(refusal)?.[1] ?? Infinity);
    return { contextWindow: Math.min(stated, sent.contextWindow) };
  }
  if (OUTPUT_FIELD.test(refusal)) {
    return OUT_OF_RANGE.test(refusal)
      ? { maxOutputTokens: SAFE_OUTPUT_TOKENS }
      : { outputField: "max_completion_tokens" };
  }
  if (refusal.includes("stream_options")) return { takesStreamOptions: false };
  if (NO_STREAMING.test(refusal) && sent.takesStreaming) return { takesStreaming: false };
  if (RESPONSE_FORMAT.test(refusal) && sent.takesResponseFormat) {
    return { takesResponseFormat: false };
  }
  if (TOOL_CHOICE.test(refusal) && sent.takesToolChoice) return { takesToolChoice: false };
  return TOOLS.test(refusal) && UNSUPPORTED.test(refusal) ? { takesTools: false } : {};
}
