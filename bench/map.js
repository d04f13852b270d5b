// What the map and the checks cost, beside the least that finding callers can cost: one search.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { generateRepository } from "./map-repository.js";
import { timed } from "./map-timing.js";

const USAGE = "Usage: node bench/map.js [<repository> [<range>]] [--runs N]";
const ONCE = fileURLToPath(new URL("map-once.js", import.meta.url));
const TARGET = { ratio: 4, megabytes: 500 };
const NAMES = 50;

/**
 * Gives the medians of several runs, and the highest peak of memory. With no `repository` it
 * generates one. CPU times, which include git's, are null where the system does not tell them.
 */
export async function benchMap({ repository, range = "HEAD~1..HEAD", runs = 5 } = {}) {
  if (repository) return measure(repository, range, runs);
  const generated = mkdtempSync(join(tmpdir(), "inquest-bench-"));
  try {
    generateRepository(generated);
    return await measure(generated, range, runs);
  } finally {
    rmSync(generated, { recursive: true, force: true });
  }
}

/** The two take turns, so that a busy spell slows both. */
async function measure(cwd, range, runs) {
  const samples = [];
  for (let run = 0; run < runs; run += 1) {
    const sample = JSON.parse(execFileSync(process.execPath, [ONCE, cwd, range]));
    const { cost } = await timed(() => grep(cwd, sample.tree, namesFrom(sample.symbols)));
    samples.push({ ...sample, grep: cost });
  }
  const [analysis, search] = ["analysis", "grep"].map((part) =>
    medianCost(samples.map((sample) => sample[part])),
  );
  const ratioOf = (unit) => search[unit] && analysis[unit] / search[unit];
  const ratio = { wall: ratioOf("wallMs"), cpu: ratioOf("cpuMs") };
  const megabytes = Math.round(Math.max(...samples.map((sample) => sample.megabytes)));
  const [{ files, changedFiles, hits }] = samples;
  const met = ratio.wall <= TARGET.ratio && megabytes <= TARGET.megabytes;
  return { files, changedFiles, hits, grep: search, analysis, ratio, megabytes, met };
}

/** The change's own names, and as many that stand nowhere as it takes to fill the list. */
function namesFrom(symbols) {
  const own = symbols.map((name) => name.split(".").at(-1));
  const absent = Array.from({ length: NAMES }, (_, number) => `absentName${number}`);
  return [...new Set([...own, ...absent])].slice(0, NAMES);
}

function grep(cwd, tree, names) {
  const args = ["grep", "-z", "-n", "-F", "-w", "-f", "-", tree];
  const stdio = ["pipe", "pipe", "inherit"];
  const { status } = spawnSync("git", args, {
    cwd,
    stdio,
    input: names.join("\n"),
    maxBuffer: 2 ** 30,
  });
  if (status !== 0 && status !== 1) throw new Error(`git grep exited ${status}`);
}

function medianCost(costs) {
  const median = (unit) => {
    const sorted = costs.map((cost) => cost[unit]).sort((a, b) => a - b);
    const middle = sorted[Math.floor(sorted.length / 2)];
    return Number.isFinite(middle) ? Math.round(middle) : null;
  };
  return { wallMs: median("wallMs"), cpuMs: median("cpuMs") };
}

function print({ files, changedFiles, hits, grep, analysis, ratio, megabytes, met }) {
  console.log(`${changedFiles} changed files of ${files}, with ${hits} findings and leads`);
  console.table({
    [`git grep, ${NAMES} names`]: grep,
    "the map and the checks": analysis,
  });
  const inCpu = ratio.cpu ? ` (${ratio.cpu.toFixed(1)} in CPU time)` : "";
  console.log(`${ratio.wall.toFixed(1)} times as long as the search${inCpu}, and ${megabytes} MB`);
  console.log(
    `Target of ${TARGET.ratio} times and ${TARGET.megabytes} MB: ${met ? "met" : "missed"}`,
  );
}

function readArguments() {
  const options = { runs: { type: "string", default: "5" } };
  const { values, positionals } = parseArgs({ allowPositionals: true, options });
  if (!/^[1-9]\d*$/.test(values.runs)) throw new Error("--runs takes a positive number.");
  const [repository, range] = positionals;
  return { repository: repository && resolve(repository), range, runs: Number(values.runs) };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  try {
    print(await benchMap(readArguments()));
  } catch (error) {
    console.error(`${error.message.trim()}\n${USAGE}`);
    process.exitCode = 2;
  }
}
