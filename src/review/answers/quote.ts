// Finds the code that a model quoted, tolerating white space and copied line numbers.
import type { QuotedPlace } from "../../core/answers.js";
import type { LineRange, Side } from "../../core/change.js";
import type { Anchor } from "../../core/finding.js";
import { isNotebookPath } from "../../core/path-kinds.js";
import { splitLines } from "../../support/text.js";
import { anchorAt, type Source, withoutWhitespace, squeezedOf } from "../anchor.js";

/** Looks up a cited file by any name that a model may have used for it. */
export type SourceLookup = (file: string, side: Side) => Source | undefined;

/** A line number, a diff mark or both, as copied from a patch, an excerpt or a file viewer. */
const GUTTER = /^\s*(?:\d+\s*[:|>→\t]?\s?[+-]?|[+-])/;
const REMOVED_LINE = /^\s*\d*\s?-/;
/** A quote shorter than this matches almost anywhere, so it is accepted only on the cited line. */
const MIN_DISTINCTIVE_CHARS = 3;

/** Finds a quote in its file. The side that the model named is tried first, then the other. */
export function locateQuote(
  place: QuotedPlace,
  lookup: SourceLookup,
): Anchor | { missing: string } {
  const sides: Side[] = place.side === "old" ? ["old", "new"] : ["new", "old"];
  const sources = sides.flatMap((side) => lookup(place.file, side) ?? []);
  if (sources.length === 0) {
    return { missing: `${place.file} is not a readable file of the repository` };
  }
  for (const variant of quoteVariants(place)) {
    for (const source of sources) {
      const range = findQuote(source.lines, variant, place.line);
      if (range) return anchorAt(source, range);
    }
  }
  return { missing: `The quote is not in ${place.file}` };
}

/** Finds the occurrence nearest the line `hint`, ignoring white space and line breaks. */
export function findQuote(
  lines: readonly string[],
  quote: string,
  hint: number,
): LineRange | undefined {
  const wanted = withoutWhitespace(quote);
  if (wanted === "") return undefined;
  let nearest: LineRange | undefined;
  for (const range of occurrences(lines, wanted)) {
    if (!nearest || distance(range, hint) <= distance(nearest, hint)) nearest = range;
  }
  const isTooVague =
    nearest && wanted.length < MIN_DISTINCTIVE_CHARS && distance(nearest, hint) > 0;
  return isTooVague ? undefined : nearest;
}

/**
 * The forms of a quote to try: as given, then without the gutters and backticks that models copy.
 */
function quoteVariants({ file, quote }: QuotedPlace): Set<string> {
  const lines = splitLines(quote);
  const bare = (kept: string[]): string => kept.map((line) => line.replace(GUTTER, "")).join("\n");
  const added = lines.filter((line) => !REMOVED_LINE.test(line));
  const unfenced = quote.trim().replace(/^`+|(?<!`)`+$/g, "");
  const variants = [quote, bare(lines), bare(added), unfenced];
  return new Set(isNotebookPath(file) ? [...variants, ...variants.map(unescaped)] : variants);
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

/** Yields at most one occurrence for each line, since the search resumes at the end of the line. */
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
