// Which matches a change answers for: those on its lines, and those that it causes near them.
import type { ChangedFile, Edit } from "../../../core/change.js";
import { sumOf } from "../../../core/lists.js";
import type { Match, Place, Tally } from "./tally.js";

/** Scans the base again, for these sources and at least these paths. */
export type BaseScan = (sources: ReadonlySet<string>, paths: string[]) => Promise<Tally[]>;

/**
 * Sets `own` on the head's matches. A change can cause one on a line that it leaves alone, as by
 * removing the last use of an import, so the base is asked about the other lines of changed files.
 */
export async function blame(
  head: readonly Tally[],
  reviewed: readonly ChangedFile[],
  scanBase: BaseScan,
): Promise<Tally[]> {
  const files = new Map(reviewed.map((file) => [file.path, file]));
  const isTouched = (place: Place): boolean =>
    files.get(place.file)?.edits.some((edit) => overlaps(edit, place)) ?? false;
  const inDoubt = head.flatMap(({ id, source, matches }) =>
    matches.flatMap((match) => {
      const file = match.place && files.get(match.place.file);
      if (!match.place || !file || match.weight === "info" || isTouched(match.place)) return [];
      return [{ id, source, match, before: placeBefore(match.place, file) }];
    }),
  );

  const sources = new Set(inDoubt.map(({ source }) => source));
  const paths = new Set(inDoubt.map(({ before }) => before.file));
  const base = inDoubt.length > 0 ? await scanBase(sources, [...paths]) : [];
  const known = new Set(
    base.flatMap(({ id, matches }) => matches.map(({ place }) => place && keyOf(id, place))),
  );
  // A check that does not work on the base says nothing of what is old.
  const broken = new Set(base.filter(({ unknown }) => unknown).map(({ source }) => source));
  const caused = new Set(
    inDoubt
      .filter(({ id, source, before }) => !broken.has(source) && !known.has(keyOf(id, before)))
      .map(({ match }) => match),
  );

  // A match with no place cannot be shown to be old.
  const isOwn = (match: Match): boolean =>
    !match.place || isTouched(match.place) || caused.has(match);
  return head.map((tally) => ({
    ...tally,
    matches: tally.matches.map((match) => ({ ...match, own: isOwn(match) })),
  }));
}

function overlaps({ newStart, newLines }: Edit, { line, endLine }: Place): boolean {
  return newStart <= endLine && newStart + newLines > line;
}

/** Where a line that no edit touches stood in the base. */
function placeBefore(
  { line }: Place,
  { path, oldPath, edits }: ChangedFile,
): Omit<Place, "endLine"> {
  const above = edits.filter(({ newStart }) => newStart <= line);
  const shift = sumOf(above, ({ oldLines, newLines }) => oldLines - newLines);
  return { file: oldPath ?? path, line: line + shift };
}

function keyOf(id: string, { file, line }: Omit<Place, "endLine">): string {
  return `${id}\0${file}\0${line}`;
}
