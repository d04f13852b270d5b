// Identifies what answers to a model's name, so that cached answers of different models never mix.
import type { Endpoint } from "../core/config.js";
import { hash } from "../support/hash.js";
import type { BackendOptions } from "./backend.js";
import { parseModelName, serverAddressOf } from "./providers.js";

/** A hash of the model's name and its server, or its script. It needs no key, and sends nothing. */
export async function identifyModel(
  name: string,
  endpoint: Endpoint,
  { env, cwd }: Pick<BackendOptions, "env" | "cwd">,
): Promise<string> {
  const { provider, id } = parseModelName(name);
  const address = serverAddressOf(provider, endpoint, env)?.replace(/\/+$/, "") ?? "";
  const variables = provider.routingVariables?.map((variable) => env[variable] ?? "") ?? [];
  const version = (await provider.versionOf?.({ id, env, cwd })) ?? "";
  return hash(name, address, version, ...variables);
}
