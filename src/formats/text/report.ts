// Renders a report, or the reply to a question, for a terminal.
import type { Finding } from "../../core/finding.js";
import type { LeadRow, Report } from "../../core/report.js";
import { isSourceFile } from "../../core/source-files.js";
import { groupBy, idsOf } from "../../support/lists.js";
import { count, listSome } from "../../support/text.js";
import { CODE_SPAN, disarmCommands, revealOnOneLine } from "../escape.js";
import {
  dayOf,
  DROP_REASON_LABELS,
  inFixOrder,
  isDismissedInjection,
  isOnlyCounted,
  openFindings,
  placeName,
  withReason,
} from "../finding-text.js";
import {
  headline,
  lacksModel,
  NO_MODEL,
  runFacts,
  headerParts,
  suggestNextStep,
  type Tone,
  toneOf,
  warnings,
} from "../run-text.js";
import { findingLines, fullFindingLines } from "./finding.js";
import {
  createPage,
  dotted,
  hanging,
  INDENT,
  labelled,
  type Page,
  type Piece,
  plain,
} from "./layout.js";

interface TextView {
  /** Adds held and dropped findings and the gaps, and shortens no list or code frame. */
  all?: boolean;
  color?: boolean;
  /** Set when fixing follows. The statistics and the next step then wait for the final report. */
  interim?: boolean;
  width?: number;
}

/** An item of a list: a place, and the text that follows it. */
type Entry = [place: string, text: string];

const MAX_ENTRIES = 5;
/** With more open findings than this, context lines would push the first finding off the screen. */
const MAX_FINDINGS_WITH_CONTEXT = 2;
const MAX_WARNINGS = 5;
const MAX_LISTED_IDS = 10;
const NO_BREAK_SPACE = "\u00a0";

/** The verdict comes last, since that is the part that stays on the screen. */
export function renderText(report: Report, view: TextView): string {
  const page = createPage(view.color ?? false, view.width);
  const all = view.all ?? false;
  const shown = report.findings.filter(
    ({ held, outcome, triage, proof }) => all || !held || outcome || triage || proof?.reproduced,
  );
  const held = report.findings.filter((finding) => !shown.includes(finding));
  const context = all || openFindings(shown).length <= MAX_FINDINGS_WITH_CONTEXT ? 1 : 0;
  const blocks = [
    heading(page, report),
    ...shown.map((finding) => findingLines(page, finding, context)),
    ...heldSections(page, held),
    ...extraSections(page, report, all),
    [...verdict(page, report, all), ...(view.interim ? [] : statistics(page, report))],
  ];
  const paragraphs = blocks.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return `${disarmCommands(paragraphs.join("\n\n"))}\n`;
}

/** Renders the answer to a question, the findings that it added, and the run's new headline. */
export function renderReply(
  report: Report,
  { reply, findings }: { reply: string; findings: string[] },
  view: { color: boolean; width?: number },
): string {
  const page = createPage(view.color, view.width);
  const added = report.findings.filter(({ id }) => findings.includes(id));
  const blocks = [
    hanging(page, [], reply),
    ...added.map((finding) => findingLines(page, finding)),
    hanging(page, [], headline(report), page.ink.bold),
  ];
  return `${disarmCommands(blocks.map((lines) => lines.join("\n")).join("\n\n"))}\n`;
}

/** Renders findings in full, for `show` with ids and for the questions of `triage`. */
export function renderFindings(findings: readonly Finding[], view: TextView): string {
  const page = createPage(view.color ?? false, view.width);
  const blocks = findings.map((finding) => fullFindingLines(page, finding).join("\n"));
  return `${disarmCommands(blocks.join("\n\n"))}\n`;
}

function heading(page: Page, report: Report): string[] {
  const { bold, dim } = page.ink;
  const about = headerParts(report).map((part): Piece => [part, plain]);
  return [
    ...dotted(page, [["Inquest", bold], ...about], ""),
    ...report.notes.flatMap((note) => hanging(page, [[`${INDENT}- `, dim]], note, dim)),
  ];
}

