import type { UserConfig } from "./config.js";
import { type Environment } from "../support/program-path.js";

/** By name, since a list of providers and forges would always lack one. */
const CREDENTIAL = /KEY|TOKEN|SECRET|PASSW|CREDENTIAL|JWT|(?:^|_)(?:AUTH|PAT)(?:_|$)/i;
/** A hook's variables would point the command's git at the user's index; others hold headers. */
const GIT_STATE = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|PREFIX|ASKPASS|CONFIG_(?:COUNT|VALUE_|PARAM))/;
const URL_WITH_PASSWORD = /:\/\/[^/\s:@]*:[^/\s@]+@/;
/** GitLab's clone address holds the job's token, where a database's address holds a test login. */
const OF_A_FORGE = /^(?:CI|GITHUB|GITEA|FORGEJO)_/;

/** The environment for a command that a repository or a model has a say in. */
export function withoutKeys(env: Environment, { endpoints }: UserConfig): Environment {
  const keyVariables = Object.values(endpoints).map(({ keyVariable }) => keyVariable);
  const isWithheld = (name: string, value = ""): boolean =>
    CREDENTIAL.test(name) ||
    GIT_STATE.test(name) ||
    keyVariables.includes(name) ||
    (OF_A_FORGE.test(name) && URL_WITH_PASSWORD.test(value));
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => !isWithheld(name, value)),
  );
}
