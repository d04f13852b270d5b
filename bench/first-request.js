// How long a review works before a model hears from it, and how long it takes with no model.

import { inquestScript } from "./support/answers.js";
import { withChange } from "./support/change.js";
import { atMost, medians } from "./support/figures.js";
import { review } from "./support/inquest.js";
import { withModelServer } from "./support/model-server.js";
import { withClearedEnvironment } from "./support/scratch.js";

export async function benchFirstRequest({ repository, range, against, runs = 5 }) {
  const rows = await withChange({ repository, range }, (change) =>
    medians(runs, {
      "this build": () => trial(change),
      ...(against && { "the other build": () => trial({ ...change, build: against }) }),
    }),
  );
  console.table(rows);
  const { "this build": ours, "the other build": theirs } = rows;
  if (!theirs) return [];
  const share = ours.firstRequestMs / theirs.firstRequestMs;
  return [atMost("time to the first request over the other build's", share, 0.5)];
}

async function trial(change) {
  const firstRequestMs = await timeFirstRequest(change);
  const { cost } = await withClearedEnvironment((env) => review(change, env));
  return { firstRequestMs, noModelMs: cost.wallMs, noModelCpuMs: cost.cpuMs };
}

async function timeFirstRequest(change) {
  const answer = inquestScript();
  let arrived;
  const script = (...request) => {
    arrived ??= performance.now();
    return answer(...request);
  };
  return withModelServer({ script }, (server) =>
    withClearedEnvironment(async (env) => {
      const started = performance.now();
      await review(change, env, server, ["--level", "medium"]);
      if (arrived === undefined) throw new Error("The change has nothing for a model to read.");
      return arrived - started;
    }),
  );
}
