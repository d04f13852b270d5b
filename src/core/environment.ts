// Removes credentials from the environment of commands that we do not fully trust.
import type { Endpoint, UserConfig } from "./config.js";
import type { Environment } from "../support/program-path.js";

/** Credentials are recognised by name, since a list of providers would never be complete. */
const CREDENTIAL = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL|JWT|(?:^|_)(?:AUTH|PAT)(?:_|$)/i;
/**
 * A git hook's variables would point the command's git at the user's index, and the config
 * variables can hold authorization headers.
 */
const GIT_STATE = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|PREFIX|ASKPASS|CONFIG_(?:COUNT|VALUE_|PARAM))/;
const URL_WITH_PASSWORD = /:\/\/[^/\s:@]*:[^/\s@]+@/;
/**
 * Only a forge's URLs are removed for having a password. GitLab's clone URL holds the job's token,
 * whereas a database URL holds a test login that the command may need.
 */
const FORGE_VARIABLE = /^(?:CI|GITHUB|GITEA|FORGEJO)_/;
/** A variable in the value of an endpoint's header, as `${NAME}` or `$NAME`. */
export const HEADER_VARIABLE = /\$\{(\w+)\}|\$(\w+)/g;

/** The variables that an endpoint takes its key and its headers from. */
export function credentialVariables({ keyVariable, headers = {} }: Endpoint): string[] {
  const inHeaders = Object.values(headers).flatMap((template) =>
    [...template.matchAll(HEADER_VARIABLE)].map(([, braced, bare]) => braced ?? bare ?? ""),
  );
  return keyVariable ? [keyVariable, ...inHeaders] : inHeaders;
}

/** The environment for a command that a repository or a model can influence. */
export function withoutKeys(
  env: Environment,
  { endpoints }: Pick<UserConfig, "endpoints">,
): Environment {
  const keyVariables = Object.values(endpoints).flatMap(credentialVariables);
  const isWithheld = (name: string, value = ""): boolean =>
    CREDENTIAL.test(name) ||
    GIT_STATE.test(name) ||
    keyVariables.includes(name) ||
    (FORGE_VARIABLE.test(name) && URL_WITH_PASSWORD.test(value));
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => !isWithheld(name, value)),
  );
}
