import { type Hunk, type PatchLine, patchLines } from "../../core/change.js";
import type { Place } from "../../core/finding.js";
import type { FileRole } from "../../core/map.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";

type Spot = Pick<Place, "file" | "line" | "side">;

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
export function shows(shard: Shard, spot: Spot): boolean {
  return hunksOf([shard], spot.file).some((hunk) =>
    patchLines(hunk).some((line) => isAt(line, spot)),
  );
}

/** The index of the shard that suits the places best: the first if none has their files. */
export function homeOf(shards: readonly Shard[], spots: readonly Spot[]): number {
  for (const spot of spots) {
    const showing = shards.findIndex((shard) => shows(shard, spot));
    const holding = shards.findIndex((shard) => shard.some(({ path }) => path === spot.file));
    if (holding >= 0) return showing >= 0 ? showing : holding;
  }
  return 0;
}

/** The parts of one file's patch within `reach` lines of the places, where something changed. */
export function hunksAround(
  shards: readonly Shard[],
  spots: readonly Spot[],
  reach: number,
): Hunk[] {
  return hunksOf(shards, spots[0]?.file).flatMap((hunk) => {
    const hits = patchLines(hunk).flatMap((line, index) =>
      spots.some((spot) => isAt(line, spot)) ? [index] : [],
    );
    if (hits.length === 0) return [];
    const part = sliceHunk(
      hunk,
      Math.max(0, Math.min(...hits) - reach),
      Math.max(...hits) + reach + 1,
    );
    return part.lines.every((line) => line.startsWith(" ")) ? [] : [part];
  });
}

export function sliceHunk(hunk: Hunk, from: number, to?: number): Hunk {
  const skipped = hunk.lines.slice(0, from);
  return {
    oldStart: hunk.oldStart + skipped.filter((line) => !line.startsWith("+")).length,
    newStart: hunk.newStart + skipped.filter((line) => !line.startsWith("-")).length,
    lines: hunk.lines.slice(from, to),
  };
}

function hunksOf(shards: readonly Shard[], file: string | undefined): Hunk[] {
  return shards
    .flatMap((shard) => shard.filter(({ path }) => path === file))
    .flatMap(({ hunks }) => hunks);
}

function isAt(line: PatchLine, spot: Spot): boolean {
  return (spot.side === "old" ? line.oldLine : line.newLine) === spot.line;
}
