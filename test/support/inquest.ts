import { spawn } from "node:child_process";
import { fileURLToPath } from "node:url";
import { review, type ReviewOptions } from "../../src/index.js";

export const BIN = fileURLToPath(new URL("../../dist/cli/bin.js", import.meta.url));

interface Where {
  cwd: string;
  env: Record<string, string>;
}

interface Extras {
  input?: string | Uint8Array;
  env?: Record<string, string>;
}

/** Reviews through the library, in this process. Much quicker than the command. */
export function reviewIn({ cwd, env }: Where, options: ReviewOptions = {}) {
  return review({ cwd, ...options, env: { ...env, ...options.env } });
}

/** Starts the built command. `ended` settles with what it printed. */
export function startInquest({ cwd, env }: Where, args: string[], extras: Extras = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { ...env, ...extras.env } });
  let stdout = "";
  let stderr = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
  child.stdin.on("error", () => {}).end(extras.input);
  const ended = new Promise<number | null>((resolve) => child.on("close", resolve)).then(
    (code) => ({ code, stdout, stderr, json: () => JSON.parse(stdout) }),
  );
  return { child, ended };
}

/** Runs the built command to its end. */
export function inquest(where: Where, args: string[], extras: Extras = {}) {
  return startInquest(where, args, extras).ended;
}
