// Lays out one finding for a terminal: its title, its code and its details.
import type { Finding } from "../../core/finding.js";
import { isShownAsResolved } from "../../core/finding-status.js";
import { count, splitLines } from "../../support/text.js";
import { COMMAND_BRACKET, revealOnOneLine } from "../escape.js";
import { plainDetailsOf } from "../finding-details.js";
import { type FrameLine, frameLines, placeName, statusLabels } from "../finding-text.js";
import { factsOf } from "../run-text.js";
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
    ...facts.flatMap(([label, text]) => labelled(page, label, text)),
    ...(resolved ? [] : [...testLines(page, finding), ...parkedPatch(page, finding)]),
  ];
}

/** A long test keeps its end, since the imports come first and the assertion last. */
function testLines(page: Page, { proof }: Finding): string[] {
  if (!proof?.reproduced || !proof.test || !proof.testFile) return [];
  const lines = splitLines(proof.test).filter((line) => line.trim() !== "");
  const rest = lines.length - MAX_TEST_LINES;
  const omitted = rest > 0 ? ` (${count(rest, "more line")}: inquest show --format markdown)` : "";
  return [
    ...labelled(page, "Test", proof.testFile + omitted),
    ...lines.slice(-MAX_TEST_LINES).flatMap((line) => listed(page, line, MAX_ROWS_PER_LINE)),
  ];
}

/** The patch is shown whole, because `--widen` applies all of it. */
function parkedPatch(page: Page, { parkedFix }: Finding): string[] {
  const paints: Record<string, Piece[1]> = { "+": page.ink.green, "-": page.ink.red };
  return splitLines(parkedFix?.patch ?? "").flatMap((line) =>
    listed(page, line, Infinity, paints[line.charAt(0)]),
  );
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
function frameRows(page: Page, finding: Finding, row: FrameLine, digits: number): string[] {
  const mark = finding.side === "old" ? "-" : ">";
  const gutter = `${INDENT}${row.quoted ? mark : " "} ${String(row.line).padStart(digits)} │`;
  const room = page.width - gutter.length - 1;
  const text = revealOnOneLine(row.text).replace(COMMAND_BRACKET, "\\[");
  return slices(text, room, row.quoted ? MAX_ROWS_PER_LINE : 1).map((slice, index) => {
    const edge = index === 0 ? gutter : "┆".padStart(gutter.length);
    const code = ` ${slice}`.trimEnd();
    if (!row.quoted) return page.ink.dim(edge + code);
    return severityPaint(page, finding.severity)(edge) + code;
  });
}
