// Opens the sandbox of a run, with the run's secrets masked and the user's choices applied.
import type { UserConfig } from "../core/config.js";
import { Sandbox } from "../sandbox/sandbox.js";
import type { Run } from "../store/runs.js";
import { knownSecrets } from "./trees/known-secrets.js";
import { maskForRun } from "./trees/mask.js";

/** Nothing is created before the first job. The caller has to close it. */
export function openSandbox(run: Run, user: UserConfig): Sandbox {
  const isolated = run.manifest.options.sandbox !== false;
  return new Sandbox({
    objects: run.objects,
    user,
    isolated,
    mask: (text) => maskForRun(text, run),
    withheld: async () => (await knownSecrets(run)).renamedFiles,
  });
}

export async function withSandbox<T>(
  run: Run,
  user: UserConfig,
  use: (sandbox: Sandbox) => Promise<T>,
): Promise<T> {
  const sandbox = openSandbox(run, user);
  try {
    return await use(sandbox);
  } finally {
    await sandbox.close();
  }
}
