import type { LanguageModelV3, SharedV3ProviderOptions } from "@ai-sdk/provider";
import { UsageError } from "../../support/errors.js";
import type { BackendOptions } from "../backend.js";
import type { ServerCapabilities } from "./capabilities.js";

/** All that differs from one provider's API to another's. */
export interface Connection {
  modelFor(fetch: typeof globalThis.fetch, dialect: ServerCapabilities): LanguageModelV3;
  /** Named when the key is refused. */
  keyVariable: string;
  /** The chat completions API, whose servers can hold a reply to a schema while it is written. */
  isChatApi?: boolean;
  /** The API would make every optional property of a tool required, unless it is told not to. */
  isStrictByDefault?: boolean;
  /** Asks for the prompt to be cached up to here, where the provider does not do so by itself. */
  cacheMark?: SharedV3ProviderOptions;
  /** `cacheKey` is the same for siblings, for providers that route requests by it. */
  optionsFor?(cacheKey: string): SharedV3ProviderOptions;
}

export type Connect = (setting: BackendOptions) => Promise<Connection>;

interface Key {
  keyVariable: string;
  apiKey?: string;
}

/** The first of the usual variables that is set, unless the user's config names another. */
export function findKey({ endpoint, env }: BackendOptions, ...usual: [string, ...string[]]): Key {
  const keyVariable = endpoint.keyVariable ?? usual.find((name) => env[name]?.trim()) ?? usual[0];
  return { keyVariable, apiKey: env[keyVariable]?.trim() || undefined };
}

export function requireKey(
  setting: BackendOptions,
  ...usual: [string, ...string[]]
): Required<Key> {
  const { keyVariable, apiKey } = findKey(setting, ...usual);
  if (apiKey !== undefined) return { keyVariable, apiKey };
  throw new UsageError(
    `The model ${setting.name} needs a key, and ${keyVariable} is not set.`,
    `Set ${keyVariable}, or name another model.`,
  );
}

/** Always handed to the SDKs, which would otherwise look in this process's own environment. */
export function baseUrlOf({ name, endpoint }: BackendOptions, usual?: string): string {
  const address = endpoint.baseUrl ?? usual;
  if (!address) {
    throw new UsageError(
      `The model ${name} needs the address of its server.`,
      "Give it with --base-url, such as http://localhost:8080/v1.",
    );
  }
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol) || url.username || url.password) {
    // The address is not repeated, as it may hold a password.
    throw new UsageError(
      `The address for ${name} is not a plain http or https URL.`,
      "Give --base-url in the form http://localhost:8080/v1, and any key in its variable.",
    );
  }
  return address;
}

/** Portals and servers print their address without the path of their API. */
export function withUsualPath(address: string, path: string): string {
  const url = new URL(address);
  return url.pathname === "/" ? url.origin + path : address;
}
