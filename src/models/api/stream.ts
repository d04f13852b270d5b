import type {
  LanguageModelV3CallOptions,
  LanguageModelV3ReasoningPart,
  LanguageModelV3StreamPart,
  LanguageModelV3TextPart,
  LanguageModelV3ToolCallPart,
  LanguageModelV3Usage,
} from "@ai-sdk/provider";
import { findJson } from "../../core/find-json.js";
import { LIMITS, megabytes } from "../../core/limits.js";
import type { Connection } from "./connection.js";
import type { Dialect } from "./dialect.js";
import { type Fault, faultOf } from "./fault.js";
import { send } from "./request.js";

type Passage = LanguageModelV3TextPart | LanguageModelV3ReasoningPart;

/** What came back from one request, whole or not. */
export interface Received {
  /** As it must be sent back: providers sign their reasoning, and check it on the next turn. */
  parts: (Passage | LanguageModelV3ToolCallPart)[];
  characters: number;
  hasBegun: boolean;
  isCutOff: boolean;
  usage?: LanguageModelV3Usage;
  fault?: Fault;
}

/** Makes one request, and gathers its reply. */
export async function receive(
  connection: Connection,
  dialect: Dialect,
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
