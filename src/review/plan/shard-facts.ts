// Queries on shards: which files and lines they hold.
import { type Hunk, type PatchLine, patchLines } from "../../core/change.js";
import type { Place } from "../../core/finding.js";
import type { FileRole } from "../../core/map.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";

type LineRef = Pick<Place, "file" | "line" | "side">;

export function pathsOf(shard: Shard): string[] {
  return shard.map(({ path }) => path);
}

export function hasRole({ map }: Snapshot, shard: Shard, role: FileRole): boolean {
  const paths = new Set(pathsOf(shard));
  return map.files.some((file) => file.role === role && paths.has(file.path));
}

export function hasLines(shard: Shard, mark: "+" | "-"): boolean {
  return shard.some(({ hunks }) =>
    hunks.some(({ lines }) => lines.some((line) => line.startsWith(mark))),
  );
}

/** The shard's patches of the wanted files. */
export function narrow(shard: Shard, isWanted: (path: string) => boolean): Shard {
  return shard.filter(({ path }) => isWanted(path));
}

/** Whether the shard's patch shows a line, changed or not. */
export function shows(shard: Shard, place: LineRef): boolean {
  return hunksInShards([shard], place.file).some((hunk) =>
    patchLines(hunk).some((line) => isAt(line, place)),
  );
}

/**
 * The index of the shard that shows one of the places, or else holds its file. Earlier places take
 * priority, and the first shard is the fallback.
 */
export function bestShardFor(shards: readonly Shard[], places: readonly LineRef[]): number {
  for (const place of places) {
    const showing = shards.findIndex((shard) => shows(shard, place));
    const holding = shards.findIndex((shard) => shard.some(({ path }) => path === place.file));
    if (holding >= 0) return showing >= 0 ? showing : holding;
  }
  return 0;
}

export function sliceHunk(hunk: Hunk, from: number, to?: number): Hunk {
  const skipped = hunk.lines.slice(0, from);
  return {
    oldStart: hunk.oldStart + skipped.filter((line) => !line.startsWith("+")).length,
    newStart: hunk.newStart + skipped.filter((line) => !line.startsWith("-")).length,
    lines: hunk.lines.slice(from, to),
  };
}

export function hunksInShards(shards: readonly Shard[], file: string): Hunk[] {
  return shards
    .flatMap((shard) => shard.filter(({ path }) => path === file))
    .flatMap(({ hunks }) => hunks);
}

export function isAt(line: PatchLine, place: LineRef): boolean {
  return (place.side === "old" ? line.oldLine : line.newLine) === place.line;
}
