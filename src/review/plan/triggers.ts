import type { Shard, Snapshot } from "../../core/snapshot.js";
import type { Angle } from "../../core/vocabulary.js";
import { historyText } from "../brief/history.js";
import { hasLines, hasRole, pathsOf } from "./shard-facts.js";

interface Trigger {
  opens(snapshot: Snapshot, shard: Shard): boolean;
  /** Why the angle was not sent, for the report. */
  otherwise: string;
}

const ADDS_LINES: Trigger = {
  opens: (_, shard) => hasLines(shard, "+"),
  otherwise: "no line was added",
};

/** An angle that is not listed always has something to do. */
const TRIGGERS: Partial<Record<Angle, Trigger>> = {
  "removed-behaviour": {
    opens: (_, shard) => hasLines(shard, "-"),
    otherwise: "no line was removed",
  },
  spec: { opens: ({ spec }) => spec !== undefined, otherwise: "there is no spec" },
  state: {
    opens: (snapshot, shard) =>
      hasRole(snapshot, shard, "persistence") || extendsStates(snapshot, shard),
    otherwise: "no persistence file changed, and no set of states grew",
  },
  peers: {
    opens: ({ map }, shard) => holdsAny(shard, map.peers.items),
    otherwise: "no new file has a peer",
  },
  dependencies: {
    opens: ({ map }, shard) => holdsAny(shard, map.dependencies.items),
    otherwise: "no manifest changed a dependency",
  },
  history: {
    opens: (snapshot, shard) => historyText(snapshot, shard) !== "",
    otherwise: "these lines have no earlier fix, finding or note",
  },
  pitfalls: ADDS_LINES,
  wrappers: ADDS_LINES,
  reuse: ADDS_LINES,
  efficiency: ADDS_LINES,
};

/** Why an angle has nothing to do in a shard, or `undefined` if it has. */
export function whyIdle(snapshot: Snapshot, shard: Shard, angle: Angle): string | undefined {
  const trigger = TRIGGERS[angle];
  return !trigger || trigger.opens(snapshot, shard) ? undefined : trigger.otherwise;
}

function holdsAny(shard: Shard, facts: readonly { file: string }[]): boolean {
  const paths = new Set(pathsOf(shard));
  return facts.some(({ file }) => paths.has(file));
}

function extendsStates({ map }: Snapshot, shard: Shard): boolean {
  return map.predicates.items.some(
    ({ added, sites }) => added.length > 0 && holdsAny(shard, sites.items),
  );
}
