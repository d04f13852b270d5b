import { onTestFinished } from "vitest";
import {
  loadUserConfig,
  maskSecrets,
  openObjects,
  openRepository,
  Sandbox,
  type SandboxJob,
} from "../support/internals.js";
import { scratchFolder, type TestRepository } from "../support/repository.js";

/** A function that runs a command on the repository's last commit. */
export async function sandboxOf(repository: TestRepository, { isolated = true } = {}) {
  const { cwd, env } = repository;
  const objects = await openObjects(await openRepository({ cwd, env }), scratchFolder("objects"));
  const user = await loadUserConfig(env);
  const sandbox = new Sandbox({ objects, user, isolated, mask: maskSecrets });
  onTestFinished(() => sandbox.close());
  const tree = repository.git("rev-parse", "HEAD^{tree}");
  const run = (command: string, job: Partial<SandboxJob> = {}) =>
    sandbox.run({ tree, command, ...job });
  return Object.assign(run, { close: () => sandbox.close() });
}
