// Workflow commands, by which GitHub Actions marks lines for a job that may not comment.
// One finding, as a comment on its lines or as a part of the summary.
// The one comment that holds the whole result. It also serves as a CI job's summary.
import { type Finding, isInFile } from "../core/finding.js";
import type { Posted } from "../core/pull-request.js";
import type { Report } from "../core/report.js";
import type { Line } from "../formats/document/blocks.js";
import {
  asParagraph,
  codeBlock,
  forMarkdown,
  forTerminal,
  inlineCode,
  inlineMarkdown,
  revealOnOneLine,
} from "../formats/escape.js";
import { detailsOf, plainDetailsOf } from "../formats/finding-details.js";
import {
  dismissalSentence,
  isClosed,
  isWorthShowing,
  openFindings,
  placeName,
  shortCommit,
  statusLabels,
} from "../formats/finding-text.js";
import { lineMarkdown } from "../formats/markdown.js";
import {
  headline,
  lacksModel,
  runFacts,
  type Tone,
  toneOf,
  warnings,
} from "../formats/run-text.js";
import { count, truncate } from "../support/text.js";

/** Actions shows no more than this many of each kind for a step. */
const MAX_OF_A_KIND = 10;
const MESSAGE_CHARS = 2000;

export function annotations(report: Report): string[] {
  const findings = openFindings(report.findings).filter(({ held }) => !held);
  const errors = findings.filter(({ blocking }) => blocking).map(annotation);
  const others = findings.filter(({ blocking }) => !blocking).map(annotation);
  if (report.status === "incomplete") {
    errors.unshift(command("error", {}, [headline(report), ...warnings(report)].join("\n")));
  }
  return [...errors.slice(0, MAX_OF_A_KIND), ...others.slice(0, MAX_OF_A_KIND)];
}

function annotation(finding: Finding): string {
  const { file, line, endLine, severity, summary } = finding;
  // A removed line has no number in the head, which is all that an annotation can point at.
  const lines: Record<string, number> = finding.side === "old" ? {} : { line, endLine };
  const title = `Inquest: ${severity}`;
  const properties: Record<string, string | number> = isInFile(finding)
    ? { file, ...lines, title }
    : { title };
  const details = plainDetailsOf(finding, "actions").map(([label, text]) => `${label}: ${text}`);
  const message = [summary, dismissalSentence(finding), ...details].filter(Boolean).join("\n");
  return command(finding.blocking ? "error" : "warning", properties, message);
}

function command(name: string, properties: Record<string, string | number>, text: string): string {
  const pairs = Object.entries(properties).map(
    ([key, value]) =>
      `${key}=${revealOnOneLine(String(value)).replace(/[%:,]/g, encodeURIComponent)}`,
  );
  const message = forTerminal(truncate(text, MESSAGE_CHARS)).replace(/[%\n]/g, encodeURIComponent);
  return `::${`${name} ${pairs.join(",")}`.trim()}::${message}`;
}

const PROSE_CHARS = 2000;
const TITLE_CHARS = 300;
const MARKED_FIXED =
  /^✅ \*\*Fixed\*\* as of \w+\.\s*<details>.*?<\/summary>\s*(.*?)\s*<\/details>\s*$/s;

export function folded(label: string, markdown: string, { open = false } = {}): string {
  return `<details${open ? " open" : ""}><summary>${label}</summary>\n\n${markdown}\n\n</details>`;
}

export function title(finding: Finding): string {
  const weight = finding.blocking ? `${finding.severity}, blocking` : finding.severity;
  const label = weight.replace(/^./, (initial) => initial.toUpperCase());
  return `**${label}:** ${inlineMarkdown(truncate(finding.summary, TITLE_CHARS))}`;
}

/** With a `fence`, the suggestion is offered for one click; without, it is only shown. */
export function explanation(finding: Finding, fence?: string): string[] {
  const { why, suggestion } = finding;
  return [
    forMarkdown(truncate(why, PROSE_CHARS)),
    ...detailsOf(finding, "comment").map(([label, value]) => labelled(label, value)),
    suggestion ? codeBlock(fence ? suggestion : truncate(suggestion, PROSE_CHARS), fence) : "",
  ].filter(Boolean);
}

function labelled(label: string, value: Line): string {
  const markdown =
    typeof value === "string" ? forMarkdown(truncate(value, PROSE_CHARS)) : lineMarkdown(value);
  return markdown ? `**${label}:** ${markdown}` : "";
}

function provenance(finding: Finding): string {
  return inlineMarkdown([...statusLabels(finding), finding.category, finding.source].join(" · "));
}

export function inlineComment(finding: Finding, handle: string, fence?: string): string {
  const hint = `Not a problem? Reply \`inquest dismiss ${handle} <reason>\`.`;
  const footer = `<sub>${provenance(finding)}. ${hint}</sub>`;
  return [title(finding), ...explanation(finding, fence), footer].join("\n\n");
}

