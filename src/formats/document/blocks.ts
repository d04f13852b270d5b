// The building blocks of the full report, which the Markdown and HTML renderers both write out.
import type { Place } from "../../core/finding.js";
import { CODE_SPAN } from "../escape.js";
import { placeName } from "../finding-text.js";

/**
 * A string is prose, in which text between backticks is code. Nothing here is escaped: the
 * renderers escape everything, so that no section can forget to.
 */
export type InlineText = string | { code: string } | { label: string };
export type Line = InlineText | InlineText[];

export type Block =
  | { kind: "heading"; line: Line }
  | { kind: "paragraph"; line: Line }
  | { kind: "quote"; text: string }
  | { kind: "code"; text: string; language?: string }
  | { kind: "list"; items: Line[]; ordered: boolean }
  | { kind: "table"; header: string[]; rows: Line[][] };

/**
 * A section with no blocks is left out. Each builder below returns no blocks when it has no
 * content.
 */
export interface DocumentSection {
  title: string;
  blocks: Block[];
}

export function code(text: string): InlineText {
  return { code: text };
}

export function at(place: Omit<Place, "quote">): InlineText {
  return code(placeName(place));
}

export function spansOf(line: Line): InlineText[] {
  return Array.isArray(line) ? line : [line];
}

/** Prose cut at its code spans: the parts at odd indexes are code, with their backticks. */
export function splitAtCode(prose: string): string[] {
  return prose.split(new RegExp(`(${CODE_SPAN.source})`));
}

/** Joins lines with commas, and adds the number of those that were left out. */
export function series(lines: Line[], omitted = 0): InlineText[] {
  const spans = lines.flatMap((line, index) => [index > 0 ? ", " : "", ...spansOf(line)]);
  return omitted > 0 ? [...spans, ` and ${omitted} more`] : spans;
}

function isBlank(line: Line): boolean {
  return spansOf(line).every((span) => span === "");
}

export function paragraph(line: Line | undefined): Block[] {
  return line === undefined || isBlank(line) ? [] : [{ kind: "paragraph", line }];
}

export function listing(text: string | undefined, language?: string): Block[] {
  return text ? [{ kind: "code", text, language }] : [];
}

export function quotation(text: string): Block[] {
  return text.trim() === "" ? [] : [{ kind: "quote", text }];
}

export function list(items: Line[], { ordered } = { ordered: false }): Block[] {
  return items.length > 0 ? [{ kind: "list", items, ordered }] : [];
}

/** A list of labelled values, without the labels that have none. */
export function labelledList(rows: [label: string, value: Line | undefined][]): Block[] {
  return list(
    rows.flatMap(([label, value]) =>
      value === undefined || isBlank(value) ? [] : [[{ label }, " ", ...spansOf(value)]],
    ),
  );
}

/** A column that no row fills is left out. */
export function table(header: string[], rows: (Line | undefined)[][]): Block[] {
  if (rows.length === 0) return [];
  const filled = header.map((_, column) => rows.some((row) => !isBlank(row[column] ?? "")));
  const isKept = (_: unknown, column: number): boolean => filled[column] === true;
  const cells = rows.map((row) => row.filter(isKept).map((cell) => cell ?? ""));
  return [{ kind: "table", header: header.filter(isKept), rows: cells }];
}

export function under(heading: Line, blocks: Block[]): Block[] {
  return blocks.length > 0 ? [{ kind: "heading", line: heading }, ...blocks] : [];
}

export function omission(omitted: number): Block[] {
  return omitted > 0 ? paragraph(`${omitted} more of lower rank are not listed.`) : [];
}
