// Inquest beside open-code-review: one change, and one model that takes 3 s over every answer.

import { inquestScript } from "./support/answers.js";
import { withChange } from "./support/change.js";
import { atLeast, atMost, medians, rounded } from "./support/figures.js";
import { review } from "./support/inquest.js";
import { withModelServer } from "./support/model-server.js";
import { peerScript, reviewWithPeer } from "./support/open-code-review.js";
import { withClearedEnvironment } from "./support/scratch.js";
import { countTokens } from "./support/tokens.js";

const ANSWER_MS = 3000;
const LEVELS = ["medium", "low"];
/** Five at either level, each in a file of its own. */
const FINDINGS = { "all-angles": 5, "line-scan": 3, "cross-file": 1, security: 1 };

export async function benchPeer({ repository, range, peer, runs = 1 }) {
  const rows = await withChange({ repository, range }, (change) =>
    medians(runs, trialsOf(change, peer)),
  );
  console.table(rows);
  const { "open-code-review": theirs, medium } = rows;
  const shared = atLeast("share of prompt tokens in a shared prefix, medium", medium.shared, 0.7);
  if (!theirs) return [shared];

  console.log("As a multiple of the peer's:");
  const ratios = Object.fromEntries(LEVELS.map((level) => [level, ratio(rows[level], theirs)]));
  console.table(ratios);
  return [
    atMost("wall time over the peer's, medium", ratios.medium.wallMs, 0.65),
    atMost("fresh prompt tokens over the peer's, medium", ratios.medium.fresh, 0.7),
    shared,
  ];
}

function trialsOf(change, peer) {
  const ours = (level, findings) => () =>
    trial(inquestScript({ findings }), (env, server) =>
      review(change, env, server, ["--level", level]),
    );
  const theirs = () =>
    trial(peerScript, (env, server) => reviewWithPeer(peer, change, env, server));
  return Object.fromEntries([
    ...(peer ? [["open-code-review", theirs]] : []),
    ...LEVELS.map((level) => [level, ours(level)]),
    ...LEVELS.map((level) => [`${level}, with findings`, ours(level, FINDINGS)]),
  ]);
}

function trial(script, run) {
  return withModelServer({ script, delayMs: ANSWER_MS }, async (server) => {
    const { cost, report } = await withClearedEnvironment((env) => run(env, server));
    const { wallMs, cpuMs } = cost;
    const findings = report?.findings.length ?? 0;
    return { wallMs, cpuMs, ...countTokens(server.prompts), findings };
  });
}

function ratio(ours, theirs) {
  const fields = ["wallMs", "tokens", "fresh"];
  return Object.fromEntries(fields.map((field) => [field, rounded(ours[field] / theirs[field])]));
}
