import type { ModelIdentities, Models } from "../../core/backend.js";
import type { Endpoint, UserConfig } from "../../core/config.js";
import { unique } from "../../core/lists.js";
import { HOST_MODEL } from "../../core/task.js";
import type { Request } from "./request.js";
import type { RunOptions } from "../store/runs.js";

export const DEFAULT_BUDGET_TOKENS = 3_000_000;

export interface ConnectedModels extends Models {
  identities: ModelIdentities;
}

/** The models of a request, ready to answer. Throws a `UsageError` if one cannot be used. */
export async function connect(request: Request): Promise<ConnectedModels | undefined> {
  const { options, user, invocation } = request;
  if (!options.model) return undefined;
  const { openModels } = await import("../../models/models.js");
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
    onWarning: (message) => invocation.onProgress?.({ type: "warning", message }),
  });
  return { ...models, identities: await identifyModels(request) };
}

export async function identifyModels({
  options,
  user,
  invocation,
}: Pick<Request, "options" | "user" | "invocation">): Promise<ModelIdentities> {
  if (!options.model || options.model === HOST_MODEL) return {};
  const { identifyModel } = await import("../../models/identity.js");
  const identities: ModelIdentities = {};
  for (const name of unique([options.model, ...Object.values(user.models)])) {
    identities[name] = await identifyModel(name, endpointOf(name, options, user), invocation);
  }
  return identities;
}

/** Flags apply to the main model's provider alone, so that no other vendor's key goes there. */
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
