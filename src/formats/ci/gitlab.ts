// Renders a report in GitLab's Code Quality format.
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
    // GitLab hides entries that the target branch's report also has. That run may have been
    // incomplete too, so the fingerprint includes the commit.
    fingerprint: `${INCOMPLETE_RULE}:${report.scope.head}`,
    severity: LEVELS.high,
    location: { path, lines: { begin: 1 } },
  }));
  return renderJson([...issues, ...notices]);
}
