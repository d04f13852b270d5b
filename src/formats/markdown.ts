// Renders the full report of a run as Markdown.
import type { Report } from "../core/report.js";
import {
  type Block,
  type DocumentSection,
  type Line,
  paragraph,
  spansOf,
} from "./document/blocks.js";
import { findingSections } from "./document/findings.js";
import { fixPlanSections } from "./document/fix-plan.js";
import {
  runDetailSections,
  filesReadSection,
  summaryBlocks,
  warningBlocks,
} from "./document/summary.js";
import { relatedCodeSections } from "./document/related-code.js";
import {
  asParagraph,
  codeBlock,
  disarmCommands,
  forMarkdown,
  inlineCode,
  inlineMarkdown,
  jsonInMarkup,
} from "./escape.js";
import { headline, headerParts } from "./run-text.js";

export function renderMarkdown(report: Report): string {
  const sections: DocumentSection[] = [
    { title: "Warnings", blocks: warningBlocks(report) },
    { title: "Summary", blocks: summaryBlocks(report) },
    ...findingSections(report),
    ...fixPlanSections(report),
    ...relatedCodeSections(report),
    filesReadSection(report),
    ...runDetailSections(report),
    { title: "Learning", blocks: paragraph(report.learning) },
  ];
  const parts = [
    frontMatter(report),
    `# ${headline(report)}`,
    inlineMarkdown(`Inquest · ${headerParts(report).join(" · ")}`),
    ...sections
      .filter(({ blocks }) => blocks.length > 0)
      .flatMap(({ title, blocks }) => [`## ${title}`, ...blocks.map(blockMarkdown)]),
  ];
  return `${disarmCommands(parts.join("\n\n"))}\n`;
}

/**
 * Each value is written as JSON, which is valid YAML and is harmless in a viewer that reads front
 * matter as Markdown.
 */
function frontMatter(report: Report): string {
  const { run, date, status, level, model, blockers, exitCode, scope, gate } = report;
  const fields = {
    run,
    date,
    status,
    scope: scope.kind,
    branch: scope.branch,
    base: scope.base,
    head: scope.head,
    level,
    model,
    findings: report.findings.length,
    blockers,
    failOn: gate.failOn,
    exitCode,
  };
  const lines = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}: ${jsonInMarkup(value)}`);
  return ["---", ...lines, "---"].join("\n");
}

function blockMarkdown(block: Block): string {
  switch (block.kind) {
    case "heading":
      return `### ${lineMarkdown(block.line)}`;
    case "paragraph":
      return asParagraph(lineMarkdown(block.line));
    case "quote":
      return forMarkdown(block.text.trim()).replace(/^/gm, "> ").replace(/ $/gm, "");
    case "code":
      return codeBlock(block.text, block.language);
    case "list":
      return block.items
        .map((item, index) => {
          const marker = block.ordered ? `${index + 1}.` : "-";
          return `${marker} ${asParagraph(lineMarkdown(item))}`;
        })
        .join("\n");
    case "table":
      return [block.header, block.header.map(() => "---"), ...block.rows]
        .map((row) => `| ${row.map(lineMarkdown).join(" | ")} |`)
        .join("\n");
  }
}

export function lineMarkdown(line: Line): string {
  const parts = spansOf(line).map((span) => {
    if (typeof span === "string") return inlineMarkdown(span);
    return "code" in span ? inlineCode(span.code) : `**${inlineMarkdown(span.label)}:**`;
  });
  return parts.join("");
}
