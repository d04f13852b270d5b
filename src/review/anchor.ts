// Builds an anchor: a place in a file, with the hashes that recognise it in another tree.
import {
  type Change,
  enclosingSpan,
  type LineRange,
  type Side,
  type Span,
} from "../core/change.js";
import type { Anchor, Excerpt, Place } from "../core/finding.js";
import { hash } from "../support/hash.js";
import { truncate } from "../support/text.js";

/** The old or new version of a file, with secrets masked, under its name in the head. */
export interface Source {
  file: string;
  side: Side;
  lines: string[];
  outline: readonly Span[];
  /** In a notebook, the line of the file that holds each of `lines`, where the two differ. */
  fileLines?: readonly number[];
}

const EXCERPT_CONTEXT_LINES = 12;
const FRAME_CONTEXT_LINES = 2;
const MAX_QUOTED_LINES = 30;
const MAX_LINE_CHARS = 500;

export function anchorAt(source: Source, { start, end: lastQuoted }: LineRange): Anchor {
  const { file, side, lines, outline, fileLines } = source;
  const end = Math.min(lastQuoted, start + MAX_QUOTED_LINES - 1);
  const span = enclosingSpan(outline, start);
  // A class is too large to hash as a line's surroundings, since any edit to it would end a
  // dismissal.
  const surroundings = span && span.kind !== "type" ? span : { start, end };
  const from = Math.max(1, start - EXCERPT_CONTEXT_LINES);
  const shown = (first: number, last: number): string[] =>
    lines.slice(first - 1, last).map((line) => truncate(line, MAX_LINE_CHARS));
  return {
    file,
    line: start,
    endLine: end,
    inFile: fileLines && { line: fileLines[start - 1] ?? 1, endLine: fileLines[end - 1] ?? 1 },
    quote: shown(start, end).join("\n"),
    side: side === "old" ? side : undefined,
    symbol: span?.name,
    fingerprint: fingerprintOf(source, start, span),
    codeHash: hash(
      withoutWhitespace(lines.slice(surroundings.start - 1, surroundings.end).join("")),
    ),
    excerpt: { start: from, lines: shown(from, end + EXCERPT_CONTEXT_LINES) },
  };
}

export function placeOf({
  file,
  line,
  quote,
  side,
  inFile,
}: Place & Pick<Anchor, "inFile">): Place {
  return { file, line: inFile?.line ?? line, quote, side };
}

/** The quoted lines and the few lines around them that a report shows. */
export function frameOf({ excerpt, line, endLine, quote, inFile }: Anchor): Excerpt {
  if (inFile) {
    const isLineForLine = inFile.endLine - inFile.line === endLine - line;
    const lines = isLineForLine ? quote.split("\n") : [quote.replaceAll("\n", "\\n")];
    return { start: inFile.line, lines };
  }
  const start = Math.max(excerpt.start, line - FRAME_CONTEXT_LINES);
  const end = endLine + FRAME_CONTEXT_LINES + 1;
  return { start, lines: excerpt.lines.slice(start - excerpt.start, end - excerpt.start) };
}

/** Removes all white space, so that quotes and places compare equal however they are formatted. */
export function withoutWhitespace(code: string): string {
  return code.replace(/\s+/g, "");
}

const squeezedFiles = new WeakMap<readonly string[], { squeezed: string[]; text: string }>();

/**
 * A file's lines without white space. The result is cached, since many findings can cite one file.
 */
export function squeezedOf(lines: readonly string[]): { squeezed: string[]; text: string } {
  const known = squeezedFiles.get(lines);
  if (known) return known;
  const squeezed = lines.map(withoutWhitespace);
  const made = { squeezed, text: squeezed.join("") };
  squeezedFiles.set(lines, made);
  return made;
}

function fingerprintOf(
  { file, lines, outline }: Source,
  line: number,
  span: Span | undefined,
): string {
  const { squeezed } = squeezedOf(lines);
  const text = squeezed[line - 1] ?? "";
  let occurrence = 0;
  for (let earlier = span?.start ?? 1; earlier < line; earlier++) {
    const isRepeat = squeezed[earlier - 1] === text && enclosingSpan(outline, earlier) === span;
    if (isRepeat) occurrence++;
  }
  return hashPlace(file, span?.name, text, occurrence);
}

/**
 * The fingerprint that a place would have in another file. It is `undefined` for a line that
 * repeats an earlier one, because the anchor does not record which occurrence it is.
 */
export function fingerprintIn(file: string, anchor: Anchor): string | undefined {
  const text = withoutWhitespace(anchor.quote.split("\n")[0] ?? "");
  const isFirst = hashPlace(anchor.file, anchor.symbol, text, 0) === anchor.fingerprint;
  return isFirst ? hashPlace(file, anchor.symbol, text, 0) : undefined;
}

function hashPlace(
  file: string,
  symbol: string | undefined,
  text: string,
  occurrence: number,
): string {
  return hash(file, symbol ?? "", text, occurrence).slice(0, 16);
}

/** The old and new path of each renamed file. */
export function renamesOf({ files }: Change): [string, string][] {
  return files.flatMap(({ oldPath, path }): [string, string][] =>
    oldPath ? [[oldPath, path]] : [],
  );
}
