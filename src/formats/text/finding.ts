// Lays out one finding for a terminal: its title, its code and its details.
import type { Finding } from "../../core/finding.js";
import { isShownAsResolved } from "../../core/finding-status.js";
import { count, splitLines } from "../../support/text.js";
import { COMMAND_BRACKET, revealOnOneLine } from "../escape.js";
import { plainDetailsOf } from "../finding-details.js";
import {
  choices,
  type FrameLine,
  frameLines,
  placeName,
  statusLabels,
  withoutSharedIndent,
} from "../finding-text.js";
import { type Fact, factsOf } from "../run-text.js";
import {
  dotted,
  hanging,
  INDENT,
  labelled,
  type Page,
  type Piece,
  plain,
  severityPaint,
  slices,
} from "./layout.js";

const MAX_QUOTED_LINES = 6;
const MAX_ROWS_PER_LINE = 3;
const MAX_TEST_LINES = 15;
const MAX_SUGGESTED_LINES = 4;
/** Fits the longest label of a finding in full, which is "Verification". */
const FULL_LABEL_WIDTH = 12;

/**
 * A resolved finding shows only its title and how it was resolved. `context` is the number of lines
 * shown on each side of the quoted ones.
 */
export function findingLines(page: Page, finding: Finding, context = 1): string[] {
  const resolved = isShownAsResolved(finding);
  const facts = factsOf(plainDetailsOf(finding, resolved ? "resolved" : "terminal"));
  return [
    ...title(page, finding),
    ...(resolved ? [] : codeFrame(page, finding, context)),
    ...facts.flatMap(([label, text]) => [
      ...labelled(page, label, text),
      ...(label === "Fix" ? suggestionLines(page, finding) : []),
    ]),
    ...(resolved
      ? []
      : [...testLines(page, finding), ...patchLines(page, finding.parkedFix?.patch)]),
  ];
}

/** Everything that is known about a finding, with no list or listing shortened. */
export function fullFindingLines(page: Page, finding: Finding): string[] {
  const { proof, parkedFix, notes } = finding;
  const details = (facts: Fact[]): string[] =>
    facts.flatMap(([label, text]) => labelled(page, label.padEnd(FULL_LABEL_WIDTH), text));
  const section = (caption: string, rows: string[]): string[] =>
    rows.length > 0 ? [...hanging(page, [[INDENT, plain]], caption, page.ink.bold), ...rows] : [];
  const whole = (lines: string[], paint = plain): string[] =>
    lines.flatMap((line) => listed(page, line, Infinity, paint));
  const frame = frameLines(finding);
  const digits = String(frame.at(-1)?.line).length;
  const blocks = [
    title(page, finding),
    frame.flatMap((row) => frameRows(page, finding, row, digits, Infinity)),
    details([
      ...factsOf(plainDetailsOf(finding, "document")),
      ...choices(finding).map((choice, index): Fact => [`Choice ${index + 1}`, choice]),
      ...factsOf(plainDetailsOf(finding, "evidence")),
      ...notes.map((note): Fact => ["Note", note]),
    ]),
    section(`Replace ${replacedLines(finding)} with`, whole(suggestionOf(finding), page.ink.green)),
    section(`The test, ${proof?.testFile ?? "unnamed"}`, whole(splitLines(proof?.test ?? ""))),
    section("The patch", patchLines(page, proof?.patch)),
    section("The parked fix", patchLines(page, parkedFix?.patch)),
  ];
  return blocks
    .filter((rows) => rows.length > 0)
    .flatMap((rows) => ["", ...rows])
    .slice(1);
}

/** A parked patch takes the place of the suggestion, since it is what a decision would apply. */
function suggestionLines(page: Page, finding: Finding): string[] {
  const lines = suggestionOf(finding);
  if (lines.length === 0 || finding.parkedFix) return [];
  const rest = omitted(lines.length - MAX_SUGGESTED_LINES, finding);
  return [
    ...labelled(page, "Replace", `${replacedLines(finding)} with${rest}`),
    ...lines
      .slice(0, MAX_SUGGESTED_LINES)
      .flatMap((line) => listed(page, line, MAX_ROWS_PER_LINE, page.ink.green)),
  ];
}

