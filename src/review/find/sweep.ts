import type { Shard, Snapshot } from "../../core/snapshot.js";
import type { Ask } from "../../core/task.js";
import { paragraphs } from "../../core/text.js";
import { fence } from "../brief/fence.js";
import { claimLine } from "../brief/finder.js";
import { prompt } from "../brief/prompt.js";
import { type Judged, placesOf } from "../candidate.js";
import { followUp } from "../plan/assignment.js";
import { hasFollowUp } from "../plan/levels.js";
import { pathsOf } from "../plan/shard-facts.js";
import { type Pass, runFinders } from "./pass.js";

const SWEEP_CAP = 8;

/** A fresh finder for each shard, which holds the verified list and looks for what is not on it. */
export function sweep(
  snapshot: Snapshot,
  ask: Ask,
  shards: Shard[],
  standing: Judged[],
): Pass[] | undefined {
  if (!hasFollowUp(snapshot.settings.level, "sweep")) return [];
  const assignments = shards.map((shard) => {
    const paths = new Set(pathsOf(shard));
    const known = standing.filter((judged) => placesOf(judged).some(({ file }) => paths.has(file)));
    const list = fence("known faults", known.map(claimLine).join("\n") || "None so far.");
    return followUp("sweep", shard, paragraphs(prompt(snapshot, "passes/sweep"), list), SWEEP_CAP);
  });
  return runFinders(snapshot, ask, assignments);
}
