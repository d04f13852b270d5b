// Connects to each provider's HTTP API: its key, its address and its caching and reasoning options.
import type { AmazonBedrockProviderSettings } from "@ai-sdk/amazon-bedrock";
import { UsageError } from "../../support/errors.js";
import type { BackendOptions } from "../backend.js";
import type { ServerCapabilities } from "./capabilities.js";
import {
  baseUrlOf,
  type Connect,
  type Connection,
  findKey,
  requireKey,
  withUsualPath,
} from "./connection.js";
import { claudeReasoning, geminiReasoning, namedEffort } from "./reasoning.js";

/** From this version on, OpenAI caches only whole messages unless a prefix is marked. */
const FIRST_GPT_WITH_CACHE_MARKS = 5.6;

export const anthropic: Connect = async (options) => {
  const { apiKey, keyVariable } = requireKey(options, "ANTHROPIC_API_KEY");
  const root = baseUrlOf(options, "https://api.anthropic.com");
  // Anthropic's own clients take the address without its version; either form works here.
  const baseURL = root.replace(/(\/v1)?\/?$/, "/v1");
  const { createAnthropic } = await import("@ai-sdk/anthropic");
  const modelFor: Connection["modelFor"] = (fetch) =>
    createAnthropic({ apiKey, baseURL, fetch })(options.id);
  const cacheMark = { anthropic: { cacheControl: { type: "ephemeral" } } };
  const reasoning = await claudeReasoning(options.id, "anthropic", (thinking, effort) => ({
    thinking,
    effort,
  }));
  return { modelFor, keyVariable, cacheMark, neverForcesCalls: true, ...reasoning };
};

const RESPONSES_API: Partial<Connection> = {
  isStrictByDefault: true,
  // The Responses API stores every prompt unless it is told not to.
  optionsFor: (promptCacheKey) => ({ openai: { store: false, promptCacheKey } }),
  // The SDK leaves the effort out for a model that it does not know as one that reasons.
  withEffort: namedEffort("openai", (reasoningEffort) => ({ reasoningEffort })),
};

/** An Azure deployment with such a name holds a model from before reasoning. */
const OLDER_GPT = /^gpt-[34]/;

export const openai: Connect = async (options) => {
  const { apiKey, keyVariable } = requireKey(options, "OPENAI_API_KEY");
  const baseURL = baseUrlOf(options, "https://api.openai.com/v1");
  const { createOpenAI } = await import("@ai-sdk/openai");
  const modelFor: Connection["modelFor"] = (fetch) =>
    createOpenAI({ apiKey, baseURL, fetch }).responses(options.id);
  const version = Number.parseFloat(options.id.replace(/^gpt-/, ""));
  const cacheMark =
    version >= FIRST_GPT_WITH_CACHE_MARKS
      ? { openai: { promptCacheBreakpoint: { mode: "explicit" } } }
      : undefined;
  return { modelFor, keyVariable, cacheMark, ...RESPONSES_API };
};

export const azure: Connect = async (options) => {
  const { apiKey, keyVariable } = requireKey(options, "AZURE_API_KEY", "AZURE_OPENAI_API_KEY");
  const resource = options.env.AZURE_RESOURCE_NAME;
  const address = baseUrlOf(options, resource && `https://${resource}.openai.azure.com`);
  const baseURL = withUsualPath(address, "/openai/v1");
  const { createAzure } = await import("@ai-sdk/azure");
  const modelFor: Connection["modelFor"] = (fetch) =>
    createAzure({ apiKey, baseURL, fetch }).responses(options.id);
  // A deployment may have any name, so the SDK cannot tell from it whether the model reasons.
  // Unless it is told so, it does not ask for the encrypted reasoning that later turns need.
  const withEffort = namedEffort("openai", (reasoningEffort) => ({
    reasoningEffort,
    forceReasoning: !OLDER_GPT.test(options.id),
  }));
  return { modelFor, keyVariable, ...RESPONSES_API, withEffort };
};

export const google: Connect = async (options) => {
  const { apiKey, keyVariable } = requireKey(
    options,
    "GEMINI_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "GOOGLE_API_KEY",
  );
  const baseURL = baseUrlOf(options, "https://generativelanguage.googleapis.com/v1beta");
  const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
  const modelFor: Connection["modelFor"] = (fetch) =>
    createGoogleGenerativeAI({ apiKey, baseURL, fetch })(options.id);
  return { modelFor, keyVariable, withEffort: geminiReasoning(options.id) };
};

const CLAUDE_ON_BEDROCK = /anthropic\.claude/;

