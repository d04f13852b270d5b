// Works out each setting's value and where it comes from, for `inquest doctor`.
import { loadLayers, loadProjectConfig } from "../../config/project.js";
import { openSettingFiles } from "../../config/read.js";
import { userConfigPath } from "../../config/user.js";
import type { FileSource } from "../../core/change.js";
import type { UserConfig } from "../../core/config.js";
import { parseModelName } from "../../models/providers.js";
import { DEFAULT_BUDGET_TOKENS, endpointOf } from "../../run/connect-models.js";
import type { RunOptions } from "../../store/runs.js";
import { count } from "../../support/text.js";
import { type Environment } from "../../support/program-path.js";

type Value = string | number | boolean;

export interface EffectiveSetting {
  name: string;
  /** `null` if nothing sets it and it has no default. */
  value: Value | null;
  origin: "flag" | "variable" | "user file" | "project file" | "default";
  /** The name of the flag, variable or file. */
  source?: string;
}

/** One place that may give a setting its value. */
type SettingSource = Pick<EffectiveSetting, "origin" | "source"> & { value: Value | undefined };

/** The first source that has a value wins. */
export function resolveSetting(name: string, ...sources: SettingSource[]): EffectiveSetting {
  for (const { value, ...from } of sources) {
    if (value !== undefined && value !== "") return { name, value, ...from };
  }
  return { name, value: null, origin: "default" };
}

export function byFlag(source: string, value?: Value): SettingSource {
  return { origin: "flag", source, value };
}

export function byVariable(env: Environment, source?: string): SettingSource {
  return { origin: "variable", source, value: source && env[source] };
}

export function byUser(env: Environment, value?: Value): SettingSource {
  return { origin: "user file", source: userConfigPath(env), value };
}

export function byDefault(value?: Value): SettingSource {
  return { origin: "default", value };
}

export function modelChoice(
  flags: RunOptions,
  user: UserConfig,
  env: Environment,
): EffectiveSetting[] {
  const others = Object.entries(user.models).map(([role, model]) =>
    resolveSetting(`models.${role}`, byUser(env, model)),
  );
  return [
    resolveSetting(
      "model",
      byFlag("--model", flags.model),
      byVariable(env, "INQUEST_MODEL"),
      byUser(env, user.model),
    ),
    ...others,
    ...(user.fallback ? [resolveSetting("fallback", byUser(env, user.fallback))] : []),
  ];
}

function effortSettings(flags: RunOptions, user: UserConfig, env: Environment): EffectiveSetting[] {
  return [
    resolveSetting(
      "effort",
      byFlag("--effort", flags.effort),
      byUser(env, user.effort),
      byDefault("by level"),
    ),
    ...Object.entries(user.efforts ?? {}).map(([role, effort]) =>
      resolveSetting(`efforts.${role}`, byFlag("--effort", flags.effort), byUser(env, effort)),
    ),
  ];
}

/** The main model's settings. Throws a `UsageError` if its name is malformed. */
export function modelSettings(
  model: string,
  flags: RunOptions,
  user: UserConfig,
  env: Environment,
): EffectiveSetting[] {
  const { provider } = parseModelName(model);
  const endpoint = endpointOf(model, {}, user);
  const address = resolveSetting(
    "baseUrl",
    byFlag("--base-url", flags.baseUrl),
    byUser(env, endpoint.baseUrl),
    byVariable(env, provider.addressVariable),
  );
  return [
    { ...address, value: address.value === null ? null : withoutLogin(String(address.value)) },
    resolveSetting(
      "contextWindow",
      byFlag("--context-window", flags.contextWindow),
      byUser(env, endpoint.contextWindow),
    ),
    ...effortSettings(flags, user, env),
    resolveSetting(
      "concurrency",
      byFlag("--concurrency", flags.concurrency),
      byDefault(provider.concurrency),
    ),
    resolveSetting(
      "timeout",
      byFlag("--timeout", flags.timeout),
      byDefault(provider.timeoutMinutes * 60),
    ),
    resolveSetting(
      "budgetTokens",
      byFlag("--budget-tokens", flags.budgetTokens),
      byDefault(DEFAULT_BUDGET_TOKENS),
    ),
    resolveSetting("budgetUsd", byFlag("--budget-usd", flags.budgetUsd)),
    resolveSetting(
      "cache",
      byFlag("--no-cache", flags.cache === false ? false : undefined),
      byDefault(true),
    ),
  ];
}

/**
 * Removes credentials and the query from a URL, since people paste this output into bug reports.
 */
function withoutLogin(address: string): string {
  return address.replace(/(?<=^|\/\/)[^/]*@/, "…@").replace(/\?.*/, "?…");
}

/** Lists the four settings that most projects set, and any others that this project sets. */
export async function projectSettings(
  files: FileSource,
  flags: RunOptions,
): Promise<EffectiveSetting[]> {
  const { config } = await loadProjectConfig(files);
  const layers = await loadLayers(await openSettingFiles(files));
  const sources = new Map<string, string>();
  for (const { config: written } of layers) {
    if (written) for (const [name] of leavesOf(written.value)) sources.set(name, written.file);
  }

  const overriding: Record<string, SettingSource> = {
    level: byFlag("--level", flags.level),
    failOn: byFlag("--fail-on", flags.failOn),
    "commands.check": byDefault(),
    "commands.testFile": byDefault(),
  };
  const values = new Map(leavesOf(config));
  const names = new Set([...Object.keys(overriding), ...sources.keys()]);
  names.delete("extends");
  return [...names].map((name) => {
    const source = sources.get(name);
    const value = values.get(name);
    const own: SettingSource = source
      ? { origin: "project file", source, value }
      : byDefault(value);
    return resolveSetting(name, overriding[name] ?? byDefault(), own);
  });
}

/** Flattens a config to dotted names and values. Lists other than `commands.check` are only counted. */
function leavesOf(value: unknown, path: string[] = []): [string, Value][] {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value) && path.at(-1) === "check") return [[path.join("."), value.join("; ")]];
  if (Array.isArray(value)) return [[path.join("."), count(value.length, "entry", "entries")]];
  if (typeof value !== "object") return [[path.join("."), value as Value]];
  return Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
}
