// The command at, over and around its stated limits, under a cap on memory and on CPU time.

import { execFileSync } from "node:child_process";
import { closeSync, ftruncateSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { ANSWER_CASES } from "./limits-answers.js";
import { CHANGE_CASES } from "./limits-changes.js";
import { commit } from "./support/change.js";
import { figure, printFigures } from "./support/figures.js";
import { runProgram } from "./support/program.js";
import { withClearedEnvironment, withFolder } from "./support/scratch.js";

const BIN = fileURLToPath(new URL("../dist/cli/bin.js", import.meta.url));
const PEAK_MEMORY = new URL("support/peak-memory.cjs", import.meta.url).href;
const HEAP_MEGABYTES = 1024;
/** CPU time, unlike wall time, does not depend on what else the machine is doing. */
const CPU_SECONDS = 60;
const STACK_FRAME = /^ {4}at .*:\d+:\d+\)?$/m;

/** Runs the cases whose name matches `only`, or all. It needs a POSIX shell, for `ulimit`. */
export async function benchLimits({ only = "", onFigure } = {}) {
  const figures = [];
  for (const each of [...CHANGE_CASES, ...ANSWER_CASES]) {
    if (!new RegExp(only).test(each.name)) continue;
    figures.push(await withFolder((cwd) => withClearedEnvironment((env) => run(each, cwd, env))));
    onFigure?.(figures.at(-1));
  }
  return figures;
}

/**
 * A case commits `base`, writes `change` over it, and runs `act`, or else a review with `args`.
 * The last command must exit with one of `codes`, and print something that matches `says`.
 */
async function run({ name, base, change, args = [], act, codes = [0], says }, cwd, env) {
  execFileSync("git", ["init", "--quiet", "--initial-branch=main"], { cwd, env });
  write(cwd, { "README.md": "A project.\n", ...base?.() });
  commit(cwd, "Start");
  // New files are reviewed with the last commit, which must add nothing to a case's size.
  commit(cwd, "Nothing", "--allow-empty");
  write(cwd, change?.() ?? {});

  const worst = { cpuMs: 0, megabytes: 0 };
  const launch = (given) => ({ ...capped(given), cwd, env });
  const inquest = async (given, options) => {
    const { command, args: line } = launch(given);
    const result = await runProgram(command, line, { cwd, env, ...options });
    worst.cpuMs = Math.max(worst.cpuMs, result.cost.cpuMs);
    worst.megabytes = Math.max(worst.megabytes, Number(result.stderr.split("\n").at(-1)));
    return result;
  };
  const target = `exit ${codes.join(" or ")}, ${says}`;
  try {
    const last = { expected: codes };
    const { stdout, stderr } = await (act ? act(inquest, last, launch) : inquest(args, last));
    const said = stderr + stdout;
    if (!says.test(said) || STACK_FRAME.test(stderr)) throw new Error(said.slice(0, 1500));
    const cost = `${(worst.cpuMs / 1000).toFixed(1)} CPU s, ${Math.round(worst.megabytes)} MB`;
    return figure(name, cost, target, true);
  } catch (error) {
    return figure(
      name,
      error.message
        .replace(/^sh -c .*bin\.js/, "inquest")
        .slice(0, 600)
        .trim(),
      target,
      false,
    );
  }
}

function capped(args) {
  const node = [process.execPath, `--max-old-space-size=${HEAP_MEGABYTES}`];
  // `--require` would read the package.json of the folder, which some cases break.
  const line = [...node, "--import", PEAK_MEMORY, BIN, ...args];
  const script = `ulimit -c 0; ulimit -t ${CPU_SECONDS}; exec "$@"`;
  return { command: "sh", args: ["-c", script, "sh", ...line] };
}

/** A number in place of a file's text is the size of a sparse file. */
function write(root, files) {
  for (const [path, content] of Object.entries(files)) {
    const target = join(root, path);
    mkdirSync(dirname(target), { recursive: true });
    const file = openSync(target, "w");
    if (typeof content === "number") ftruncateSync(file, content);
    else writeFileSync(file, content);
    closeSync(file);
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const onFigure = (each) => printFigures([each]);
  const figures = await benchLimits({ only: process.argv[2], onFigure });
  if (figures.some(({ met }) => !met)) process.exitCode = 1;
}