export const bedrock: Connect = async (options) => {
  const { keyVariable, ...credentials } = credentialsOf(options);
  const region = options.env.AWS_REGION || options.env.AWS_DEFAULT_REGION;
  if (!region) {
    throw new UsageError(`The model ${options.name} needs a region.`, "Set AWS_REGION.");
  }
  const baseURL = baseUrlOf(options, `https://bedrock-runtime.${region}.amazonaws.com`);
  const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
  const modelFor: Connection["modelFor"] = (fetch) =>
    createAmazonBedrock({ ...credentials, region, baseURL, fetch })(options.id);
  if (!CLAUDE_ON_BEDROCK.test(options.id)) {
    // The other model families reject a request that has a cache point.
    const withEffort = namedEffort("bedrock", (effort) =>
      effort === "none" ? {} : { reasoningConfig: { type: "enabled", maxReasoningEffort: effort } },
    );
    return { modelFor, keyVariable, withEffort };
  }
  const cacheMark = { bedrock: { cachePoint: { type: "default" } } };
  const reasoning = await claudeReasoning(options.id, "bedrock", (thinking, effort) => ({
    reasoningConfig: { ...thinking, maxReasoningEffort: effort },
  }));
  return { modelFor, keyVariable, cacheMark, neverForcesCalls: true, ...reasoning };
};

/**
 * Reads credentials from environment variables only, because AWS's default credential chain would
 * go on to query the instance metadata service.
 */
function credentialsOf(
  options: BackendOptions,
): AmazonBedrockProviderSettings & { keyVariable: string } {
  const key = findKey(options, "AWS_BEARER_TOKEN_BEDROCK");
  if (key.apiKey !== undefined) return key;
  const { env } = options;
  if (!env.AWS_ACCESS_KEY_ID || !env.AWS_SECRET_ACCESS_KEY) {
    throw new UsageError(
      `The model ${options.name} needs credentials, and ${key.keyVariable} is not set.`,
      `Set ${key.keyVariable}, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.`,
    );
  }
  return {
    keyVariable: "AWS_ACCESS_KEY_ID",
    // An empty key keeps the SDK from looking for one in this process's environment.
    apiKey: "",
    accessKeyId: env.AWS_ACCESS_KEY_ID,
    secretAccessKey: env.AWS_SECRET_ACCESS_KEY,
    sessionToken: env.AWS_SESSION_TOKEN,
  };
}

type Body = Record<string, unknown>;

export const compatible: Connect = (options) =>
  connectToChat(options, baseUrlOf(options), findKey(options, "INQUEST_API_KEY"));

export const ollama: Connect = (options) => {
  const baseUrl = withUsualPath(baseUrlOf(options, "http://localhost:11434"), "/v1");
  return connectToChat(options, baseUrl, findKey(options, "OLLAMA_API_KEY"));
};

export const openrouter: Connect = async (options) => {
  const { apiKey, keyVariable } = requireKey(options, "OPENROUTER_API_KEY");
  const baseURL = baseUrlOf(options, "https://openrouter.ai/api/v1");
  const { createOpenRouter } = await import("@openrouter/ai-sdk-provider");
  const modelFor: Connection["modelFor"] = (fetch) =>
    createOpenRouter({ apiKey, baseURL, fetch }).chat(options.id, {
      usage: { include: true },
      structuredOutputs: { strict: false },
    });
  const isClaude = /^~?anthropic\//.test(options.id);
  const cacheMark = isClaude ? { openrouter: { cacheControl: { type: "ephemeral" } } } : undefined;
  const withEffort = namedEffort("openrouter", (effort) => ({ reasoning: { effort } }));
  return {
    modelFor,
    keyVariable,
    isChatApi: true,
    cacheMark,
    neverForcesCalls: isClaude,
    withEffort,
  };
};

async function connectToChat(
  { id }: BackendOptions,
  baseURL: string,
  { apiKey, keyVariable }: ReturnType<typeof findKey>,
): Promise<Connection> {
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const modelFor: Connection["modelFor"] = (fetch, capabilities) =>
    createOpenAICompatible({
      name: "compatible",
      baseURL,
      apiKey,
      fetch,
      supportsStructuredOutputs: true,
      includeUsage: capabilities.takesStreamOptions,
      transformRequestBody: (body: Body) => withOutputField(body, capabilities),
    })(id);
  // Strict mode is off because it forbids optional properties, which our schemas have.
  const optionsFor: Connection["optionsFor"] = () => ({
    openaiCompatible: { strictJsonSchema: false },
  });
  const withEffort = namedEffort("openaiCompatible", (reasoningEffort) => ({ reasoningEffort }));
  return { modelFor, keyVariable, isChatApi: true, optionsFor, withEffort };
}

function withOutputField(
  { max_tokens: room, ...rest }: Body,
  capabilities: ServerCapabilities,
): Body {
  return { ...rest, [capabilities.outputField]: room };
}