/** The suggested lines, without the indentation that they share. */
function suggestionOf({ suggestion = "" }: Finding): string[] {
  return withoutSharedIndent(splitLines(suggestion.trimEnd().replaceAll("\t", "  ")));
}

function replacedLines({ line, endLine }: Finding): string {
  return endLine > line ? `lines ${line}-${endLine}` : `line ${line}`;
}

function omitted(lines: number, { id }: Finding): string {
  return lines > 0 ? ` (${count(lines, "more line")}: inquest show ${id})` : "";
}

/** A long test keeps its end, since the imports come first and the assertion last. */
function testLines(page: Page, finding: Finding): string[] {
  const { proof } = finding;
  if (!proof?.reproduced || !proof.test || !proof.testFile) return [];
  const lines = splitLines(proof.test).filter((line) => line.trim() !== "");
  return [
    ...labelled(page, "Test", proof.testFile + omitted(lines.length - MAX_TEST_LINES, finding)),
    ...lines.slice(-MAX_TEST_LINES).flatMap((line) => listed(page, line, MAX_ROWS_PER_LINE)),
  ];
}

/** A patch is shown whole, because `--widen` applies all of it. */
function patchLines(page: Page, patch = ""): string[] {
  const paints: Record<string, Piece[1]> = { "+": page.ink.green, "-": page.ink.red };
  return splitLines(patch).flatMap((line) => listed(page, line, Infinity, paints[line.charAt(0)]));
}

/** One line of a listing, behind an edge and cut into rows that fit. */
function listed({ ink, width }: Page, line: string, maxRows: number, paint = plain): string[] {
  const edge = `${INDENT}│ `;
  const text = revealOnOneLine(line).replace(COMMAND_BRACKET, "\\[");
  return slices(text, width - edge.length, maxRows).map((slice) => ink.dim(edge) + paint(slice));
}

function title(page: Page, finding: Finding): string[] {
  const { ink } = page;
  const resolved = isShownAsResolved(finding);
  const colour = resolved ? ink.dim : severityPaint(page, finding.severity);
  const prefix: Piece[] = [[`${finding.id} ${finding.severity}  `, (t) => ink.bold(colour(t))]];
  const verdictPaint = finding.verdict === "confirmed" ? plain : ink.yellow;
  const tags: Piece[] = [
    [placeName(finding), ink.cyan],
    ...statusLabels(finding).map((word): Piece => [word, resolved ? ink.green : verdictPaint]),
  ];
  if (finding.blocking) tags.push(["blocking", ink.red]);
  if (finding.held) tags.push([finding.minor ? "minor" : "held", ink.dim]);
  tags.push([finding.source, ink.dim]);
  return [
    ...hanging(page, prefix, finding.summary, resolved ? plain : ink.bold),
    ...dotted(page, tags),
  ];
}

function codeFrame(page: Page, finding: Finding, context: number): string[] {
  const { line, endLine } = finding;
  const isLong = endLine - line >= MAX_QUOTED_LINES;
  const last = isLong ? line + MAX_QUOTED_LINES - 2 : endLine + context;
  const shown = frameLines(finding, { first: line - context, last });
  const digits = String(shown.at(-1)?.line ?? line).length;
  const rows = shown.flatMap((row) => frameRows(page, finding, row, digits));
  if (!isLong) return rows;
  const rest = `${" ".repeat(digits + 2)} ┆ ${count(endLine - last, "more line")}`;
  return [...rows, INDENT + page.ink.dim(rest)];
}

/** A long quoted line wraps, since the bug may be at its end. A long line of context is cut. */
function frameRows(
  page: Page,
  finding: Finding,
  row: FrameLine,
  digits: number,
  maxRows = MAX_ROWS_PER_LINE,
): string[] {
  const mark = finding.side === "old" ? "-" : ">";
  const gutter = `${INDENT}${row.quoted ? mark : " "} ${String(row.line).padStart(digits)} │`;
  const room = page.width - gutter.length - 1;
  const text = revealOnOneLine(row.text).replace(COMMAND_BRACKET, "\\[");
  return slices(text, room, row.quoted ? maxRows : 1).map((slice, index) => {
    const edge = index === 0 ? gutter : "┆".padStart(gutter.length);
    const code = ` ${slice}`.trimEnd();
    if (!row.quoted) return page.ink.dim(edge + code);
    return severityPaint(page, finding.severity)(edge) + code;
  });
}
