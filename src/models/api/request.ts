import type {
  LanguageModelV3CallOptions,
  LanguageModelV3GenerateResult,
  LanguageModelV3StreamPart,
} from "@ai-sdk/provider";
import type { Connection } from "./connection.js";
import type { Dialect } from "./dialect.js";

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
  dialect: Dialect,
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
