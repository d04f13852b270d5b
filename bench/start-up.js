// The commands that people and agents wait for, on a change so small that starting is all they do.

import { readFileSync } from "node:fs";
import { inquestScript } from "./support/answers.js";
import { withChange } from "./support/change.js";
import { atMost, medians, rounded } from "./support/figures.js";
import { inquest } from "./support/inquest.js";
import { runProgram } from "./support/program.js";
import { withClearedEnvironment } from "./support/scratch.js";

const NODE_ALONE = "node -e 0";

export async function benchStartUp({ runs = 9 }) {
  const rows = await withChange({ files: 2 }, ({ cwd }) =>
    withClearedEnvironment((env) => medians(runs, trialsOf({ cwd, env }))),
  );
  for (const row of Object.values(rows)) {
    row.timesNode = rounded(row.wallMs / rows[NODE_ALONE].wallMs);
  }
  console.table(rows);
  return [atMost(`--version over ${NODE_ALONE}`, rows["--version"].timesNode, 2.5)];
}

/** In each round, the host's commands take one review from its start to its report. */
function trialsOf(where) {
  const costOf = async (args, input) => (await inquest(args, { ...where, input })).cost;
  let task;
  return {
    [NODE_ALONE]: async () => (await runProgram(process.execPath, ["-e", "0"], where)).cost,
    "--version": () => costOf(["--version"]),
    "--help": () => costOf(["--help"]),
    "review, no model": () => costOf([]),
    show: () => costOf(["show"]),
    "host start": async () => {
      const { stdout, cost } = await inquest(["host", "start", "--full", "--level", "low"], where);
      [task] = JSON.parse(stdout).tasks;
      return cost;
    },
    "host submit": () => {
      const { input } = inquestScript()(readFileSync(task.brief, "utf8"));
      return costOf(["host", "submit", task.id], JSON.stringify(input));
    },
    "host next": () => costOf(["host", "next"]),
  };
}
