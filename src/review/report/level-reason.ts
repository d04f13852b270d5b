// Says why `auto` chose a review's level, what it added, and which passes it left out.
import type { Snapshot } from "../../core/snapshot.js";
import { unique } from "../../support/lists.js";
import { count, listSome, withCommas } from "../../support/text.js";
import type { Pass } from "../find/pass.js";
import { changedLinesOf, MAX_LINES_FOR_LOW, RISK_ANGLES } from "../plan/auto.js";
import { LEVEL_PLANS, PREDICATE_TRACE } from "../plan/levels.js";
import { pathsOf } from "../plan/shard-facts.js";

export function levelReason({ settings, map }: Snapshot, passes: Pass[]): string | undefined {
  const { auto, level } = settings;
  if (!auto || !settings.model) return undefined;
  const size = count(changedLinesOf(map), "changed line");
  const limit = `${level === "low" ? "up to" : "over"} ${withCommas(MAX_LINES_FOR_LOW)}`;
  const choice = `auto chose ${level} for ${size} (${limit})`;
  if (passes.length === 0) return choice;

  const added = (level === "low" ? [...RISK_ANGLES] : []).flatMap(([role, angle]) => {
    const paths = passes.flatMap(({ name, shard }) => (name === angle ? pathsOf(shard) : []));
    return paths.length > 0 ? [`${angle} for ${role} code in ${listSome(unique(paths))}`] : [];
  });
  const sent = new Set(passes.flatMap(({ name, angles }) => [name, ...angles]));
  if (sent.has(PREDICATE_TRACE)) added.push(`${PREDICATE_TRACE} for a new state`);

  const offered = new Set(passesOf(level));
  const leftOut = passesOf("high").filter((name) => !offered.has(name) && !sent.has(name));
  return [
    choice,
    ...added.map((what) => `added ${what}`),
    `left out ${leftOut.join(", ")} (see --level high)`,
  ].join("; ");
}

function passesOf(level: keyof typeof LEVEL_PLANS): string[] {
  const { finders, followUps } = LEVEL_PLANS[level];
  return [...finders.flatMap(({ angles }) => angles), ...followUps];
}
