// Prepares the models that a request names, and works out each one's endpoint and identity.
import type { Endpoint, UserConfig } from "../core/config.js";
import { emitWarning } from "../core/progress.js";
import { HOST_MODEL, type ModelIdentities, type Models } from "../core/task.js";
import { type RunOptions } from "../store/runs.js";
import { unique } from "../support/lists.js";
import type { Request } from "./request.js";

export const DEFAULT_BUDGET_TOKENS = 3_000_000;

export interface ConnectedModels extends Models {
  identities: ModelIdentities;
  /** False with `--no-cache`. New answers are still written to the cache. */
  readsCache: boolean;
}

/** Prepares a request's models. Throws a `UsageError` if one of them cannot be used. */
export async function connectModels(request: Request): Promise<ConnectedModels | undefined> {
  const { options, user, invocation } = request;
  if (!options.model) return undefined;
  const { openModels } = await import("../models/models.js");
  const models = await openModels({
    names: unique([options.model, ...Object.values(user.models)]),
    fallback: user.fallback,
    endpointOf: (model) => endpointOf(model, options, user),
    env: invocation.env,
    cwd: invocation.cwd,
    budgetTokens: options.budgetTokens ?? DEFAULT_BUDGET_TOKENS,
    budgetUsd: options.budgetUsd,
    timeoutSeconds: options.timeout,
    concurrency: options.concurrency,
    signal: invocation.signal,
    onWarning: (message) => emitWarning(invocation, message),
  });
  return {
    ...models,
    identities: await identifyModels(request),
    readsCache: options.cache !== false,
  };
}

export async function identifyModels({
  options,
  user,
  invocation,
}: Pick<Request, "options" | "user" | "invocation">): Promise<ModelIdentities> {
  if (!options.model || options.model === HOST_MODEL) return {};
  const { identifyModel } = await import("../models/identity.js");
  const identities: ModelIdentities = {};
  for (const name of unique([options.model, ...Object.values(user.models)])) {
    identities[name] = await identifyModel(name, endpointOf(name, options, user), invocation);
  }
  return identities;
}

/** Flags apply only to the main model's provider, so no other provider's key goes to that URL. */
export function endpointOf(
  model: string,
  options: RunOptions,
  { endpoints }: UserConfig,
): Endpoint {
  const configured = { ...endpoints[providerOf(model)], ...endpoints[model] };
  if (!options.model || providerOf(model) !== providerOf(options.model)) return configured;
  const { baseUrl = configured.baseUrl, contextWindow = configured.contextWindow } = options;
  return { ...configured, baseUrl, contextWindow };
}

function providerOf(model: string): string {
  return model.split(":", 1)[0] ?? model;
}
