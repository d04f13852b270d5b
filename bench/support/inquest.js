import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runProgram } from "./program.js";

const BIN = fileURLToPath(new URL("../../dist/cli/bin.js", import.meta.url));
const PEAK_MEMORY = fileURLToPath(new URL("peak-memory.cjs", import.meta.url));
/** Nothing blocks, or a finding does. Any other code means that the work was not all done. */
const FINISHED = [0, 1];

export function inquest(args, where) {
  return runProgram(process.execPath, [BIN, ...args], { expected: FINISHED, ...where });
}

/**
 * Reviews a change with the server's model, or with none. `build` names another checkout of Inquest
 * to run. Memory is Node's, without git's.
 */
export async function review({ cwd, base, build }, env, server, flags = []) {
  const model = server ? ["--model", "compatible:scripted", "--base-url", server.url] : [];
  const bin = build ? join(build, "dist/cli/bin.js") : BIN;
  const args = ["--require", PEAK_MEMORY, bin, "--base", base, "--format", "json"];
  const { stdout, stderr, cost } = await runProgram(
    process.execPath,
    [...args, ...model, ...flags],
    { cwd, env, expected: FINISHED },
  );
  const megabytes = Number(stderr.split("\n").at(-1));
  return { report: JSON.parse(stdout), cost: { ...cost, megabytes } };
}
