// Writes the one comment that holds the whole result. It also serves as a CI job's summary.
import { type Finding } from "../core/finding.js";
import { isShownAsResolved } from "../core/finding-status.js";
import type { Posted } from "../core/pull-request.js";
import type { Report } from "../core/report.js";
import { asParagraph, codeBlock, inlineCode, inlineMarkdown } from "../formats/escape.js";
import { isOnlyCounted, isWorthShowing, placeName, shortCommit } from "../formats/finding-text.js";
import {
  headline,
  lacksModel,
  runFacts,
  type Tone,
  toneOf,
  warnings,
} from "../formats/run-text.js";
import { firstThatFit } from "../support/lists.js";
import { count, truncate } from "../support/text.js";
import type { Decision } from "./state.js";
import {
  decisionSentence,
  findingBody,
  findingTags,
  findingTitle,
  foldedMarkdown,
} from "./finding-comment.js";

const ICONS: Record<Tone, string> = {
  blocked: "⛔",
  partial: "⚠️",
  open: "💬",
  clear: "✅",
  empty: "➖",
};
const MAX_LIST_ITEMS = 15;
const MAX_ITEM_CHARS = 240;
const MAX_QUOTE_CHARS = 1000;
/** The other statistics of a run describe its stages, and mean nothing to a pull request's readers. */
const SHOWN_FACTS = ["Files", "Rules", "Checks", "Tests", "Debt", "Cost"];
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
  /** In order of rank. */
  rows: SummaryRow[];
  fixed: Posted[];
  dismissed: { posted: Posted; decision: Decision }[];
  /** Set if the report was cut to fit in a summary: the number of findings that it lost. */
  lostFindings?: number;
}

/** Findings that do not fit in `limit` characters are left out whole, lowest rank first. */
export function summaryComment(summary: Summary, limit: number): string {
  const top = opening(summary.report);
  const bottom = firstThatFit(closing(summary), limit / 2, charsOf);
  const open = summary.rows.filter(({ finding }) => !isShownAsResolved(finding));
  const blocks = open.filter(({ finding }) => !isOnlyCounted(finding)).map(findingItem);
  const room = limit - [...top, ...bottom].join(BREAK).length - OMISSION_CHARS;
  const shown = firstThatFit(blocks, room, charsOf);
  const omitted = open.length - shown.length + (summary.lostFindings ?? 0);
  const omission = `Not shown: ${count(omitted, "finding")} of lower rank. The JSON report has all.`;
  return [...top, ...shown, ...(omitted > 0 ? [omission] : []), ...bottom].join(BREAK);
}

function charsOf(block: string): number {
  return block.length + BREAK.length;
}

function opening(report: Report): string[] {
  const heading = `### ${ICONS[toneOf(report)]} Inquest: ${headline({ ...report, leads: [] })}`;
  const overview = report.overview ? [asParagraph(inlineMarkdown(report.overview))] : [];
  const problems = report.problems.map(({ message }) => ({ message }));
  const causes = [
    ...(lacksModel(report) ? ["No model read this change."] : []),
    ...warnings({ ...report, problems }),
  ];
  // The list is quoted, or else Markdown would join it to the list of findings.
  return [heading, ...overview, ...(causes.length > 0 ? [list(causes).replace(/^/gm, "> ")] : [])];
}

/** One finding in the list. Only blocking findings start unfolded, to keep the list short. */
function findingItem({ finding, handle, link, hasThread }: SummaryRow): string {
  const place = inlineCode(placeName(finding));
  const where = link ? `[${place}](${link})` : place;
  const about = [
    findingTags(finding),
    handle && `id ${inlineCode(handle)}`,
    hasThread && "commented on the line",
  ].filter(Boolean);
  const item = `- ${findingTitle(finding)}<br>${where} <sub>${about.join(" · ")}</sub>`;
  if (hasThread) return item;
  const quote =
    finding.quote.trim() === "" ? [] : [codeBlock(truncate(finding.quote, MAX_QUOTE_CHARS))];
  const details = [...quote, ...findingBody(finding)];
  const fold = foldedMarkdown("Details", details.join(BREAK), { open: finding.blocking });
  return item + BREAK + fold.replace(/^(?=.)/gm, "  ");
}

function closing({ report, rows, fixed, dismissed, lostFindings }: Summary): string[] {
  const unread = report.files
    .filter(({ status }) => status === "skipped" || status === "unread")
    .map(({ path, status, reason }) => `${path}: ${reason ?? status}`);
  const leads = report.leads
    .filter(isWorthShowing)
    .map((lead) => `${placeName(lead)}: ${lead.summary}`);
  // A report that was cut would give wrong counts.
  const counts = lostFindings === undefined ? runFacts(report) : [];
  const facts = counts
    .filter(([label]) => SHOWN_FACTS.includes(label))
    .map(([label, value]) => `${label}: ${value}`);
  const remembered = report.dropped
    .filter(({ by }) => by === "memory")
    .filter(
      ({ file, reason }) =>
        !dismissed.some(
          ({ posted, decision }) => posted.file === file && reason.endsWith(decision.reason),
        ),
    )
    .map(({ file, summary, reason }) => `${file}: ${summary}. ${reason}`);
  const by = report.model ? ` by ${inlineCode(report.model)} at level ${report.level}` : "";
  const hint = rows.some(({ handle }) => handle)
    ? " Run `inquest fix <id>` in your clone, or comment `inquest dismiss <id> <reason>`."
    : "";
  const named = ({ file, summary }: Posted): string => `${file}: ${summary}`;
  const decided = dismissed.map(
    ({ posted, decision }) => `${itemMarkdown(named(posted))}<br>${decisionSentence(decision)}`,
  );
  return [
    decided.length > 0
      ? foldedMarkdown(`Dismissed (${decided.length})`, bullets(decided), { open: true })
      : "",
    section(`Worth a look by a person (${leads.length})`, leads),
    section(`Not read (${unread.length})`, unread),
    section(`Fixed (${fixed.length})`, fixed.map(named)),
    section(`Left out by earlier decisions (${remembered.length})`, remembered),
    section("About this review", [...facts, ...report.notes]),
    `<sub>Reviewed ${shortCommit(report.scope.head)}${by}.${hint}</sub>`,
  ].filter(Boolean);
}

function section(label: string, items: string[]): string {
  return items.length > 0 ? foldedMarkdown(label, list(items)) : "";
}

function list(items: string[]): string {
  return bullets(items.map(itemMarkdown));
}

function itemMarkdown(text: string): string {
  return asParagraph(inlineMarkdown(truncate(text, MAX_ITEM_CHARS)));
}

function bullets(markdown: string[]): string {
  const shown = markdown.slice(0, MAX_LIST_ITEMS);
  if (markdown.length > shown.length) shown.push(`and ${markdown.length - shown.length} more`);
  return shown.map((line) => `- ${line}`).join("\n");
}