/** The display cap limits detail: a held finding keeps one line, unless it is minor. */
function heldSections(page: Page, held: Finding[]): string[][] {
  const entries = held.filter(({ minor }) => !minor).map(heldEntry);
  const minor = held.length - entries.length;
  const notice = `${count(minor, "minor finding")}: inquest show --all`;
  return [
    list(page, "More findings, in full with inquest show --all", entries, Infinity),
    minor > 0 ? hanging(page, [], notice, page.ink.dim) : [],
  ];
}

function heldEntry(finding: Finding): Entry {
  const { id, severity, verdict, summary } = finding;
  const doubt = verdict === "confirmed" ? "" : `, ${verdict}`;
  return [placeName(finding), `${summary} (${id}, ${severity}${doubt})`];
}

export function markOf({ ink }: Page, report: Report): Piece {
  const marks: Record<Tone, Piece> = {
    blocked: ["✗ ", ink.red],
    partial: ["! ", ink.yellow],
    open: ["● ", ink.yellow],
    clear: ["✓ ", ink.green],
    empty: ["○ ", plain],
  };
  return marks[toneOf(report)];
}

function verdict(page: Page, report: Report, all: boolean): string[] {
  const { bold, yellow } = page.ink;
  const [mark, colour] = markOf(page, report);
  const problems = warnings(report);
  const shown = all ? problems : problems.slice(0, MAX_WARNINGS);
  const rest = problems.length - shown.length;
  if (rest > 0) shown.push(`and ${rest} more: inquest show --all`);
  return [
    ...hanging(page, [[mark, colour]], headline(report), (text) => bold(colour(text))),
    ...(lacksModel(report) ? hanging(page, [[INDENT, plain]], NO_MODEL, yellow) : []),
    ...shown.flatMap((problem) => labelled(page, "Problem", problem, yellow)),
  ];
}

function statistics(page: Page, report: Report): string[] {
  return [
    ...runFacts(report).flatMap(([label, text]) => labelled(page, label, text)),
    ...unparsedLines(page, report),
    ...planLines(page, report),
    ...withCommands(page, "Next", suggestNextStep(report), page.ink.bold),
    ...(report.learning ? labelled(page, "Learn", report.learning) : []),
  ];
}

function unparsedLines(page: Page, { map }: Report): string[] {
  const paths = map.files.filter(({ unparsed }) => unparsed).map(({ path }) => path);
  if (paths.length === 0) return [];
  return labelled(page, "Syntax", `not parsed, only read as text: ${listSome(paths)}`);
}

/** The order to fix in, where there is a choice, and the fixes that can be applied in one go. */
function planLines(page: Page, { findings }: Report): string[] {
  const open = inFixOrder(findings);
  const listIds = (some: Finding[]): string => listSome(idsOf(some), MAX_LISTED_IDS);
  const listed = open.filter((finding) => !isOnlyCounted(finding));
  const groups = [...groupBy(listed, ({ blocking }) => blocking).values()];
  const order = `${groups.map(listIds).join(", then ")}; \`inquest triage\` walks through them`;
  const safe = open.filter(({ safe, outcome }) => safe && !outcome);
  const safeFixes = `${listIds(safe)} can be fixed with no change of logic: \`inquest fix --safe\``;
  return [
    ...(listed.length > 1 ? withCommands(page, "Order", order) : []),
    ...(safe.length > 0 ? withCommands(page, "Safe", safeFixes) : []),
  ];
}

/** A labelled line whose commands are kept from wrapping, so that they can be copied. */
function withCommands(page: Page, label: string, text: string, paint = plain): string[] {
  const unbreakable = text.replace(new RegExp(CODE_SPAN, "g"), (command) =>
    command.slice(1, -1).replaceAll(" ", NO_BREAK_SPACE),
  );
  return labelled(page, label, unbreakable, (line) => paint(line.replaceAll(NO_BREAK_SPACE, " ")));
}

