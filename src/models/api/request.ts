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
import { findJson } from "../find-json.js";
import type { ServerCapabilities } from "./capabilities.js";
import type { Connection } from "./connection.js";
import { faultOf, type RequestError } from "./errors.js";

type Parts = AsyncIterable<LanguageModelV3StreamPart> | LanguageModelV3StreamPart[];

/** Ends the SDK's attempt to read as a stream what came in one piece. */
class NotStreamed extends Error {
  readonly response: Response;

  constructor(response: Response) {
    super("The reply came whole");
    this.response = response;
  }
}

/**
 * Makes one request, and gives the reply in parts however it came. A stream is asked for where
 * the server allows it, because a connection that stays silent for minutes is dropped.
 */
export async function send(
  connection: Connection,
  dialect: ServerCapabilities,
  request: LanguageModelV3CallOptions,
): Promise<Parts> {
  const readWhole = async (source: typeof fetch): Promise<Parts> =>
    partsOf(await connection.modelFor(source, dialect).doGenerate(request));
  if (!dialect.takesStreaming) return readWhole(fetchReply);
  try {
    return (await connection.modelFor(fetchStream, dialect).doStream(request)).stream;
  } catch (error) {
    if (!(error instanceof NotStreamed)) throw error;
    // This reply is paid for, so it is read rather than asked for again.
    return readWhole(() => Promise.resolve(error.response));
  }
}

const fetchReply: typeof fetch = async (input, init) => {
  // A redirect would carry the key and the code to an address that the user never named.
  const response = await fetch(input, { ...init, redirect: "manual" });
  if (!response.ok || !response.headers.get("content-type")?.includes("text/html")) return response;
  await response.body?.cancel();
  throw new Error("The server sent a web page instead of a model's reply. Check --base-url.");
};

const fetchStream: typeof fetch = async (input, init) => {
  const response = await fetchReply(input, init);
  if (response.ok && (await startsAsJson(response))) throw new NotStreamed(response);
  return response;
};

/** The content type cannot tell: servers label streams as JSON, and JSON as plain text. */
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
    // Not awaited, as it settles only when the response itself has been read.
    reader.cancel().catch(() => undefined);
  }
}

function partsOf(reply: LanguageModelV3GenerateResult): LanguageModelV3StreamPart[] {
  const parts = reply.content.flatMap((item, index): LanguageModelV3StreamPart[] => {
    if (item.type !== "text" && item.type !== "reasoning") return [item];
    const id = String(index);
    return [
      { type: `${item.type}-start`, id, providerMetadata: item.providerMetadata },
      { type: `${item.type}-delta`, id, delta: item.text },
    ];
  });
  return [...parts, { type: "finish", usage: reply.usage, finishReason: reply.finishReason }];
}

type Passage = LanguageModelV3TextPart | LanguageModelV3ReasoningPart;

/** What came back from one request, whole or not. */
export interface Received {
  /** As it must be sent back: providers sign their reasoning, and check it on the next turn. */
  parts: (Passage | LanguageModelV3ToolCallPart)[];
  characters: number;
  hasBegun: boolean;
  isCutOff: boolean;
  usage?: LanguageModelV3Usage;
  fault?: RequestError;
}

/** Makes one request, and gathers its reply. */
export async function receive(
  connection: Connection,
  dialect: ServerCapabilities,
  request: LanguageModelV3CallOptions,
  onReply: () => void,
): Promise<Received> {
  const received: Received = { parts: [], characters: 0, hasBegun: false, isCutOff: false };
  const passages = new Map<string, Passage>();
  try {
    for await (const part of await send(connection, dialect, request)) {
      if (part.type === "error") throw part.error;
      if (part.type === "stream-start") continue;
      if (!received.hasBegun) onReply();
      received.hasBegun = true;
      take(part, received, passages);
      if (received.characters > LIMITS.answerBytes) {
        const message = `The reply passed the limit of ${megabytes(LIMITS.answerBytes)}.`;
        return { ...received, fault: { kind: "final", message } };
      }
    }
    return received;
  } catch (error) {
    request.abortSignal?.throwIfAborted();
    return { ...received, fault: faultOf(error) };
  }
}

function take(
  part: LanguageModelV3StreamPart,
  received: Received,
  passages: Map<string, Passage>,
): void {
  if ("delta" in part) received.characters += part.delta.length;
  switch (part.type) {
    case "text-start":
    case "reasoning-start": {
      const type = part.type === "text-start" ? "text" : "reasoning";
      const passage: Passage = { type, text: "", providerOptions: part.providerMetadata };
      passages.set(`${type}-${part.id}`, passage);
      received.parts.push(passage);
      break;
    }
    case "text-delta":
    case "text-end":
    case "reasoning-delta":
    case "reasoning-end": {
      const passage = passages.get(`${part.type.split("-")[0]}-${part.id}`);
      if (!passage) break;
      if ("delta" in part) passage.text += part.delta;
      passage.providerOptions = part.providerMetadata ?? passage.providerOptions;
      break;
    }
    case "tool-call": {
      const { type, toolCallId, toolName, providerMetadata: providerOptions } = part;
      const input = findJson(part.input) ?? {};
      received.parts.push({ type, toolCallId, toolName, input, providerOptions });
      break;
    }
    case "finish":
      received.usage = part.usage;
      received.isCutOff = part.finishReason.unified === "length";
      if (part.finishReason.unified === "content-filter") {
        const message = "The model declined the task, or its provider's filter stopped the reply.";
        received.fault = { kind: "final", message };
      }
  }
}
