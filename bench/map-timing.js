import { existsSync, readFileSync } from "node:fs";

const STATUS = "/proc/self/stat";
const MS_PER_TICK = 10;

/** The CPU time of this process and its finished children. Only Linux tells the children's. */
function cpuMs() {
  if (!existsSync(STATUS)) return Number.NaN;
  const fields = readFileSync(STATUS, "utf8").split(") ").at(-1).split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) * MS_PER_TICK, 0);
}

/** On a busy machine the CPU time says more than the wall time. */
export async function timed(work) {
  const [wall, cpu] = [performance.now(), cpuMs()];
  const result = await work();
  return { result, cost: { wallMs: performance.now() - wall, cpuMs: cpuMs() - cpu } };
}
