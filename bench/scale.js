// Whether time grows in step with the change, with no model and with one that answers at once.

import { inquestScript } from "./support/answers.js";
import { withChange } from "./support/change.js";
import { atMost, medians } from "./support/figures.js";
import { review } from "./support/inquest.js";
import { withModelServer } from "./support/model-server.js";
import { withClearedEnvironment } from "./support/scratch.js";

const [SMALL, LARGE] = [200, 2000];
const MODES = { "no model": checksOnly, "with a model": withModel };
/** The default budget would stop the larger review part of the way. */
const FLAGS = ["--level", "medium", "--budget-tokens", "100000000"];

const rowName = (files, mode) => `${files} files, ${mode}`;

export async function benchScale({ runs = 1 }) {
  const rows = await withChange({ files: SMALL }, (small) =>
    withChange({ files: LARGE }, (large) => {
      const trials = Object.entries(MODES).flatMap(([mode, trial]) => [
        [rowName(SMALL, mode), () => trial(small)],
        [rowName(LARGE, mode), () => trial(large)],
      ]);
      return medians(runs, Object.fromEntries(trials));
    }),
  );
  console.table(rows);
  return Object.keys(MODES).flatMap((mode) => {
    const [small, large] = [SMALL, LARGE].map((files) => rows[rowName(files, mode)]);
    return [
      atMost(`time of ${LARGE} files over ${SMALL}, ${mode}`, large.wallMs / small.wallMs, 12),
      atMost(`MB for ${rowName(LARGE, mode)}`, large.megabytes, 1000),
    ];
  });
}

async function checksOnly(change) {
  return (await withClearedEnvironment((env) => review(change, env))).cost;
}

function withModel(change) {
  return withModelServer({ script: inquestScript() }, async (server) => {
    const { cost } = await withClearedEnvironment((env) => review(change, env, server, FLAGS));
    return { ...cost, requests: server.prompts.length };
  });
}
