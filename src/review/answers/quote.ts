import type { QuotedPlace } from "../../core/answers.js";
import type { Side } from "../../core/change.js";
import type { Anchor } from "../../core/finding.js";
import { isNotebookPath } from "../../core/path-kinds.js";
import { splitLines } from "../../support/text.js";
import { anchorAt, type LineRange, type Source, squeeze, squeezedOf } from "../anchor.js";

/** Gives a cited file, by any name that a model may have used for it. */
export type SourceLookup = (file: string, side: Side) => Source | undefined;

/** A line number, a diff mark or both, as copied from a patch, an excerpt or a file viewer. */
const GUTTER = /^\s*(?:\d+\s*[:|>→\t]?\s?[+-]?|[+-])/;
const REMOVED_LINE = /^\s*\d*\s?-/;
/** A shorter quote is found almost anywhere, so it counts only on the cited line itself. */
const MIN_DISTINCTIVE_CHARS = 3;

/** Finds a quote in its file, on the side that was named if it is there and else on the other. */
export function locateQuote(
  place: QuotedPlace,
  lookup: SourceLookup,
): Anchor | { missing: string } {
  const sides: Side[] = place.side === "old" ? ["old", "new"] : ["new", "old"];
  const sources = sides.flatMap((side) => lookup(place.file, side) ?? []);
  if (sources.length === 0) {
    return { missing: `${place.file} is not a readable file of the repository` };
  }
  for (const reading of readingsOf(place)) {
    for (const source of sources) {
      const range = findQuote(source.lines, reading, place.line);
      if (range) return anchorAt(source, range);
    }
  }
  return { missing: `The quote is not in ${place.file}` };
}

/** The occurrence nearest the hint, whatever its white space and however many lines it spans. */
export function findQuote(
  lines: readonly string[],
  quote: string,
  hint: number,
): LineRange | undefined {
  const wanted = squeeze(quote);
  if (wanted === "") return undefined;
  let nearest: LineRange | undefined;
  for (const range of occurrences(lines, wanted)) {
    if (!nearest || distance(range, hint) <= distance(nearest, hint)) nearest = range;
  }
  const isTooVague =
    nearest && wanted.length < MIN_DISTINCTIVE_CHARS && distance(nearest, hint) > 0;
  return isTooVague ? undefined : nearest;
}

/** The quote as it is, then as it would be without what a model tends to copy along with code. */
function readingsOf({ file, quote }: QuotedPlace): Set<string> {
  const lines = splitLines(quote);
  const bare = (kept: string[]): string => kept.map((line) => line.replace(GUTTER, "")).join("\n");
  const added = lines.filter((line) => !REMOVED_LINE.test(line));
  const unfenced = quote.trim().replace(/^`+|(?<!`)`+$/g, "");
  const readings = [quote, bare(lines), bare(added), unfenced];
  return new Set(isNotebookPath(file) ? [...readings, ...readings.map(unescaped)] : readings);
}

/** An agent that opens a notebook itself sees the code as JSON strings, and may quote it so. */
function unescaped(quote: string): string {
  const body = quote.trim().replace(/^(?:"source":\s*\[?\s*)?"|(?<!\\)"\s*\]?,?$/g, "");
  try {
    return (JSON.parse(`["${body}"]`) as string[]).join("");
  } catch {
    return quote;
  }
}

/** At most one for each line, which is why the search goes on from the end of the line. */
function* occurrences(lines: readonly string[], wanted: string): Generator<LineRange> {
  const { squeezed, text } = squeezedOf(lines);
  const lengthOf = (line: number): number => squeezed[line - 1]?.length ?? 0;
  let start = 0;
  let startLineEnd = 0;
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, startLineEnd)) {
    while (startLineEnd <= at) startLineEnd += lengthOf(++start);
    let end = start;
    let reached = startLineEnd;
    while (reached < at + wanted.length) reached += lengthOf(++end);
    yield { start, end };
  }
}

function distance({ start, end }: LineRange, line: number): number {
  return Math.max(start - line, line - end, 0);
}
