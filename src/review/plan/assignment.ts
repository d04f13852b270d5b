// A finder's assignment, and how rules and leads are distributed over shards.
import type { SelectedRule } from "../../core/rules.js";
import type { Shard } from "../../core/snapshot.js";
import type { Expected } from "../../core/task.js";
import type { Angle } from "../../core/vocabulary.js";
import type { Lead } from "../find/check-results.js";
import { bestShardFor, pathsOf } from "./shard-facts.js";

/** One finder's work on one shard. */
export interface Assignment {
  name: string;
  angles: readonly Angle[];
  /** What to look for, in prose. */
  job: string;
  shard: Shard;
  rules: SelectedRule[];
  leads: Lead[];
  cap: number;
  /** The candidates that the job names, for a pass that builds on others. */
  candidates?: Expected["candidates"];
}

export interface ShardWork {
  shard: Shard;
  rules: SelectedRule[];
  leads: Lead[];
}

/** A rule goes to each shard that has a file it governs. A lead goes to exactly one shard. */
export function distribute(
  shards: readonly Shard[],
  rules: readonly SelectedRule[],
  leads: readonly Lead[],
): ShardWork[] {
  const homes = leads.map(({ anchor, also }) => bestShardFor(shards, [anchor, ...also]));
  return shards.map((shard, index) => {
    const paths = new Set(pathsOf(shard));
    const governs = (rule: SelectedRule): boolean =>
      rule.files ? rule.files.some((file) => paths.has(file)) : paths.size > 0;
    return {
      shard,
      rules: rules.filter(governs),
      leads: leads.filter((_, lead) => homes[lead] === index),
    };
  });
}

/** The assignment for an extra pass, which has a job but no rules or leads. */
export function followUp(name: string, shard: Shard, job: string, cap: number): Assignment {
  return { name, angles: [], job, shard, rules: [], leads: [], cap };
}
