// Turns what a command printed into text that can be shown, stored and sent to a model.
import { stripVTControlCharacters } from "node:util";
import type { UserConfig } from "../core/config.js";
import { withoutKeys } from "../core/environment.js";
import { MASK } from "../secrets/secret-files.js";
import type { Environment } from "../support/program-path.js";

/** A shorter value, such as `1` or `test`, is a switch or a placeholder, and occurs in any output. */
const MIN_CREDENTIAL_CHARS = 6;

/** Removes colours, and the copy's path, which differs in every run and means nothing to a reader. */
export function plainOutput(printed: string, copy: string): string {
  return stripVTControlCharacters(printed)
    .replaceAll(`file://${copy}/`, "")
    .replaceAll(`${copy}/`, "")
    .replaceAll(copy, ".");
}

/**
 * A credential that the user passes in is masked by its value, as it may have no known form. The
 * longest goes first, since one may contain another.
 */
export function withoutPassedKeys(text: string, env: Environment, user: UserConfig): string {
  const harmless = withoutKeys(env, user);
  const values = user.sandbox.env.flatMap((name) => (name in harmless ? [] : env[name] || []));
  return values
    .filter((value) => value.length >= MIN_CREDENTIAL_CHARS)
    .sort((a, b) => b.length - a.length)
    .reduce((masked, value) => masked.replaceAll(value, MASK), text);
}
