// Renders a report in rdjson, the format that reviewdog reads.
import type { FilePatch } from "../../core/change.js";
import { isInFile } from "../../core/finding.js";
import { isNotebookPath } from "../../core/path-kinds.js";
import type { Report } from "../../core/report.js";
import type { Severity } from "../../core/vocabulary.js";
import { containsMask } from "../../secrets/secret-files.js";
import { forMarkdown, renderJson } from "../escape.js";
import {
  type Annotation,
  annotationsOf,
  describe,
  INCOMPLETE_RULE,
  incompleteNotices,
} from "./annotations.js";

const LEVELS: Record<Severity, string> = {
  critical: "ERROR",
  high: "ERROR",
  medium: "WARNING",
  low: "INFO",
  info: "INFO",
};

/** reviewdog posts the messages as comments, so they are escaped as Markdown. */
export function renderRdjson(report: Report, patches: FilePatch[]): string {
  const notices = incompleteNotices(report).map(({ path, message }) => ({
    message: forMarkdown(message),
    location: { path },
    severity: "ERROR",
    code: { value: INCOMPLETE_RULE },
  }));
  const diagnostics = annotationsOf(report, patches).map(diagnosticOf);
  return renderJson({ source: { name: "inquest" }, diagnostics: [...diagnostics, ...notices] });
}

function diagnosticOf(annotation: Annotation): object {
  const { finding, rule, path, startLine, endLine, related } = annotation;
  const { suggestion, side, verdict } = finding;
  const range = { start: { line: startLine }, end: { line: endLine } };
  const isReplaceable = isInFile(finding) && side !== "old" && !isNotebookPath(path);
  const isOffered =
    suggestion !== undefined &&
    verdict === "confirmed" &&
    isReplaceable &&
    !containsMask(suggestion);
  return {
    message: forMarkdown(describe(finding)),
    location: { path, range },
    severity: LEVELS[finding.severity],
    code: { value: rule },
    suggestions: isOffered ? [{ range, text: suggestion }] : undefined,
    related_locations: related.map((place) => ({
      location: { path: place.path, range: { start: { line: place.line } } },
    })),
  };
}
