import type { AmazonBedrockProviderSettings } from "@ai-sdk/amazon-bedrock";
import { UsageError } from "../../core/errors.js";
import type { Setting } from "../backend.js";
import { baseUrlOf, type Connect, type Connection, findKey } from "./connection.js";

/** Other families refuse a request that has a cache point. */
const TAKES_CACHE_POINTS = /anthropic\.claude/;

export const bedrock: Connect = async (setting) => {
  const { keyVariable, ...credentials } = credentialsOf(setting);
  const region = setting.env.AWS_REGION || setting.env.AWS_DEFAULT_REGION;
  if (!region) {
    throw new UsageError(`The model ${setting.name} needs a region.`, "Set AWS_REGION.");
  }
  const baseURL = baseUrlOf(setting, `https://bedrock-runtime.${region}.amazonaws.com`);
  const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
  const modelFor: Connection["modelFor"] = (fetch) =>
    createAmazonBedrock({ ...credentials, region, baseURL, fetch })(setting.id);
  const cacheMark = TAKES_CACHE_POINTS.test(setting.id)
    ? { bedrock: { cachePoint: { type: "default" } } }
    : undefined;
  return { modelFor, keyVariable, cacheMark };
};

/** From variables alone. AWS's own chain would go on to ask the instance metadata service. */
function credentialsOf(setting: Setting): AmazonBedrockProviderSettings & { keyVariable: string } {
  const key = findKey(setting, "AWS_BEARER_TOKEN_BEDROCK");
  if (key.apiKey !== undefined) return key;
  const { env } = setting;
  if (!env.AWS_ACCESS_KEY_ID || !env.AWS_SECRET_ACCESS_KEY) {
    throw new UsageError(
      `The model ${setting.name} needs credentials, and ${key.keyVariable} is not set.`,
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