/** The lists that follow the findings. Each may be empty. */
function extraSections(page: Page, report: Report, all: boolean): string[][] {
  const some = (title: string, entries: Entry[]): string[] =>
    list(page, title, entries, all ? Infinity : MAX_ENTRIES);
  const every = (title: string, entries: Entry[]): string[] => list(page, title, entries, Infinity);
  const { leads, rereview, gaps, advisor } = report;
  const fixed = rereview?.fixed ?? [];
  return [
    some("Unjudged leads", leads.filter(({ verdict }) => verdict === "unjudged").map(leadEntry)),
    some(
      "Unanswered leads",
      leads.filter(({ verdict }) => verdict === "unanswered").map(leadEntry),
    ),
    every("Suspected injection, dismissed", leads.filter(isDismissedInjection).map(leadEntry)),
    some("Not read", unreadEntries(report)),
    some("Excluded, though named like source", excludedEntries(report, all)),
    some(
      "Fixed since the last review",
      fixed.map((place) => [placeName(place), place.summary]),
    ),
    every("Worth a second look", all || report.scope.kind === "tree" ? gaps.map(gapEntry) : []),
    every("Dropped", all ? droppedEntries(report) : []),
    advisor ? quotation(page, `Second opinion from ${advisor.model}`, advisor.opinion) : [],
    ...(report.followUps ?? []).map(({ date, question, reply, findings }) => {
      const added = findings.length > 0 ? `\nAdded ${findings.join(", ")}.` : "";
      return quotation(page, `Asked on ${dayOf(date)}: ${question}`, reply + added);
    }),
  ];
}

function gapEntry({ file, line, quote, note }: Report["gaps"][number]): Entry {
  return line === undefined
    ? [file, note]
    : [placeName({ file, line }), `${note}\n${quote?.trim()}`];
}

function leadEntry(lead: LeadRow): Entry {
  const others = lead.also.length > 0 ? `, and ${count(lead.also.length, "more place")}` : "";
  const reason = lead.reason ? `\nReason: ${lead.reason}` : "";
  return [placeName(lead), `${lead.summary} (${lead.check}${others})${reason}`];
}

function unreadEntries({ files }: Report): Entry[] {
  return files
    .filter(({ status }) => status === "skipped" || status === "unread")
    .map(({ path, status, reason }) => [path, withReason(status, reason)]);
}

/**
 * Lists excluded files that look like source, since a wrong exclusion would otherwise go unnoticed.
 * Files are grouped by pattern, so that one vendored library cannot crowd out the rest.
 */
function excludedEntries({ files }: Report, all: boolean): Entry[] {
  const excluded = files.filter(
    ({ path, status, pattern }) =>
      status === "excluded" && pattern !== "mode-only" && isSourceFile(path),
  );
  const groups = groupBy(excluded, ({ path, pattern }) => (all ? path : pattern));
  return [...groups.values()].map((group) => [
    listSome(group.map(({ path }) => path)),
    `(${group[0]?.reason})`,
  ]);
}

function droppedEntries({ dropped }: Report): Entry[] {
  return dropped.map((row) => [
    placeName(row),
    `${row.summary}\n${withReason(DROP_REASON_LABELS[row.by], row.reason)}`,
  ]);
}

function list(page: Page, title: string, entries: Entry[], maxEntries: number): string[] {
  if (entries.length === 0) return [];
  const lines = entries.slice(0, maxEntries).flatMap((entry) => entryLines(page, entry));
  const rest = `and ${entries.length - maxEntries} more: inquest show --all`;
  if (entries.length > maxEntries) lines.push(INDENT + page.ink.dim(rest));
  return [page.ink.bold(title), ...lines];
}

function entryLines(page: Page, [place, text]: Entry): string[] {
  const name = revealOnOneLine(place);
  const [first = "", ...rest] = hanging(page, [[INDENT + INDENT, plain]], `${name} ${text}`);
  // The first line is indented less than the lines that continue it.
  return [first.slice(INDENT.length).replace(name, () => page.ink.cyan(name)), ...rest];
}

function quotation(page: Page, title: string, text: string): string[] {
  return [...hanging(page, [], title, page.ink.bold), ...hanging(page, [[INDENT, plain]], text)];
}
