// What SARIF, rdjson and GitLab Code Quality share: open findings, placed on the head's lines.
import { type FilePatch, patchLines } from "../../core/change.js";
import { type Finding, isInFile, type Place } from "../../core/finding.js";
import type { Report } from "../../core/report.js";
import { groupBy } from "../../support/lists.js";
import { plainDetailsOf } from "../finding-details.js";
import { dismissalSentence, openFindings, placeName, statusLabels } from "../finding-text.js";
import { factsOf, headline, warnings } from "../run-text.js";

export interface Annotation {
  finding: Finding;
  /**
   * A stable id and never a model's wording, because services treat a changed rule as a new alert.
   */
  rule: string;
  /** The fingerprint, made unique within the run, since services keep one result for each. */
  identity: string;
  path: string;
  startLine: number;
  endLine: number;
  /** The finding's other places. */
  related: { path: string; line: number }[];
}

/** Resolved findings are left out, which is how these services learn to close their alerts. */
export function annotationsOf(report: Report, patches: FilePatch[]): Annotation[] {
  const checks = new Set(report.checks.map(({ id }) => id));
  const sharing = groupBy(report.findings, ({ fingerprint }) => fingerprint);
  return openFindings(report.findings).map((finding) => {
    const { fingerprint, source, category, also } = finding;
    const occurrence = sharing.get(fingerprint)?.indexOf(finding) ?? 0;
    return {
      finding,
      rule: checks.has(source) ? source : (finding.rule?.id ?? category),
      identity: occurrence === 0 ? fingerprint : `${fingerprint}:${occurrence + 1}`,
      ...rangeOf(finding, report, patches),
      related: also
        .filter(isInFile)
        .map((place) => ({ path: place.file, line: headLine(place, patches) })),
    };
  });
}

function rangeOf(
  finding: Finding,
  report: Report,
  patches: FilePatch[],
): Pick<Annotation, "path" | "startLine" | "endLine"> {
  if (!isInFile(finding)) return { path: fallbackPath(report), startLine: 1, endLine: 1 };
  const startLine = headLine(finding, patches);
  const endLine = finding.side === "old" ? startLine : Math.max(startLine, finding.endLine);
  return { path: finding.file, startLine, endLine };
}

/**
 * The file for a finding that has none, since each service requires a real path. A file with added
 * lines is preferred, because it is sure to exist in the head.
 */
function fallbackPath({ files }: Report): string {
  return (files.find(({ added }) => added > 0) ?? files[0])?.path ?? ".";
}

/**
 * These formats can point only at the head, so a removed line maps to the line that is now in its
 * place.
 */
function headLine(place: Place, patches: FilePatch[]): number {
  if (place.side !== "old") return Math.max(1, place.line);
  const hunks = patches.filter(({ path }) => path === place.file).flatMap((patch) => patch.hunks);
  for (const lines of hunks.map(patchLines)) {
    const index = lines.findIndex(({ oldLine }) => oldLine === place.line);
    if (index < 0) continue;
    const kept =
      lines.slice(index).find(({ newLine }) => newLine) ?? lines.findLast(({ newLine }) => newLine);
    return kept?.newLine ?? 1;
  }
  return 1;
}

/** The summary, followed by the facts that these formats have no field for. */
function titleOf(finding: Finding): string {
  const tags = statusLabels(finding).filter((word) => word !== "confirmed");
  if (finding.side === "old") tags.push(`about removed line ${finding.line}`);
  if (!isInFile(finding)) {
    tags.push(`about ${placeName(finding).replace(/[()]/g, "")}, not this file`);
  }
  const dismissal = dismissalSentence(finding);
  if (dismissal) tags.push(dismissal);
  return tags.length > 0 ? `${finding.summary} (${tags.join(", ")})` : finding.summary;
}

/** The title and then the details, each as a paragraph of plain text. */
export function messageParts(finding: Finding, view: "annotation" | "gitlab"): string[] {
  const details = factsOf(plainDetailsOf(finding, view));
  return [titleOf(finding), ...details.map(([label, text]) => `${label}: ${text}`)].filter(Boolean);
}

export function describe(finding: Finding): string {
  return messageParts(finding, "annotation").join("\n\n");
}

export const INCOMPLETE_RULE = "incomplete-review";

/**
 * An extra entry that marks an incomplete run. Without it, a format that has no status field would
 * make the run look clean.
 */
export function incompleteNotices(report: Report): { path: string; message: string }[] {
  if (report.status !== "incomplete") return [];
  const unread = report.files.find(({ status }) => status === "unread" || status === "skipped");
  const path = unread?.path ?? fallbackPath(report);
  return [{ path, message: [headline(report), ...warnings(report).slice(0, 1)].join(". ") }];
}