/** Adds the notice, or takes it away. The text is folded but stays, since replies refer to it. */
export function withFixedNotice(comment: string, fixedAt: string | undefined): string {
  const text = MARKED_FIXED.exec(comment)?.[1] ?? comment;
  if (!fixedAt) return text;
  return `✅ **Fixed** as of ${shortCommit(fixedAt)}.\n\n${folded("What was found", text)}`;
}

const SIGNS: Record<Tone, string> = {
  blocked: "⛔",
  partial: "⚠️",
  open: "💬",
  clear: "✅",
  empty: "➖",
};
const MAX_LIST_ITEMS = 15;
const ITEM_CHARS = 240;
const QUOTE_CHARS = 1000;
const BREAK = "\n\n";
/** Room for the sentence that says how many findings were left out. */
const OMISSION_CHARS = 200;

interface SummaryRow {
  finding: Finding;
  /** Absent in a job's summary, where nothing can be dismissed. */
  handle?: string;
  /** The address of its lines on the forge, already encoded. */
  link?: string;
  /** Whether a comment on its lines has the details. */
  hasThread?: boolean;
}

export interface Summary {
  report: Report;
  /** By rank. */
  rows: SummaryRow[];
  fixed: Posted[];
  dismissed: Posted[];
}

/** What does not fit in `limit` characters is left out by whole findings, the lowest first. */
export function summaryComment(summary: Summary, limit: number): string {
  const top = opening(summary.report);
  const bottom = fitting(closing(summary), limit / 2);
  const open = summary.rows.filter(({ finding }) => !isClosed(finding));
  const blocks = open.filter(({ finding }) => !finding.held).map(findingItem);
  const shown = fitting(blocks, limit - [...top, ...bottom].join(BREAK).length - OMISSION_CHARS);
  const omitted = open.length - shown.length;
  const omission = `Not shown: ${count(omitted, "finding")} of lower rank. The JSON report has all.`;
  return [...top, ...shown, ...(omitted > 0 ? [omission] : []), ...bottom].join(BREAK);
}

function fitting(blocks: string[], room: number): string[] {
  let used = 0;
  return blocks.filter((block) => {
    used += block.length + BREAK.length;
    return used <= room;
  });
}

function opening(report: Report): string[] {
  const heading = `### ${SIGNS[toneOf(report)]} Inquest: ${headline(report)}`;
  const causes = [
    ...(lacksModel(report) ? ["No model read this change."] : []),
    ...warnings(report),
  ];
  // Quoted, or Markdown would join this list to that of the findings.
  return causes.length > 0 ? [heading, list(causes).replace(/^/gm, "> ")] : [heading];
}

/** An item of a list. Only what blocks is unfolded, so that the list can be taken in at a glance. */
function findingItem({ finding, handle, link, hasThread }: SummaryRow): string {
  const place = inlineCode(placeName(finding));
  const where = link ? `[${place}](${link})` : place;
  const about = [
    provenance(finding),
    handle && `id ${inlineCode(handle)}`,
    hasThread && "commented on the line",
  ].filter(Boolean);
  const item = `- ${title(finding)}<br>${where} <sub>${about.join(" · ")}</sub>`;
  if (hasThread) return item;
  const quote =
    finding.quote.trim() === "" ? [] : [codeBlock(truncate(finding.quote, QUOTE_CHARS))];
  const details = [...quote, ...explanation(finding)];
  const fold = folded("Details", details.join(BREAK), { open: finding.blocking });
  return item + BREAK + fold.replace(/^(?=.)/gm, "  ");
}

function closing({ report, rows, fixed, dismissed }: Summary): string[] {
  const unread = report.files
    .filter(({ status }) => status === "skipped" || status === "unread")
    .map(({ path, status, reason }) => `${path}: ${reason ?? status}`);
  const leads = report.leads
    .filter(isWorthShowing)
    .map((lead) => `${placeName(lead)}: ${lead.summary} (${lead.check}, ${lead.verdict})`);
  const facts = runFacts(report).map(([label, value]) => `${label}: ${value}`);
  const by = report.model ? ` by ${inlineCode(report.model)} at level ${report.level}` : "";
  const hint = rows.some(({ handle }) => handle)
    ? " With write access, comment `inquest dismiss <id> <reason>` to dismiss a finding."
    : "";
  const named = ({ file, summary }: Posted): string => `${file}: ${summary}`;
  return [
    section(`Leads for a person to judge (${leads.length})`, leads),
    section(`Not read (${unread.length})`, unread),
    section(`Fixed (${fixed.length})`, fixed.map(named)),
    section(`Dismissed (${dismissed.length})`, dismissed.map(named)),
    section("The record", [...facts, ...report.notes]),
    `<sub>Reviewed ${shortCommit(report.scope.head)}${by}.${hint}</sub>`,
  ].filter(Boolean);
}

function section(label: string, items: string[]): string {
  return items.length > 0 ? folded(label, list(items)) : "";
}

function list(items: string[]): string {
  const shown = items.slice(0, MAX_LIST_ITEMS);
  if (items.length > shown.length) shown.push(`and ${items.length - shown.length} more`);
  const lines = shown.map((item) => asParagraph(inlineMarkdown(truncate(item, ITEM_CHARS))));
  return lines.map((line) => `- ${line}`).join("\n");
}
