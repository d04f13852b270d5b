import {
  baseUrlOf,
  type Connect,
  type Connection,
  requireKey,
  withUsualPath,
} from "./connection.js";

/** From this version on, OpenAI caches only whole messages unless a prefix is marked. */
const FIRST_GPT_WITH_CACHE_MARKS = 5.6;

export const anthropic: Connect = async (setting) => {
  const { apiKey, keyVariable } = requireKey(setting, "ANTHROPIC_API_KEY");
  const root = baseUrlOf(setting, "https://api.anthropic.com");
  // Anthropic's own clients take the address without its version; either form works here.
  const baseURL = root.replace(/(\/v1)?\/?$/, "/v1");
  const { createAnthropic } = await import("@ai-sdk/anthropic");
  const modelFor: Connection["modelFor"] = (fetch) =>
    createAnthropic({ apiKey, baseURL, fetch })(setting.id);
  const cacheMark = { anthropic: { cacheControl: { type: "ephemeral" } } };
  return { modelFor, keyVariable, cacheMark };
};

const RESPONSES_API: Partial<Connection> = {
  isStrictByDefault: true,
  // It keeps every prompt unless it is told not to.
  optionsFor: (promptCacheKey) => ({ openai: { store: false, promptCacheKey } }),
};

export const openai: Connect = async (setting) => {
  const { apiKey, keyVariable } = requireKey(setting, "OPENAI_API_KEY");
  const baseURL = baseUrlOf(setting, "https://api.openai.com/v1");
  const { createOpenAI } = await import("@ai-sdk/openai");
  const modelFor: Connection["modelFor"] = (fetch) =>
    createOpenAI({ apiKey, baseURL, fetch }).responses(setting.id);
  const version = Number.parseFloat(setting.id.replace(/^gpt-/, ""));
  const cacheMark =
    version >= FIRST_GPT_WITH_CACHE_MARKS
      ? { openai: { promptCacheBreakpoint: { mode: "explicit" } } }
      : undefined;
  return { modelFor, keyVariable, cacheMark, ...RESPONSES_API };
};

export const azure: Connect = async (setting) => {
  const { apiKey, keyVariable } = requireKey(setting, "AZURE_API_KEY", "AZURE_OPENAI_API_KEY");
  const resource = setting.env.AZURE_RESOURCE_NAME;
  const address = baseUrlOf(setting, resource && `https://${resource}.openai.azure.com`);
  const baseURL = withUsualPath(address, "/openai/v1");
  const { createAzure } = await import("@ai-sdk/azure");
  const modelFor: Connection["modelFor"] = (fetch) =>
    createAzure({ apiKey, baseURL, fetch }).responses(setting.id);
  return { modelFor, keyVariable, ...RESPONSES_API };
};

export const google: Connect = async (setting) => {
  const { apiKey, keyVariable } = requireKey(
    setting,
    "GEMINI_API_KEY",
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "GOOGLE_API_KEY",
  );
  const baseURL = baseUrlOf(setting, "https://generativelanguage.googleapis.com/v1beta");
  const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
  const modelFor: Connection["modelFor"] = (fetch) =>
    createGoogleGenerativeAI({ apiKey, baseURL, fetch })(setting.id);
  return { modelFor, keyVariable };
};
