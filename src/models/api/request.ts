// Sends one request to a model's API and collects the reply, whether it is streamed or not.
import type {
  LanguageModelV3CallOptions,
  LanguageModelV3GenerateResult,
  LanguageModelV3ReasoningPart,
  LanguageModelV3StreamPart,
  LanguageModelV3TextPart,
  LanguageModelV3ToolCallPart,
  LanguageModelV3Usage,
} from "@ai-sdk/provider";
import { LIMITS, megabytes } from "../../core/limits.js";
import type { ServerCapabilities } from "./capabilities.js";
import type { Connection } from "./connection.js";
import { toRequestError, type RequestError } from "./errors.js";
import { tokensIn } from "./size.js";
import { repairCall } from "./tool-calls.js";

type Parts = AsyncIterable<LanguageModelV3StreamPart> | LanguageModelV3StreamPart[];

type TextBlock = LanguageModelV3TextPart | LanguageModelV3ReasoningPart;

/** An API, and the `fetch` that reaches it. */
interface Route {
  connection: Connection;
  fetch: typeof fetch;
}

/** The reply to one request, which may be incomplete. */
export interface Received {
  /**
   * The parts are kept exactly as they came, because providers sign their reasoning and check the
   * signature on the next turn.
   */
  parts: (TextBlock | LanguageModelV3ToolCallPart)[];
  characters: number;
  hasBegun: boolean;
  isCutOff: boolean;
  usage?: LanguageModelV3Usage;
  error?: RequestError;
}

/** A reply whose visible answer is less than this share of its output went on thinking. */
const MIN_ANSWER_SHARE = 0.2;
const THINKING_IN_TEXT = /^\s*<think(?:ing)?>.*?(?:<\/think(?:ing)?>|$)/s;

/** Compares the answer with the tokens that were charged, since many APIs hide the thinking. */
export function wasSpentThinking({ parts, characters }: Received, outputTokens: number): boolean {
  const thinking = parts.map((part) => {
    if (part.type === "tool-call") return "";
    return part.type === "reasoning" ? part.text : (THINKING_IN_TEXT.exec(part.text)?.[0] ?? "");
  });
  return tokensIn(characters - thinking.join("").length) <= outputTokens * MIN_ANSWER_SHARE;
}

/** Thrown from `fetch` to stop the SDK from parsing a plain JSON response as a stream. */
class NotStreamed extends Error {
  readonly response: Response;

  constructor(response: Response) {
    super("The reply came whole");
    this.response = response;
  }
}

/**
 * Makes one request and collects its reply. A failure is returned in `error`; only an abort throws.
 */
export async function receive(
  route: Route,
  capabilities: ServerCapabilities,
  request: LanguageModelV3CallOptions,
  onReply: () => void,
): Promise<Received> {
  const received: Received = { parts: [], characters: 0, hasBegun: false, isCutOff: false };
  const blocks = new Map<string, TextBlock>();
  try {
    for await (const part of await send(route, capabilities, request)) {
      if (part.type === "error") throw part.error;
      if (part.type === "stream-start") continue;
      if (!received.hasBegun) onReply();
      received.hasBegun = true;
      addPart(part, received, blocks, request);
      if (received.characters > LIMITS.answerBytes) {
        const message = `The reply passed the limit of ${megabytes(LIMITS.answerBytes)}.`;
        return { ...received, error: { kind: "final", message } };
      }
    }
    return received;
  } catch (error) {
    request.abortSignal?.throwIfAborted();
    return { ...received, error: toRequestError(error) };
  }
}

/**
 * Returns the reply as stream parts, even if it arrived in one piece. Streaming is requested
 * wherever the server allows it, because a connection that is silent for minutes gets dropped.
 */
