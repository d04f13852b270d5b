import type { Finding } from "../../core/finding.js";
import { count, truncate } from "../../support/text.js";
import { COMMAND_BRACKET, revealOnOneLine } from "../escape.js";
import {
  choices,
  dismissalSentence,
  type FrameLine,
  frameLines,
  isClosed,
  otherPlaces,
  outcomeSentence,
  placeName,
  proofSentence,
  ruleSentence,
  standing,
  triageSentence,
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
const MAX_ROWS_A_LINE = 3;
const MAX_OTHER_FILES = 2;
const MAX_PLACES_LENGTH = 200;
const MAX_RULE_LENGTH = 200;

/**
 * A finding that needs no more work takes only its title and what closed it. `context` is the
 * number of lines shown on each side of the quoted ones.
 */
export function findingLines(page: Page, finding: Finding, context = 1): string[] {
  const closed = isClosed(finding);
  const facts = closed ? decisions(finding) : [...explanation(finding), ...decisions(finding)];
  return [
    ...title(page, finding),
    ...(closed ? [] : codeFrame(page, finding, context)),
    ...facts.flatMap(([label, text]) => labelled(page, label, text)),
  ];
}

function title(page: Page, finding: Finding): string[] {
  const { ink } = page;
  const closed = isClosed(finding);
  const colour = closed ? ink.dim : severityPaint(page, finding.severity);
  const prefix: Piece[] = [[`${finding.id} ${finding.severity}  `, (t) => ink.bold(colour(t))]];
  const verdictPaint = finding.verdict === "confirmed" ? plain : ink.yellow;
  const tags: Piece[] = [
    [placeName(finding), ink.cyan],
    ...standing(finding).map((word): Piece => [word, closed ? ink.green : verdictPaint]),
  ];
  if (finding.blocking) tags.push(["blocking", ink.red]);
  if (finding.held) tags.push(["held", ink.dim]);
  tags.push([finding.source, ink.dim]);
  return [
    ...hanging(page, prefix, finding.summary, closed ? plain : ink.bold),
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

/** A long quoted line runs on, since its fault may be at its end. A line of context is cut. */
function frameRows(page: Page, finding: Finding, row: FrameLine, digits: number): string[] {
  const mark = finding.side === "old" ? "-" : ">";
  const gutter = `${INDENT}${row.quoted ? mark : " "} ${String(row.line).padStart(digits)} │`;
  const room = page.width - gutter.length - 1;
  const text = revealOnOneLine(row.text).replace(COMMAND_BRACKET, "\\[");
  return slices(text, room, row.quoted ? MAX_ROWS_A_LINE : 1).map((slice, index) => {
    const edge = index === 0 ? gutter : "┆".padStart(gutter.length);
    const code = ` ${slice}`.trimEnd();
    if (!row.quoted) return page.ink.dim(edge + code);
    return severityPaint(page, finding.severity)(edge) + code;
  });
}

function explanation(finding: Finding): Fact[] {
  const { proof, verdict } = finding;
  const rule = ruleSentence(finding);
  const isToldAsResult = proof?.reason !== undefined && proof.reason === finding.outcomeReason;
  return factsOf([
    ["Impact", finding.impact],
    ["Fix", finding.fix],
    ["Also", elsewhere(finding)],
    ["Rule", rule && truncate(rule, MAX_RULE_LENGTH)],
    ["Spec", finding.section],
    ["History", dismissalSentence(finding)],
    ["Doubt", verdict === "confirmed" ? undefined : finding.verification],
    ["Proof", proof && !isToldAsResult ? proofSentence(proof) : undefined],
  ]);
}

function elsewhere(finding: Finding): string {
  const files = otherPlaces(finding).map((text) =>
    truncate(revealOnOneLine(text), MAX_PLACES_LENGTH),
  );
  const shown = files.slice(0, MAX_OTHER_FILES);
  const rest = files.length - shown.length;
  return [...shown, ...(rest > 0 ? [count(rest, "more file")] : [])].join("; ");
}

function decisions(finding: Finding): Fact[] {
  const numbered = choices(finding).map((choice, index) => `${index + 1}. ${choice}`);
  return factsOf([
    ["Result", finding.outcomeReason && outcomeSentence(finding)],
    ["Triage", triageSentence(finding)],
    ["Choose", isClosed(finding) ? undefined : numbered.join("\n")],
  ]);
}
