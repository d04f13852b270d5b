// The full report's summary, and its tables of rules, checks, leads, files, passes and cost.
import type { Dropped } from "../../core/finding.js";
import type { FileRow, Report } from "../../core/report.js";
import { unique } from "../../support/lists.js";
import { withCommas } from "../../support/text.js";
import { DROP_REASON_LABELS, withReason } from "../finding-text.js";
import {
  lacksModel,
  NO_MODEL,
  price,
  runFacts,
  suggestNextStep,
  warnings,
  wasRead,
} from "../run-text.js";
import {
  at,
  type Block,
  code,
  type DocumentSection,
  labelledList,
  list,
  paragraph,
  series,
  table,
} from "./blocks.js";

/** The reasons, if any, why the result cannot be relied on. */
export function warningBlocks(report: Report): Block[] {
  return [...paragraph(lacksModel(report) ? NO_MODEL : undefined), ...list(warnings(report))];
}

export function summaryBlocks(report: Report, facts = runFacts(report)): Block[] {
  return labelledList([
    ...facts,
    ...report.notes.map((note): [string, string] => ["Note", note]),
    ["Next", suggestNextStep(report)],
  ]);
}

export function runDetailSections(report: Report): DocumentSection[] {
  return [...coverageSections(report), ...droppedSections(report), costSection(report)];
}

export function coverageSections(report: Report): DocumentSection[] {
  const gapRows = report.gaps.map(({ file, line, quote, note }) => [
    code(line ? `${file}:${line}` : file),
    quote ? [`${note}: `, code(quote.trim())] : note,
  ]);
  return [
    { title: "Worth a second look", blocks: table(["File", "Note"], gapRows) },
    { title: "Rules", blocks: ruleBlocks(report) },
    { title: "Checks", blocks: checkBlocks(report) },
    { title: "Leads", blocks: leadBlocks(report) },
    { title: "Files not read", blocks: unreadBlocks(report) },
    { title: "Passes", blocks: passBlocks(report) },
  ];
}

export function droppedSections({ dropped }: Report): DocumentSection[] {
  return [
    { title: "Refuted candidates", blocks: droppedBlocks(dropped.filter(isRefuted)) },
    {
      title: "Other dropped candidates",
      blocks: droppedBlocks(dropped.filter((row) => !isRefuted(row))),
    },
  ];
}

export function costSection(report: Report): DocumentSection {
  return { title: "Cost by role", blocks: usageBlocks(report) };
}

/** Only Markdown uses this section, because the HTML report has its own table of every file. */
export function filesReadSection({ files, map }: Report): DocumentSection {
  const mapped = new Map(map.files.map((file) => [file.path, file]));
  const read = files.filter(wasRead);
  const [readers, ...otherReaders] = unique(read.map(readersOf));
  const isUniform = otherReaders.length === 0;
  const rows = read.map((file) => [
    file.oldPath ? [code(file.path), ", was ", code(file.oldPath)] : code(file.path),
    `+${file.added} −${file.removed}`,
    mapped.get(file.path)?.role,
    series((mapped.get(file.path)?.symbols ?? []).map(code)),
    isUniform ? undefined : readersOf(file),
  ]);
  const blocks = [
    ...table(["File", "Lines", "Role", "Symbols", "Read by"], rows),
    ...labelledList([["Read by", isUniform ? readers : undefined]]),
  ];
  return { title: "Files", blocks };
}

function readersOf({ readBy, carried }: FileRow): string {
  return (readBy.join(", ") || "checks only") + (carried ? " (carried over)" : "");
}

function ruleBlocks({ rules }: Report): Block[] {
  const rows = rules.map(({ id, source, because, verdict, reason, carried }) => [
    id,
    source === id ? undefined : code(source),
    because,
    withReason(verdict, reason) + (carried ? " (carried over)" : ""),
  ]);
  return table(["Rule", "Source", "Loaded because", "Verdict"], rows);
}

function checkBlocks({ checks }: Report): Block[] {
  const passed = checks.filter(({ status, detail }) => status === "pass" && !detail);
  const rows = checks
    .filter((check) => !passed.includes(check))
    .map(({ id, title, status, detail }) => [id, title, status, detail]);
  return [
    ...table(["Check", "Looks for", "Status", "Detail"], rows),
    ...labelledList([["Passed", passed.map(({ id }) => id).join(", ")]]),
  ];
}

function leadBlocks({ leads, findings }: Report): Block[] {
  const rows = leads.map((lead) => {
    const finding = findings.find((candidate) => candidate.lead === lead.id);
    return [
      lead.id,
      lead.check,
      series([lead, ...lead.also].map(at)),
      lead.summary,
      finding ? `${lead.verdict} as ${finding.id}` : lead.verdict,
      lead.reason,
    ];
  });
  return table(["Lead", "Check", "Place", "Summary", "Verdict", "Reason"], rows);
}

function unreadBlocks({ files, scope }: Report): Block[] {
  const rows = files
    .filter((file) => !wasRead(file))
    .map(({ path, status, reason, pattern }) => [
      code(path),
      status,
      reason,
      pattern && code(pattern),
    ]);
  const leftOut = scope.leftOut.map((path) => [code(path), "left out", "outside `--path`", ""]);
  return table(["File", "Status", "Reason", "Pattern"], [...rows, ...leftOut]);
}

function passBlocks({ passes }: Report): Block[] {
  const rows = passes.map(({ name, status, candidates, reason }) => [
    name,
    status.replace("-", " "),
    status === "not-sent" ? undefined : String(candidates),
    reason,
  ]);
  return table(["Pass", "Status", "Candidates", "Note"], rows);
}

function isRefuted({ by }: Dropped): boolean {
  return by === "verifier";
}

function droppedBlocks(dropped: Dropped[]): Block[] {
  const rows = dropped.map((row) => [
    at(row),
    row.summary,
    row.source,
    isRefuted(row) ? row.reason : withReason(DROP_REASON_LABELS[row.by], row.reason),
  ]);
  return table(["Place", "Claim", "From", "Reason"], rows);
}

function usageBlocks({ model, usage }: Report): Block[] {
  if (model === "host") return [];
  const rows = Object.entries(usage.byRole)
    .filter(([, { requests }]) => requests > 0)
    .map(([role, used]) => {
      const { requests, inputTokens, cachedTokens, outputTokens, seconds } = used;
      const figures = [requests, inputTokens, cachedTokens, outputTokens, Math.round(seconds)];
      return [role, ...figures.map(withCommas), price(used)];
    });
  return table(["Role", "Requests", "Tokens in", "Cached", "Tokens out", "Seconds", "Cost"], rows);
}
