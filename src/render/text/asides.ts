// What the text report lists between its findings and its account. Each may be empty.
import { groupBy } from "../../core/lists.js";
import type { LeadRow, Report } from "../../core/report.js";
import { isSourceFile } from "../../core/source-files.js";
import { count, listSome } from "../../core/text.js";
import { revealOnOneLine } from "../escape.js";
import {
  DROP_WORDS,
  dayOf,
  isDismissedInjection,
  placeName,
  withReason,
} from "../finding-words.js";
import { hanging, INDENT, type Page, plain } from "./page.js";

/** A line that opens with its place, and goes on with what is said of it. */
type Entry = [place: string, text: string];

const MOST_ENTRIES = 5;

export function asides(page: Page, report: Report, all: boolean): string[][] {
  const some = (title: string, entries: Entry[]): string[] =>
    list(page, title, entries, all ? Infinity : MOST_ENTRIES);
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
    every("Worth a second look", all ? gaps.map(({ file, note }) => [file, note]) : []),
    every("Dropped", all ? droppedEntries(report) : []),
    advisor ? quotation(page, `Second opinion from ${advisor.model}`, advisor.opinion) : [],
    ...(report.followUps ?? []).map(({ date, question, reply, findings }) => {
      const added = findings.length > 0 ? `\nAdded ${findings.join(", ")}.` : "";
      return quotation(page, `Asked on ${dayOf(date)}: ${question}`, reply + added);
    }),
  ];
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

/** A wrong exclusion would go unseen. Files share a line by cause, so that a library hides no other. */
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
    `${row.summary}\n${withReason(DROP_WORDS[row.by], row.reason)}`,
  ]);
}

function list(page: Page, title: string, entries: Entry[], most: number): string[] {
  if (entries.length === 0) return [];
  const lines = entries.slice(0, most).flatMap((entry) => entryLines(page, entry));
  const rest = `and ${entries.length - most} more: inquest show --all`;
  if (entries.length > most) lines.push(INDENT + page.ink.dim(rest));
  return [page.ink.bold(title), ...lines];
}

function entryLines(page: Page, [place, text]: Entry): string[] {
  const name = revealOnOneLine(place);
  const [first = "", ...rest] = hanging(page, [[INDENT + INDENT, plain]], `${name} ${text}`);
  // The first line stands out to the left of the others.
  return [first.slice(INDENT.length).replace(name, () => page.ink.cyan(name)), ...rest];
}

function quotation(page: Page, title: string, text: string): string[] {
  return [...hanging(page, [], title, page.ink.bold), ...hanging(page, [[INDENT, plain]], text)];
}
