import type { Report } from "../../core/report.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";
import type { Ask } from "../../core/task.js";
import { fence } from "../brief/fence.js";
import { claimLine } from "../brief/finder.js";
import { shardPrefix } from "../brief/prefix.js";
import { type Judged, placesOf } from "../candidate.js";
import { hasFollowUp } from "../plan/levels.js";
import { homeOf } from "../plan/shard-facts.js";

export interface Advice {
  given?: Report["advisor"];
  failure?: string;
}

/** Opens when the user's config names a second model. Its opinion binds nothing. */
export function askAdvisor(
  snapshot: Snapshot,
  ask: Ask,
  shards: Shard[],
  standing: Judged[],
): Advice | undefined {
  const { level, models } = snapshot.settings;
  const shard = shards[homeOf(shards, standing.flatMap(placesOf))];
  if (!hasFollowUp(level, "advisor") || !models.advisor || !shard) return {};

  const findings = standing.filter(({ origin }) => origin !== "earlier").map(claimLine);
  const settled = ask({
    role: "advisor",
    name: "advisor",
    prefix: shardPrefix(snapshot, shard),
    instructions: fence("the findings", findings.join("\n") || "None."),
    expected: {},
    browses: true,
  });
  if (!settled) return undefined;
  if (!settled.ok) return { failure: settled.reason };
  return { given: { model: models.advisor, opinion: settled.result.opinion } };
}
