import type { Setting } from "../backend.js";
import {
  baseUrlOf,
  type Connect,
  type Connection,
  findKey,
  requireKey,
  withUsualPath,
} from "./connection.js";
import type { Dialect } from "./dialect.js";

type Body = Record<string, unknown>;

export const compatible: Connect = (setting) =>
  connectToChat(setting, baseUrlOf(setting), findKey(setting, "INQUEST_API_KEY"));

export const ollama: Connect = (setting) => {
  const baseUrl = withUsualPath(baseUrlOf(setting, "http://localhost:11434"), "/v1");
  return connectToChat(setting, baseUrl, findKey(setting, "OLLAMA_API_KEY"));
};

export const openrouter: Connect = async (setting) => {
  const baseUrl = baseUrlOf(setting, "https://openrouter.ai/api/v1");
  const connection = await connectToChat(
    setting,
    baseUrl,
    requireKey(setting, "OPENROUTER_API_KEY"),
  );
  if (!setting.id.startsWith("anthropic/")) return connection;
  return {
    ...connection,
    cacheMark: { openaiCompatible: { cache_control: { type: "ephemeral" } } },
  };
};

async function connectToChat(
  { id }: Setting,
  baseURL: string,
  { apiKey, keyVariable }: ReturnType<typeof findKey>,
): Promise<Connection> {
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const modelFor: Connection["modelFor"] = (fetch, dialect) =>
    createOpenAICompatible({
      name: "compatible",
      baseURL,
      apiKey,
      fetch,
      supportsStructuredOutputs: true,
      includeUsage: dialect.takesStreamOptions,
      transformRequestBody: (body: Body) => withOutputField(body, dialect),
    })(id);
  // A strict schema may have no optional properties.
  const optionsFor: Connection["optionsFor"] = () => ({
    openaiCompatible: { strictJsonSchema: false },
  });
  return { modelFor, keyVariable, isChatApi: true, optionsFor };
}

function withOutputField({ max_tokens: room, ...rest }: Body, dialect: Dialect): Body {
  return { ...rest, [dialect.outputField]: room };
}
