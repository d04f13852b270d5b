import { groupBy } from "../../core/lists.js";
import type { PredicateFact } from "../../core/map.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";
import type { Ask } from "../../core/task.js";
import { paragraphs } from "../../core/text.js";
import { fence } from "../brief/fence.js";
import { predicateText } from "../brief/map.js";
import { prompt } from "../brief/prompt.js";
import { followUp } from "../plan/assignment.js";
import { hasFollowUp, LEVEL_PLANS } from "../plan/levels.js";
import { homeOf } from "../plan/shard-facts.js";
import { PREDICATE_TRACE } from "../sources.js";
import { type Pass, runFinders } from "./pass.js";

/** Opens for each type that two or more sites test. It needs only the map, so it waits for nobody. */
export function tracePredicates(snapshot: Snapshot, ask: Ask, shards: Shard[]): Pass[] | undefined {
  const { level } = snapshot.settings;
  if (!hasFollowUp(level, PREDICATE_TRACE)) return [];
  const shared = snapshot.map.predicates.items.filter((fact) => countPredicates(fact) >= 2);
  const byShard = groupBy(shared, ({ sites }) => homeOf(shards, sites.items));
  const assignments = shards.flatMap((shard, index) => {
    const facts = byShard.get(index);
    if (!facts) return [];
    const types = fence("predicates", facts.map(predicateText).join("\n"));
    const job = paragraphs(prompt(snapshot, "passes/predicate-trace"), types);
    return [followUp(PREDICATE_TRACE, shard, job, LEVEL_PLANS[level].cap)];
  });
  return runFinders(snapshot, ask, assignments);
}

/** Comparisons on one line are parts of one predicate. */
function countPredicates({ sites }: PredicateFact): number {
  return new Set(sites.items.map(({ file, line }) => `${file}:${line}`)).size;
}
