// Defines a connection to a provider's API, and finds the key and address that it needs.
import type { LanguageModelV3, SharedV3ProviderOptions } from "@ai-sdk/provider";
import { UsageError } from "../../support/errors.js";
import type { BackendOptions } from "../backend.js";
import type { ServerCapabilities } from "./capabilities.js";
import type { WithEffort } from "./reasoning.js";

/** All that differs from one provider's API to another's. */
export interface Connection {
  modelFor(fetch: typeof globalThis.fetch, capabilities: ServerCapabilities): LanguageModelV3;
  /** The environment variable that the error message names when the key is rejected. */
  keyVariable: string;
  /**
   * Whether this is the chat completions API, whose servers can constrain a reply to a JSON schema.
   */
  isChatApi?: boolean;
  /** Whether the API makes every optional property of a tool required unless it is told not to. */
  isStrictByDefault?: boolean;
  /**
   * Options that mark the end of the prefix to cache, for providers that do not cache by
   * themselves.
   */
  cacheMark?: SharedV3ProviderOptions;
  /**
   * Extra options for each request. Jobs with the same prompt prefix have the same `cacheKey`,
   * which some providers use to route them to the same cache.
   */
  optionsFor?(cacheKey: string): SharedV3ProviderOptions;
  /** Whether a request must leave the choice of tool to the model, even when an answer is due. */
  neverForcesCalls?: boolean;
  /** It is absent for a model that is known not to think. */
  withEffort?: WithEffort;
  /** The model's output limit, where its maker's SDK knows it. */
  maxOutputTokens?: number;
}

export type Connect = (options: BackendOptions) => Promise<Connection>;

interface Key {
  keyVariable: string;
  apiKey?: string;
}

/**
 * Reads the key from the variable that the user's config names, or else from the first usual one
 * that is set.
 */
export function findKey({ endpoint, env }: BackendOptions, ...usual: [string, ...string[]]): Key {
  const keyVariable = endpoint.keyVariable ?? usual.find((name) => env[name]?.trim()) ?? usual[0];
  return { keyVariable, apiKey: env[keyVariable]?.trim() || undefined };
}

export function requireKey(
  options: BackendOptions,
  ...usual: [string, ...string[]]
): Required<Key> {
  const { keyVariable, apiKey } = findKey(options, ...usual);
  if (apiKey !== undefined) return { keyVariable, apiKey };
  throw new UsageError(
    `The model ${options.name} needs a key, and ${keyVariable} is not set.`,
    `Set ${keyVariable}, or name another model.`,
  );
}

/**
 * The server's validated address. It is always passed to the SDKs, which would otherwise read one
 * from this process's own environment.
 */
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

/** Adds the API's path to a bare address, because portals and servers print theirs without it. */
export function withUsualPath(address: string, path: string): string {
  const url = new URL(address);
  return url.pathname === "/" ? url.origin + path : address;
}
