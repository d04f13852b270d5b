import { idsOf } from "../../core/lists.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";
import type { Ask, FinderResult } from "../../core/task.js";
import { finderInstructions } from "../brief/finder.js";
import { shardPrefix } from "../brief/prefix.js";
import { whenAll } from "../desk.js";
import { type Assignment, shareOut } from "../plan/assignment.js";
import { LEVEL_PLANS } from "../plan/levels.js";
import { pathsOf } from "../plan/shard-facts.js";
import { halve } from "../plan/shards.js";

/** An assignment that has ended. A failed one may still have findings that are well formed. */
export interface Pass extends Assignment {
  result?: FinderResult;
  failure?: string;
}

/** Runs first-pass finders and follow-up passes alike. One that is too large is halved. */
export function runFinders(
  snapshot: Snapshot,
  ask: Ask,
  assignments: readonly Assignment[],
): Pass[] | undefined {
  const prefixes = new Map<Shard, string>();

  function run(assignment: Assignment): Pass[] | undefined {
    const { name, angles, shard, rules, leads, candidates = [] } = assignment;
    const prefix = prefixes.get(shard) ?? shardPrefix(snapshot, shard);
    prefixes.set(shard, prefix);
    const settled = ask({
      role: "finder",
      name,
      angles,
      prefix,
      instructions: finderInstructions(snapshot, assignment),
      expected: { files: pathsOf(shard), rules: idsOf(rules), leads: idsOf(leads), candidates },
      browses: LEVEL_PLANS[snapshot.settings.level].browses,
    });
    if (!settled) return undefined;
    if (settled.ok) return [{ ...assignment, result: settled.result }];

    const halves = settled.tooLarge ? halve(shard) : undefined;
    if (!halves) return [{ ...assignment, result: settled.salvage, failure: settled.reason }];
    const shares = shareOut(halves, rules, leads);
    return whenAll(shares.map((duties) => run({ ...assignment, ...duties })));
  }

  return whenAll(assignments.map(run));
}
