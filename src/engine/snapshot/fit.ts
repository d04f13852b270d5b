import { maskSecrets } from "../../analysis/secrets/mask.js";
import { outlineOf } from "../../analysis/syntax/outline.js";
import type { ChangedSource } from "../../core/change.js";
import type { FileSet } from "../../core/file-set.js";
import { sumOf } from "../../core/lists.js";
import type { ChangeMap } from "../../core/map.js";
import type { Snapshot } from "../../core/snapshot.js";
import { buildShards, type OutlinedSource } from "../../review/plan/shards.js";

/** A larger change cannot fit one shard, so it gets narrow context and needs no outlines. */
const MOST_LINES_TO_OUTLINE = 3000;

/** The reviewed files as patches show them. */
export async function maskAndOutline(reviewed: ChangedSource[]): Promise<OutlinedSource[]> {
  const isSmall = sumOf(reviewed, ({ added, removed }) => added + removed) <= MOST_LINES_TO_OUTLINE;
  const sources: OutlinedSource[] = [];
  for (const source of reviewed) {
    const before = source.before && (await maskSecrets(source.before));
    const after = source.after && (await maskSecrets(source.after));
    const hasContext = isSmall && source.status !== "added";
    const outline = hasContext && after ? await outlineOf(source.path, after) : [];
    sources.push({ ...source, before, after, outline });
  }
  return sources;
}

/** Fits the files into shards. What cannot fit moves to `skipped`. */
export function fitFiles(
  sources: OutlinedSource[],
  fileSet: FileSet,
  map: ChangeMap,
  budget: number,
): Pick<Snapshot, "shards" | "fileSet"> {
  const { shards, skipped } = buildShards(sources, map, budget);
  const unfit = new Set(skipped.map(({ path }) => path));
  const kept = fileSet.reviewed.filter((path) => !unfit.has(path));
  return {
    shards,
    fileSet: { ...fileSet, reviewed: kept, skipped: [...fileSet.skipped, ...skipped] },
  };
}
