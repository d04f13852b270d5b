// Chooses the variables that the Claude Code CLI gets, and with them the account that pays.
import { z } from "zod";
import { withoutKeys } from "../../core/environment.js";
import { runProcess } from "../../support/process.js";
import type { Environment } from "../../support/program-path.js";
import type { BackendOptions } from "../backend.js";
import { findJson } from "../find-json.js";
import { agentEnvironment, inEmptyFolder } from "./program.js";

const OWN_VARIABLE = /^(?:ANTHROPIC|CLAUDE|MAX)_/;
/** Claude Code's settings can choose one of these clouds too, so their credentials always stay. */
const CLOUD_VARIABLE = /^(?:AWS_|AZURE_(?:CLIENT|FEDERATED)_|CLOUDSDK_|GOOGLE_APPLICATION_)/;
const STATUS_TIMEOUT_MS = 20_000;

const signedInSchema = z.object({ loggedIn: z.literal(true) });

/**
 * Removes the credentials of other services. It also removes `ANTHROPIC_API_KEY` if the user is
 * signed in, because Claude Code would bill that key and not the subscription.
 */
export async function claudeVariables(
  command: string,
  options: BackendOptions,
): Promise<Environment> {
  const needed = Object.entries(options.env).filter(
    ([name]) => OWN_VARIABLE.test(name) || CLOUD_VARIABLE.test(name),
  );
  const env = { ...withoutKeys(options.env, { endpoints: {} }), ...Object.fromEntries(needed) };
  const { ANTHROPIC_API_KEY: key, ...withoutKey } = env;
  // A key that comes with an address is a gateway's, and the user's login must not go there.
  if (!key || env.ANTHROPIC_BASE_URL) return env;
  return (await isSignedIn(command, { ...options, env: withoutKey })) ? withoutKey : env;
}

function isSignedIn(command: string, options: BackendOptions): Promise<boolean> {
  return inEmptyFolder(async (cwd) => {
    const { stdout } = await runProcess(command, ["auth", "status", "--json"], {
      cwd,
      env: agentEnvironment(options, cwd),
      timeoutMs: STATUS_TIMEOUT_MS,
    });
    return signedInSchema.safeParse(findJson(stdout.toString())).success;
  });
}
