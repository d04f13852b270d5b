// Writes findings as GitHub Actions annotations, for a job that may not comment.
import { type Finding, isInFile } from "../core/finding.js";
import type { Report } from "../core/report.js";
import { forTerminal, revealOnOneLine } from "../formats/escape.js";
import { plainDetailsOf } from "../formats/finding-details.js";
import { dismissalSentence, isOnlyCounted, openFindings } from "../formats/finding-text.js";
import { headline, warnings } from "../formats/run-text.js";
import { truncate } from "../support/text.js";

/** Actions shows at most this many errors, and this many warnings, for one step. */
const MAX_PER_LEVEL = 10;
const MAX_MESSAGE_CHARS = 2000;

export function annotations(report: Report): string[] {
  const findings = openFindings(report.findings).filter((finding) => !isOnlyCounted(finding));
  const errors = findings.filter(({ blocking }) => blocking).map(annotation);
  const others = findings.filter(({ blocking }) => !blocking).map(annotation);
  if (report.status === "incomplete") {
    errors.unshift(command("error", {}, [headline(report), ...warnings(report)].join("\n")));
  }
  return [...errors.slice(0, MAX_PER_LEVEL), ...others.slice(0, MAX_PER_LEVEL)];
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
  const message = forTerminal(truncate(text, MAX_MESSAGE_CHARS)).replace(
    /[%\n]/g,
    encodeURIComponent,
  );
  return `::${`${name} ${pairs.join(",")}`.trim()}::${message}`;
}
