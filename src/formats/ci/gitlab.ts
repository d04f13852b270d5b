import type { FilePatch } from "../../core/change.js";
import type { Report } from "../../core/report.js";
import type { Severity } from "../../core/vocabulary.js";
import { renderJson, revealOnOneLine } from "../escape.js";
import { annotationsOf, INCOMPLETE_RULE, incompleteNotices, messageParts } from "./annotations.js";

const LEVELS: Record<Severity, string> = {
  critical: "blocker",
  high: "critical",
  medium: "major",
  low: "minor",
  info: "info",
};

/** GitLab's Code Quality report. */
export function renderGitlab(report: Report, patches: FilePatch[]): string {
  const issues = annotationsOf(report, patches).map((annotation) => ({
    description: revealOnOneLine(messageParts(annotation.finding, "gitlab").join(" · ")),
    check_name: annotation.rule,
    fingerprint: annotation.identity,
    severity: LEVELS[annotation.finding.severity],
    location: {
      path: annotation.path,
      lines: { begin: annotation.startLine, end: annotation.endLine },
    },
  }));
  const notices = incompleteNotices(report).map(({ path, message }) => ({
    description: revealOnOneLine(message),
    check_name: INCOMPLETE_RULE,
    // GitLab shows only what the target branch's report lacks, and that run may be incomplete too.
    fingerprint: `${INCOMPLETE_RULE}:${report.scope.head}`,
    severity: LEVELS.high,
    location: { path, lines: { begin: 1 } },
  }));
  return renderJson([...issues, ...notices]);
}
