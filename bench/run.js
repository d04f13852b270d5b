// Runs the benchmarks that are named, or all of them, and prints each figure beside its target.

import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { benchFirstRequest } from "./first-request.js";
import { benchLimits } from "./limits.js";
import { benchMap } from "./map.js";
import { benchPeer } from "./peer.js";
import { benchRereview } from "./rereview.js";
import { benchSandbox } from "./sandbox.js";
import { benchScale } from "./scale.js";
import { benchStartUp } from "./start-up.js";
import { figure, printFigures } from "./support/figures.js";

const BENCHMARKS = new Map([
  ["peer", benchPeer],
  ["rereview", benchRereview],
  ["first-request", benchFirstRequest],
  ["start-up", benchStartUp],
  ["scale", benchScale],
  ["map", mapFigures],
  ["sandbox", benchSandbox],
  ["limits", benchLimits],
]);

const USAGE = `Usage: npm run bench -- [${[...BENCHMARKS.keys()].join(" | ")}]... [options]
  --repository <dir>  for peer, rereview, first-request and map. It is only read.
                      By default one is generated.
  --range <A...B>     the change in that repository; its last commit by default
  --peer <command>    open-code-review's \`ocr\`; without it, Inquest is measured alone
  --against <dir>     for first-request: another built checkout of Inquest to compare with
  --runs <count>      how many runs a time is the median of
Exits with 1 if a target is missed.`;

async function mapFigures(options) {
  const { files, changedFiles, grep, analysis, ratio, megabytes, met } = await benchMap(options);
  console.log(`${changedFiles} changed files of ${files}`);
  console.table({ "one git grep": grep, "the map and the checks": analysis });
  const value = `${ratio.wall.toFixed(1)} times, ${megabytes} MB`;
  return [figure("the map over one search", value, "4 times, 500 MB", met)];
}

function readArguments() {
  const text = { type: "string" };
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      repository: text,
      range: text,
      peer: text,
      against: text,
      runs: text,
      help: { type: "boolean" },
    },
  });
  const { repository, range, peer, against, runs, help } = values;
  const unknown = positionals.find((name) => !BENCHMARKS.has(name));
  if (unknown) throw new Error(`There is no benchmark named ${unknown}.`);
  if (runs && !/^[1-9]\d*$/.test(runs)) throw new Error("--runs takes a positive number.");
  if (range && !repository) throw new Error("--range needs --repository.");

  // npm runs scripts in the package's folder, and says here where the user was.
  const fromUser = (path) => resolve(process.env.INIT_CWD ?? ".", path);
  const options = {
    repository: repository && fromUser(repository),
    range,
    peer: /[\\/]/.test(peer ?? "") ? fromUser(peer) : peer,
    against: against && fromUser(against),
    runs: runs ? Number(runs) : undefined,
  };
  return { names: positionals.length > 0 ? positionals : [...BENCHMARKS.keys()], options, help };
}

async function main({ names, options, help }) {
  if (help) return console.log(USAGE);
  for (const name of names) {
    console.log(`\n# ${name}`);
    const figures = await BENCHMARKS.get(name)(options);
    printFigures(figures);
    if (figures.some(({ met }) => !met)) process.exitCode = 1;
  }
}

try {
  await main(readArguments());
} catch (error) {
  console.error(`${error.message.trim()}\n\n${USAGE}`);
  process.exitCode = 2;
}
