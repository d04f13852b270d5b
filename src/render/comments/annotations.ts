// Workflow commands, by which GitHub Actions marks lines for a job that may not comment.
import { type Finding, isInFile } from "../../core/finding.js";
import type { Report } from "../../core/report.js";
import { truncate } from "../../core/text.js";
import { forTerminal, revealOnOneLine } from "../escape.js";
import { dismissalSentence, openFindings } from "../finding-words.js";
import { headline, warnings } from "../run-words.js";

/** Actions shows no more than this many of each kind for a step. */
const MOST_OF_A_KIND = 10;
const MESSAGE_CHARS = 2000;

export function annotations(report: Report): string[] {
  const findings = openFindings(report.findings).filter(({ held }) => !held);
  const errors = findings.filter(({ blocking }) => blocking).map(annotation);
  const others = findings.filter(({ blocking }) => !blocking).map(annotation);
  if (report.status === "incomplete") {
    errors.unshift(command("error", {}, [headline(report), ...warnings(report)].join("\n")));
  }
  return [...errors.slice(0, MOST_OF_A_KIND), ...others.slice(0, MOST_OF_A_KIND)];
}

function annotation(finding: Finding): string {
  const { file, line, endLine, severity, summary, impact, fix } = finding;
  // A removed line has no number in the head, which is all that an annotation can point at.
  const lines: Record<string, number> = finding.side === "old" ? {} : { line, endLine };
  const title = `Inquest: ${severity}`;
  const properties: Record<string, string | number> = isInFile(finding)
    ? { file, ...lines, title }
    : { title };
  const message = [summary, dismissalSentence(finding), `Impact: ${impact}`, `Fix: ${fix}`]
    .filter(Boolean)
    .join("\n");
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
