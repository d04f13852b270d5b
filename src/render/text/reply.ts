import type { Finding } from "../../core/finding.js";
import type { Report } from "../../core/report.js";
import { disarmCommands } from "../escape.js";
import { headline } from "../run-words.js";
import { findingLines } from "./finding.js";
import { createPage, hanging } from "./page.js";

/** The answer to a question, the findings that it added, and where the run now stands. */
export function renderReply(
  report: Report,
  reply: string,
  added: readonly Finding[],
  view: { color: boolean; width?: number },
): string {
  const page = createPage(view.color, view.width);
  const blocks = [
    hanging(page, [], reply),
    ...added.map((finding) => findingLines(page, finding)),
    hanging(page, [], headline(report), page.ink.bold),
  ];
  return `${disarmCommands(blocks.map((lines) => lines.join("\n")).join("\n\n"))}\n`;
}
