// Times an empty command in the sandbox, in a fresh process: on the head, and then on the base.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { loadUserConfig } from "../dist/config/user.js";
import { openObjects } from "../dist/git/objects.js";
import { openRepository } from "../dist/git/repository.js";
import { Sandbox } from "../dist/sandbox/sandbox.js";
import { maskSecrets } from "../dist/secrets/mask.js";

const { env } = process;
const repository = await openRepository({ cwd: process.cwd(), env });
const objects = await openObjects(repository, join(env.INQUEST_STATE_DIR, "objects"));
const user = await loadUserConfig(env);
const sandbox = new Sandbox({ objects, user, isolated: true, mask: maskSecrets });

async function timeOn(revision) {
  const tree = execFileSync("git", ["rev-parse", `${revision}^{tree}`], {
    encoding: "utf8",
  }).trim();
  const job = { tree, command: "test -f new.test.js", files: { "new.test.js": revision } };
  const started = performance.now();
  const { code, output } = await sandbox.run(job);
  if (code !== 0) throw new Error(`The command failed: ${output}`);
  return performance.now() - started;
}

const [firstMs, furtherMs] = [await timeOn("HEAD"), await timeOn("HEAD~")];
const started = performance.now();
await sandbox.close();
console.log(JSON.stringify({ firstMs, furtherMs, removalMs: performance.now() - started }));