async function send(
  { connection, fetch: source }: Route,
  capabilities: ServerCapabilities,
  request: LanguageModelV3CallOptions,
): Promise<Parts> {
  const fetchReply = expectingReply(source);
  const fetchStream = expectingStream(fetchReply);
  const readWhole = async (from: typeof fetch): Promise<Parts> =>
    partsOf(await connection.modelFor(from, capabilities).doGenerate(request));
  if (!capabilities.takesStreaming) return readWhole(fetchReply);
  try {
    return (await connection.modelFor(fetchStream, capabilities).doStream(request)).stream;
  } catch (error) {
    if (!(error instanceof NotStreamed)) throw error;
    // This reply has already been paid for, so it is parsed instead of being requested again.
    return readWhole(() => Promise.resolve(error.response));
  }
}

function expectingReply(source: typeof fetch): typeof fetch {
  return async (input, init) => {
    // A redirect would carry the key and the code to an address that the user never named.
    const response = await source(input, { ...init, redirect: "manual" });
    if (!response.ok || !response.headers.get("content-type")?.includes("text/html")) {
      return response;
    }
    await response.body?.cancel();
    throw new Error("The server sent a web page instead of a model's reply. Check --base-url.");
  };
}

function expectingStream(source: typeof fetch): typeof fetch {
  return async (input, init) => {
    const response = await source(input, init);
    if (response.ok && (await startsAsJson(response))) throw new NotStreamed(response);
    return response;
  };
}

/** Looks at the body, because servers label streams as JSON, and JSON as plain text. */
async function startsAsJson(response: Response): Promise<boolean> {
  const decoder = new TextDecoder();
  const reader = response.clone().body?.getReader();
  if (!reader) return false;
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      // Gateways send white space to keep the connection open.
      const text = decoder.decode(chunk.value as Uint8Array, { stream: true }).trimStart();
      if (text !== "") return text.startsWith("{");
    }
    return false;
  } finally {
    // This is not awaited, because it settles only once the original response has been read.
    reader.cancel().catch(() => undefined);
  }
}

function partsOf(reply: LanguageModelV3GenerateResult): LanguageModelV3StreamPart[] {
  const parts = reply.content.flatMap((item, index): LanguageModelV3StreamPart[] => {
    if (item.type === "tool-call") {
      return [{ type: "tool-input-delta", id: item.toolCallId, delta: item.input }, item];
    }
    if (item.type !== "text" && item.type !== "reasoning") return [item];
    const id = String(index);
    return [
      { type: `${item.type}-start`, id, providerMetadata: item.providerMetadata },
      { type: `${item.type}-delta`, id, delta: item.text },
    ];
  });
  return [...parts, { type: "finish", usage: reply.usage, finishReason: reply.finishReason }];
}

function addPart(
  part: LanguageModelV3StreamPart,
  received: Received,
  blocks: Map<string, TextBlock>,
  { tools }: LanguageModelV3CallOptions,
): void {
  if ("delta" in part) received.characters += part.delta.length;
  switch (part.type) {
    case "text-start":
    case "reasoning-start": {
      const type = part.type === "text-start" ? "text" : "reasoning";
      const block: TextBlock = { type, text: "", providerOptions: part.providerMetadata };
      blocks.set(`${type}-${part.id}`, block);
      received.parts.push(block);
      break;
    }
    case "text-delta":
    case "text-end":
    case "reasoning-delta":
    case "reasoning-end": {
      const block = blocks.get(`${part.type.split("-")[0]}-${part.id}`);
      if (!block) break;
      if ("delta" in part) block.text += part.delta;
      block.providerOptions = part.providerMetadata ?? block.providerOptions;
      break;
    }
    case "tool-call": {
      const { type, toolCallId, toolName, providerMetadata: providerOptions } = part;
      const call = repairCall(toolName, part.input, tools);
      received.parts.push({ type, toolCallId, ...call, providerOptions });
      break;
    }
    case "finish":
      received.usage = part.usage;
      received.isCutOff = part.finishReason.unified === "length";
      if (part.finishReason.unified === "content-filter") {
        const message = "The model declined the task, or its provider's filter stopped the reply.";
        received.error = { kind: "final", message };
      } else if (/MALFORMED/i.test(part.finishReason.raw ?? "")) {
        // Gemini drops a call that it cannot parse. The model has not finished, so it is asked again.
        const message = `The model's tool call was not valid (${part.finishReason.raw}).`;
        received.error = { kind: "transient", message };
      }
  }
}
