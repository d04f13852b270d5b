// Decides which matches of a project check the change is responsible for.
import type { ChangedFile, Edit } from "../../core/change.js";
import { sumOf } from "../../support/lists.js";
import { type Match, type MatchLocation, type Tally } from "./tally.js";

/** Scans the base again, for these sources and at least these paths. */
type BaseScan = (sources: ReadonlySet<string>, paths: string[]) => Promise<Tally[]>;

/**
 * Sets `own` on the head's matches. A change can cause a match on a line that it does not touch,
 * for example by removing the last use of an import. So a match elsewhere in a changed file is
 * looked up in a scan of the base.
 */
export async function blame(
  head: readonly Tally[],
  reviewed: readonly ChangedFile[],
  scanBase: BaseScan,
): Promise<Tally[]> {
  const files = new Map(reviewed.map((file) => [file.path, file]));
  const isTouched = (place: MatchLocation): boolean =>
    files.get(place.file)?.edits.some((edit) => overlaps(edit, place)) ?? false;
  const undecided = head.flatMap(({ id, source, matches }) =>
    matches.flatMap((match) => {
      const file = match.place && files.get(match.place.file);
      if (!match.place || !file || match.weight === "info" || isTouched(match.place)) return [];
      return [{ id, source, match, before: placeBefore(match.place, file) }];
    }),
  );

  const sources = new Set(undecided.map(({ source }) => source));
  const paths = new Set(undecided.map(({ before }) => before.file));
  const base = undecided.length > 0 ? await scanBase(sources, [...paths]) : [];
  const known = new Set(
    base.flatMap(({ id, matches }) => matches.map(({ place }) => place && keyOf(id, place))),
  );
  // If a check fails on the base, there is no way to tell which of its matches are new.
  const broken = new Set(base.filter(({ unknown }) => unknown).map(({ source }) => source));
  const uncompared = new Set(
    undecided.filter(({ source }) => broken.has(source)).map(({ match }) => match),
  );
  const caused = new Set(
    undecided
      .filter(({ id, source, before }) => !broken.has(source) && !known.has(keyOf(id, before)))
      .map(({ match }) => match),
  );

  // A match without a location cannot be shown to be old, so it counts as the change's.
  const isOwn = (match: Match): boolean =>
    !match.place || isTouched(match.place) || caused.has(match);
  return head.map((tally) => ({
    ...tally,
    matches: tally.matches.map((match) => ({
      ...match,
      own: isOwn(match),
      uncompared: uncompared.has(match),
    })),
  }));
}

function overlaps({ newStart, newLines }: Edit, { line, endLine }: MatchLocation): boolean {
  return newStart <= endLine && newStart + newLines > line;
}

/** Maps an unedited line of the head to its position in the base. */
function placeBefore(
  { line }: MatchLocation,
  { path, oldPath, edits }: ChangedFile,
): Omit<MatchLocation, "endLine"> {
  const above = edits.filter(({ newStart }) => newStart <= line);
  const shift = sumOf(above, ({ oldLines, newLines }) => oldLines - newLines);
  return { file: oldPath ?? path, line: line + shift };
}

function keyOf(id: string, { file, line }: Omit<MatchLocation, "endLine">): string {
  return `${id}\0${file}\0${line}`;
}
