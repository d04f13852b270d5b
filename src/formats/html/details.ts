// The folded sections of the HTML report, each of which answers one question about the review.
import type { Report } from "../../core/report.js";
import { unique } from "../../support/lists.js";
import { count } from "../../support/text.js";
import { type DocumentSection, labelledList, under } from "../document/blocks.js";
import { fixPlanSections } from "../document/fix-plan.js";
import { relatedCodeSections } from "../document/related-code.js";
import { costSection, coverageSections, droppedSections } from "../document/summary.js";
import { revealOnOneLine } from "../escape.js";
import { runFacts } from "../run-text.js";
import { blocksHtml, type Html, html, tableHtml } from "./markup.js";

export function detailsHtml(report: Report): Html {
  const facts = html`<div class="overview"><div class="facts">${blocksHtml(labelledList(runFacts(report)))}</div>${funnelHtml(report)}</div>`;
  const overview =
    report.files.length > 0 ? html`${facts}<h3>Files</h3>${coverageHtml(report)}` : undefined;
  const folds = [
    foldHtml("What to do next", fixPlanSections(report)),
    foldHtml("What was ruled out", droppedSections(report)),
    foldHtml("What was checked", [...coverageSections(report), costSection(report)], overview),
    foldHtml("Related code", relatedCodeSections(report)),
  ];
  return html`${folds.some(Boolean) && html`<h2>About this review</h2>`}${folds}`;
}

/** Its title lists what it holds, so that nobody has to open it to find out. */
function foldHtml(name: string, sections: DocumentSection[], opening?: Html): Html | undefined {
  const filled = sections.filter(({ blocks }) => blocks.length > 0);
  if (filled.length === 0 && !opening) return undefined;
  const contents = filled.map(({ title }) => title).join(" · ");
  const blocks = filled.flatMap(({ title, blocks }) => under(title, blocks));
  return html`<details class="section"><summary>${name} <small>${contents}</small></summary>${opening}${blocksHtml(blocks)}</details>\n`;
}

/** Shows how many candidates were left after each stage. A stage that removed none is left out. */
function funnelHtml({ candidates, merged, dropped, findings, blockers }: Report): Html {
  if (candidates === 0) return html``;
  const refuted = dropped.filter(({ by }) => by === "verifier").length;
  const screened = dropped.length - refuted;
  const distinct = candidates - screened - merged;
  const stages: [amount: number, label: string, isDrawn: boolean][] = [
    [candidates, candidates === 1 ? "candidate" : "candidates", true],
    [candidates - screened, `after ${screened} dropped`, screened > 0],
    [distinct, `after ${count(merged, "duplicate")}`, merged > 0],
    [
      findings.length,
      refuted > 0 ? `kept, ${refuted} refuted` : "kept",
      findings.length !== distinct,
    ],
    [blockers, "blocking", true],
  ];
  const rows = stages
    .filter(([, , isDrawn]) => isDrawn)
    .map(
      ([amount, label]) =>
        html`<li><progress max="${candidates}" value="${amount}" aria-hidden="true"></progress><span><b>${amount}</b> ${label}</span></li>`,
    );
  return html`<ol class="funnel" aria-label="From candidates to findings">${rows}</ol>`;
}

/** A table of which pass read which file. */
function coverageHtml({ files, passes, map }: Report): Html {
  const failed = passes.filter(({ status }) => status === "failed").map(({ name }) => name);
  const angles = unique([...files.flatMap(({ readBy }) => readBy), ...failed]);
  const roles = new Map(map.files.map(({ path, role }) => [path, role]));
  const rows = files.map(({ path, status, readBy, carried }) => {
    const name = revealOnOneLine(path);
    const marks = angles.map((angle) => html`<td>${readBy.includes(angle) ? "✓" : "–"}</td>`);
    const state = html`<span data-tag="${status}">${status}</span>${carried && " (carried over)"}`;
    return html`<tr data-path="${name}"><td><code>${name}</code></td><td>${roles.get(path)}</td><td>${state}</td>${marks}</tr>\n`;
  });
  return html`<div id="coverage">${tableHtml(["File", "Role", "Status", ...angles], rows)}</div>`;
}
