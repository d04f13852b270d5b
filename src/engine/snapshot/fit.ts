import type { Analysis } from "../../analysis/analyse.js";
import { maskSecrets } from "../../analysis/secrets/mask.js";
import type { RepeatFinder } from "../../analysis/secrets/repeats.js";
import type { ChangedSource } from "../../core/change.js";
import type { FileSet } from "../../core/file-set.js";
import type { Snapshot } from "../../core/snapshot.js";
import { buildShards } from "../../review/plan/shards.js";

/** The reviewed files as patches show them. */
export async function maskSources(
  reviewed: ChangedSource[],
  known: RepeatFinder,
): Promise<ChangedSource[]> {
  const sources: ChangedSource[] = [];
  for (const source of reviewed) {
    const before = source.before && (await maskSecrets(source.before, known));
    const after = source.after && (await maskSecrets(source.after, known));
    sources.push({ ...source, before, after });
  }
  return sources;
}

/** Fits the files into shards. What cannot fit moves to `skipped`. */
export function fitFiles(
  masked: ChangedSource[],
  fileSet: FileSet,
  { map, outlines }: Analysis,
  budget: number,
): Pick<Snapshot, "shards" | "fileSet"> {
  // Masking keeps every line in its place, so the outlines of the plain text hold.
  const sources = masked.map((source) => ({ ...source, outline: outlines.get(source.path) ?? [] }));
  const { shards, skipped } = buildShards(sources, map, budget);
  const unfit = new Set(skipped.map(({ path }) => path));
  const kept = fileSet.reviewed.filter((path) => !unfit.has(path));
  return {
    shards,
    fileSet: { ...fileSet, reviewed: kept, skipped: [...fileSet.skipped, ...skipped] },
  };
}
