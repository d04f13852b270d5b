// Parses as much Markdown as rule files need: list items, and the headings above them.
import { lowerCaseWords, truncate } from "../support/text.js";

const MAX_HEADING_LENGTH = 200;
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^ {0,3}(#{1,6})(?:\s+|(?<=##)(?=\p{L}))(.*)$/u;
const UNDERLINE = /^ {0,3}(?:={2,}|-{2,})\s*$/;
const THEMATIC_BREAK = /^\s*([-*_])(?:\s*\1){2,}\s*$/;
/** A bullet of any kind or a number, then a space; or a bullet that runs into a checkbox. */
const BULLET = /^\s*(?:(?:[-*+•◦▪‣·–—−]|\d+[.)])\s+|[-*+•](?=\[.?\])|(?=\[[ xX]\]\s))(.*)$/u;

interface Heading {
  level: number;
  text: string;
}

/** A list item with its wrapped lines, or one line of a paragraph. */
export interface MarkdownBlock {
  kind: "item" | "text";
  line: number;
  text: string;
  /** The headings that the block is under, outermost first. */
  headings: Heading[];
}

interface Line {
  text: string;
  /**
   * Whether the line is in a code fence or an HTML comment, where headings, items and imports do
   * not count.
   */
  literal: boolean;
}

/**
 * Marks the lines of code fences and HTML comments. One that is never closed is taken for a typing
 * mistake and left unmarked, so that it cannot hide the rest of the file.
 */
export function markLiterals(markdown: string): Line[] {
  const lines = markdown.split("\n").map((text) => ({ text, literal: false }));
  let open: { from: number; closes: (text: string) => boolean } | undefined;
  for (const [index, line] of lines.entries()) {
    const fence = open ? undefined : FENCE.exec(line.text)?.[1];
    if (fence) {
      open = { from: index, closes: (text) => text.trimStart().startsWith(fence) };
      continue;
    }
    if (!open && line.text.trimStart().startsWith("<!--")) {
      open = { from: index, closes: (text) => text.includes("-->") };
    }
    if (!open?.closes(line.text)) continue;
    for (const enclosed of lines.slice(open.from, index + 1)) enclosed.literal = true;
    open = undefined;
  }
  return lines;
}

/**
 * Splits Markdown into blocks. An indented item is part of the item above it, unless `standsAlone`
 * accepts it.
 */
export function blocksOf(
  markdown: string,
  standsAlone: (item: string) => boolean,
): MarkdownBlock[] {
  const blocks: MarkdownBlock[] = [];
  const lines = markLiterals(markdown);
  let headings: Heading[] = [];
  let open: { block: MarkdownBlock; indent: number } | undefined;

  for (const [index, { text, literal }] of lines.entries()) {
    const item = literal ? undefined : itemIn(text, standsAlone);
    const indent = text.search(/\S|$/);
    const heading = literal ? undefined : headingAt(lines, index, open !== undefined);
    const afterBlank = lines[index - 1]?.text.trim() === "";
    const nested = open && indent > open.indent;
    const isBreak = !literal && (THEMATIC_BREAK.test(text) || UNDERLINE.test(text));

    if (heading || isBreak) {
      if (heading) headings = [...headings.filter(({ level }) => level < heading.level), heading];
      open = undefined;
    } else if (item !== undefined && (!nested || standsAlone(item))) {
      const block: MarkdownBlock = {
        kind: "item",
        line: index + 1,
        text: item.trimEnd(),
        headings,
      };
      blocks.push(block);
      open = { block, indent };
    } else if (open && (nested || text.trim() === "" || (!afterBlank && !isLabel(text)))) {
      open.block.text += `\n${text.trimEnd()}`;
    } else {
      open = undefined;
      if (!literal && text.trim()) blocks.push({ kind: "text", line: index + 1, text, headings });
    }
  }
  return blocks.map((block) => ({ ...block, text: block.text.trim() }));
}

/**
 * The text of the list item on this line, if any. A line that starts with a bold id needs no
 * bullet.
 */
function itemIn(text: string, standsAlone: (item: string) => boolean): string | undefined {
  return BULLET.exec(text)?.[1] ?? (isLabel(text) && standsAlone(text) ? text : undefined);
}

/** A line that opens in bold, or a comment, starts something new even with no blank line above. */
function isLabel(text: string): boolean {
  return /^(?:\*\*|__|<!--)/.test(text);
}

export function startsItem(line: string): boolean {
  return BULLET.test(line);
}

export function headingAt(lines: Line[], index: number, inItem: boolean): Heading | undefined {
  const text = lines[index]?.text ?? "";
  const [, marks, title = ""] = HEADING.exec(text) ?? [];
  if (marks) return { level: marks.length, text: bareTitle(title.replace(/\s#+\s*$/, "")) };
  const below = lines[index + 1]?.text ?? "";
  if (inItem || !UNDERLINE.test(below) || text.trim() === "" || BULLET.test(text)) return undefined;
  return { level: below.includes("=") ? 1 : 2, text: bareTitle(text) };
}

function bareTitle(title: string): string {
  return truncate(title.replace(/[*`]|__/g, "").trim(), MAX_HEADING_LENGTH);
}

/**
 * Reduces a name to lower-case words, without "and" or text in parentheses, so that two spellings
 * of it compare equal.
 */
export function plainName(name: string): string {
  const words = lowerCaseWords(withoutParentheticals(name));
  return words.filter((word) => word !== "and").join(" ");
}

export function withoutParentheticals(text: string): string {
  let depth = 0;
  let kept = "";
  for (const character of text) {
    if (character === "(") depth++;
    else if (character === ")" && depth > 0) depth--;
    else if (depth === 0) kept += character;
  }
  return kept;
}
