import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { text } from "node:stream/consumers";

const STATUS = "/proc/self/stat";
const MS_PER_TICK = 10;

/**
 * Runs a program to its end, and gives what it printed and what it cost. An exit code other than
 * the `expected` ones is an error, since a run that gave up would look fast and cheap.
 */
export async function runProgram(command, args, { cwd, env, input, expected = [0] }) {
  const [started, cpuBefore] = [performance.now(), childrenCpuMs()];
  const child = spawn(command, args, { cwd, env });
  child.stdin.on("error", () => {}).end(input);
  const [[code], stdout, stderr] = await Promise.all([
    once(child, "close"),
    text(child.stdout),
    text(child.stderr),
  ]);
  const cost = { wallMs: performance.now() - started, cpuMs: childrenCpuMs() - cpuBefore };
  if (expected.includes(code)) return { stdout, stderr, cost };
  const said = (stderr || stdout).slice(-2000);
  throw new Error(`${[command, ...args].join(" ")} exited with ${code}:\n${said}`);
}

/** Of all the processes that have ended below this one. Only Linux tells it. */
function childrenCpuMs() {
  if (!existsSync(STATUS)) return Number.NaN;
  const fields = readFileSync(STATUS, "utf8").split(") ").at(-1).split(" ");
  return (Number(fields[13]) + Number(fields[14])) * MS_PER_TICK;
}
