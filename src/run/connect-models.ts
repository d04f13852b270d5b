// Prepares the models that a request names, and works out each one's endpoint and identity.
import type { Endpoint, UserConfig } from "../core/config.js";
import type { EffortsByRole } from "../core/effort.js";
import { emitWarning } from "../core/progress.js";
import { HOST_MODEL, type ModelIdentities, type Models } from "../core/task.js";
import type { Amount } from "../core/usage.js";
import { ROLES } from "../core/vocabulary.js";
import { type RunOptions } from "../store/runs.js";
import { hash } from "../support/hash.js";
import { unique } from "../support/lists.js";
import type { Request } from "./request.js";

export const DEFAULT_BUDGET_TOKENS = 3_000_000;

export interface ConnectedModels extends Models {
  identities: ModelIdentities;
  efforts: EffortsByRole;
  budget: Amount;
  /** False with `--no-cache`. New answers are still written to the cache. */
  readsCache: boolean;
}

/** Prepares a request's models. Throws a `UsageError` if one of them cannot be used. */
export async function connectModels(request: Request): Promise<ConnectedModels | undefined> {
  const { options, user, invocation } = request;
  if (!options.model) return undefined;
  const { openModels } = await import("../models/models.js");
  const budget = budgetOf(options);
  const models = await openModels({
    names: unique([options.model, ...Object.values(user.models)]),
    fallback: user.fallback,
    endpointOf: (model) => endpointOf(model, options, user),
    env: invocation.env,
    cwd: invocation.cwd,
    budgetTokens: budget.tokens,
    budgetUsd: options.budgetUsd,
    timeoutSeconds: options.timeout,
    concurrency: options.concurrency,
    signal: invocation.signal,
    onWarning: (message) => emitWarning(invocation, message),
  });
  return {
    ...models,
    identities: await identifyModels(request),
    efforts: chosenEfforts(options, user),
    budget,
    readsCache: options.cache !== false,
  };
}

export function budgetOf({ budgetTokens, budgetUsd }: RunOptions): Amount {
  return { tokens: budgetTokens ?? DEFAULT_BUDGET_TOKENS, usd: budgetUsd ?? Infinity };
}

export async function identifyModels({
  options,
  user,
  invocation,
}: Pick<Request, "options" | "user" | "invocation">): Promise<ModelIdentities> {
  if (!options.model || options.model === HOST_MODEL) return {};
  const { identifyModel } = await import("../models/identity.js");
  // An answer given with little thought must not stand in for one that was asked for with more.
  const efforts = Object.entries(chosenEfforts(options, user)).flat();
  const identities: ModelIdentities = {};
  for (const name of unique([options.model, ...Object.values(user.models)])) {
    const identity = await identifyModel(name, endpointOf(name, options, user), invocation);
    identities[name] = efforts.length > 0 ? hash(identity, ...efforts) : identity;
  }
  return identities;
}

/** The flag is for every role. In the config, a role's own effort comes before the general one. */
export function chosenEfforts(options: RunOptions, user: UserConfig): EffortsByRole {
  const entries = ROLES.flatMap((role) => {
    const effort = options.effort ?? user.efforts?.[role] ?? user.effort;
    return effort ? [[role, effort] as const] : [];
  });
  return Object.fromEntries(entries);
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
