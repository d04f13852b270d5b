import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import type { UserConfig } from "../../core/config.js";
import type { Environment } from "../../core/options.js";
import { readUserFile } from "../settings/read.js";
import { parseSettings } from "../settings/yaml.js";
import { userFileSchema } from "./user-schema.js";

export function userConfigPath(env: Environment): string {
  // A relative XDG_CONFIG_HOME would point into the repository under review.
  const named = env.XDG_CONFIG_HOME;
  const folder = named && isAbsolute(named) ? named : join(homeOf(env), ".config");
  return join(folder, "inquest", "config.yml");
}

/** No file gives an empty config. Its paths may start with `~`, or be relative to its folder. */
export async function loadUserConfig(env: Environment): Promise<UserConfig> {
  const path = userConfigPath(env);
  const { value } = parseSettings(path, (await readUserFile(path)) ?? "", userFileSchema);
  const absolute = (written: string): string =>
    resolve(
      dirname(path),
      written.replace(/^~(?=$|[\\/])/, () => homeOf(env)),
    );
  return {
    ...value,
    models: value.models ?? {},
    endpoints: value.endpoints ?? {},
    trusted: (value.trusted ?? []).map(absolute),
    rules: (value.rules ?? []).map(absolute),
  };
}

function homeOf(env: Environment): string {
  return [env.HOME, env.USERPROFILE].find((home) => home && isAbsolute(home)) ?? homedir();
}
