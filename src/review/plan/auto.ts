// What `--level auto` chooses for a change: the level, and the passes that its risks call for.
import type { ChangeMap, FileRole } from "../../core/map.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";
import type { Angle, Level } from "../../core/vocabulary.js";
import { sumOf } from "../../support/lists.js";
import { narrow } from "./shard-facts.js";

/** Up to this many changed lines, one finder finds what several would: see docs/measurements.md. */
export const MAX_LINES_FOR_LOW = 1000;

/** The roles that make a file risky, each with the angle that it calls for. */
export const RISK_ANGLES = new Map<FileRole, Angle>([
  ["boundary", "security"],
  ["persistence", "state"],
]);

export function chooseLevel(asked: Level | "auto", map: ChangeMap): Level {
  if (asked !== "auto") return asked;
  return changedLinesOf(map) <= MAX_LINES_FOR_LOW ? "low" : "medium";
}

export function changedLinesOf(map: ChangeMap): number {
  return sumOf(map.files, ({ added, removed }) => added + removed);
}

/** The risky files of a shard, by the angle that reads them again. `medium` sends these anyway. */
export function riskyParts({ settings, map }: Snapshot, shard: Shard): [Angle, Shard][] {
  if (!settings.auto || settings.level !== "low") return [];
  const roles = new Map(map.files.map(({ path, role }) => [path, role]));
  return [...RISK_ANGLES].flatMap(([role, angle]): [Angle, Shard][] => {
    const part = narrow(shard, (path) => roles.get(path) === role);
    return part.length > 0 ? [[angle, part]] : [];
  });
}
