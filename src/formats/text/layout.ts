// Wraps, indents and colours text to fit the width of a terminal.
import picocolors from "picocolors";
import stringWidth from "string-width";
import type { Severity } from "../../core/vocabulary.js";
import { disarmCommands, reveal, revealOnOneLine } from "../escape.js";

type Paint = (text: string) => string;

/** The terminal that a report is laid out for. */
export interface Page {
  width: number;
  ink: ReturnType<typeof picocolors.createColors>;
}

export const INDENT = "  ";
export const plain: Paint = (text) => text;

const LABEL_WIDTH = 8;
const SEPARATOR = " · ";
const DEFAULT_WIDTH = 80;
const MIN_WIDTH = 40;
/** Longer lines of prose are hard to read, however wide the window. */
const MAX_WIDTH = 120;

export function createPage(color: boolean, width: number | undefined): Page {
  const fitted = Math.min(Math.max(width || DEFAULT_WIDTH, MIN_WIDTH), MAX_WIDTH);
  return { width: fitted, ink: picocolors.createColors(color) };
}

export function severityPaint({ ink }: Page, severity: Severity): Paint {
  const paints = {
    critical: ink.magenta,
    high: ink.red,
    medium: ink.yellow,
    low: ink.blue,
    info: ink.cyan,
  };
  return paints[severity];
}

/** A few words of the report and their colour. The text is not escaped yet. */
export type Piece = [text: string, paint: Paint];

/** Prose after a prefix, wrapped so that its later lines hang under its first. */
export function hanging(page: Page, prefix: Piece[], text: string, paint = plain): string[] {
  const margin = stringWidth(prefix.map(([words]) => revealOnOneLine(words)).join(""));
  const start = prefix.map(([words, colour]) => colour(revealOnOneLine(words))).join("");
  // Escaping CI commands can add a column, so it is done before wrapping as well as after.
  return wrap(disarmCommands(reveal(text)), page.width - margin).map((line, index) => {
    const lead = index === 0 ? start : " ".repeat(margin);
    return line === "" ? lead.trimEnd() : lead + paint(disarmCommands(line));
  });
}

export function labelled(page: Page, label: string, text: string, paint = plain): string[] {
  return hanging(page, [[INDENT + `${label} `.padEnd(LABEL_WIDTH), page.ink.dim]], text, paint);
}

/** Joins pieces with dots. Lines break between pieces, and inside one only if it is too wide. */
export function dotted(page: Page, pieces: Piece[], indent = INDENT): string[] {
  const room = page.width - indent.length;
  const rows: string[] = [];
  let used = Infinity;
  for (const [text, paint] of pieces) {
    for (const part of wrap(revealOnOneLine(text), room)) {
      const shown = paint(disarmCommands(part));
      const widened = used + SEPARATOR.length + stringWidth(part);
      const fits = widened <= room;
      rows.push(fits ? `${rows.pop()}${page.ink.dim(SEPARATOR)}${shown}` : indent + shown);
      used = fits ? widened : stringWidth(part);
    }
  }
  return rows;
}

/** A line may break around East Asian characters and emoji, which are written without spaces. */
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303f\u30fc\uff01-\uff60]/u;

/**
 * Longer than any path. The limit exists because matching a word of several megabytes would
 * overflow the stack.
 */
const MAX_WORD_LENGTH = 5000;

/** What a line may not break within: a wide character or a word, with the space before it. */
const UNBREAKABLE = new RegExp(
  ` ?(?:${UNSPACED.source}|(?:(?!${UNSPACED.source})[^ ]){1,${MAX_WORD_LENGTH}})`,
  "gu",
);

const GRAPHEMES = new Intl.Segmenter();

/** Cuts code into at most `maxRows` rows of the given width, ending in "…" if some is left over. */
export function slices(text: string, width: number, maxRows: number): string[] {
  const rows: string[] = [];
  let row = "";
  let used = 0;
  for (const { segment: character } of GRAPHEMES.segment(text)) {
    used += stringWidth(character);
    if (used > width) {
      if (rows.length + 1 === maxRows) return [...rows, row.replace(/.$/u, "…")];
      rows.push(row);
      row = "";
      used = stringWidth(character);
    }
    row += character;
  }
  return [...rows, row];
}

/** A word that is wider than a line stays whole, so that a path can still be clicked. */
function wrap(text: string, width: number): string[] {
  return text
    .trim()
    .split("\n")
    .flatMap((paragraph) => wrapParagraph(paragraph.replace(/[ \t]+/g, " "), width));
}

function wrapParagraph(paragraph: string, width: number): string[] {
  const lines: string[] = [];
  let line = "";
  let used = 0;
  for (const word of paragraph.match(UNBREAKABLE) ?? []) {
    if (line !== "" && used + stringWidth(word) > width) {
      lines.push(line);
      line = "";
      used = 0;
    }
    const added = line === "" ? word.trimStart() : word;
    line += added;
    used += stringWidth(added);
  }
  return [...lines, line];
}
