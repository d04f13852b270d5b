import { OVERFLOW } from "../backend.js";

/** What a server takes. It starts hopeful, and narrows as the server refuses or ignores things. */
export interface ServerCapabilities {
  takesTools: boolean;
  /** It has replied in text and never with a call, so the model may not have seen `submit`. */
  mayDropTools: boolean;
  takesToolChoice: boolean;
  takesResponseFormat: boolean;
  takesStreaming: boolean;
  takesStreamOptions: boolean;
  outputField: "max_tokens" | "max_completion_tokens";
  mostOutputTokens: number;
  contextWindow: number;
}

/** For a model that is not in the price list. A server with less usually says so. */
const ASSUMED_WINDOW = 128_000;
/** Every chat model in use can write this much. */
const SAFE_OUTPUT_TOKENS = 4_096;

export function hopefulDialect(contextWindow = ASSUMED_WINDOW): ServerCapabilities {
  return {
    takesTools: true,
    mayDropTools: false,
    takesToolChoice: true,
    takesResponseFormat: true,
    takesStreaming: true,
    takesStreamOptions: true,
    outputField: "max_tokens",
    mostOutputTokens: 32_000,
    contextWindow,
  };
}

/** "maximum context length is 8192 tokens", "the available context size (4096 tokens)". */
const STATED_WINDOW = /context (?:length|size|window)(?: is| of)? \(?(\d{3,})/i;
const OUTPUT_FIELD = /max_?(?:completion_|output_?|new_)?tokens|maximum tokens/i;
const OUT_OF_RANGE = /too (?:large|high|big)|at most|less than|exceed|maximum|range|[<>]/i;
/** "Streaming is not supported", "doesn't support tool use in streaming mode", "verified to stream". */
const NO_STREAMING =
  /support.{0,40}\bstream(?:ing)?\b|\bstream(?:ing)?\b.{0,40}support|to stream this/i;
const RESPONSE_FORMAT = /response[_ ]format|json[_ ]schema|grammar|structured[_ ]output/i;
const TOOL_CHOICE = /tool_?choice/i;
const TOOLS = /\btools?\b|function[ _]call/i;
const UNSUPPORTED = /support|requires|unknown|unrecognized|not (?:allowed|permitted|enabled)/i;

/** What to do differently after a refusal, if it names something that the request did. */
export function adaptation(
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
      ? { mostOutputTokens: SAFE_OUTPUT_TOKENS }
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
