// Renders the full report of a run as one self-contained HTML page.
import type { FilePatch } from "../../core/change.js";
import type { Report } from "../../core/report.js";
import { SEVERITIES } from "../../core/vocabulary.js";
import { groupBy, unique } from "../../support/lists.js";
import { count } from "../../support/text.js";
import { fixPlanSections } from "../document/fix-plan.js";
import { runDetailSections, summaryBlocks, warningBlocks } from "../document/summary.js";
import { relatedCodeSections } from "../document/related-code.js";
import { revealOnOneLine } from "../escape.js";
import { dayOf } from "../finding-text.js";
import { headline, headerParts, toneOf } from "../run-text.js";
import { type Card, cardsOf, indexEntry } from "./cards.js";
import { filesHtml } from "./diff.js";
import { blocksHtml, type Html, html, lineHtml, tableHtml } from "./markup.js";

/** An inlined file, with the base64 SHA-256 by which the content security policy allows it. */
export interface Asset extends Html {
  digest: string;
}

interface Assets {
  style: Asset;
  script: Asset;
}

/** The coverage table starts collapsed when it has more files than this. */
const MAX_OPEN_FILES = 50;

/** The page's content security policy allows no request, and no script but its own. */
export function renderHtml(
  report: Report,
  patches: FilePatch[],
  { style, script }: Assets,
): string {
  const cards = cardsOf(report);
  const policy = `default-src 'none'; style-src 'sha256-${style.digest}'; script-src 'sha256-${script.digest}'; base-uri 'none'; form-action 'none'`;
  const page = html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${headline(report)} · Inquest</title>
<style>${style}</style>
</head>
<body>
${headerHtml(report)}
${sidebarHtml(cards)}
<main>
${report.files.length > 0 && html`<h2>Changes</h2>`}
${filesHtml(report, patches, cards)}
${sectionsHtml(report)}
</main>
${footerHtml(report)}
<script type="module">${script}</script>
</body>
</html>
`;
  return page.source;
}

function headerHtml(report: Report): Html {
  const warnings = warningBlocks(report);
  return html`<header class="${toneOf(report)}">
<p class="subject"><b>Inquest</b> ${headerParts(report).join(" · ")}</p>
<h1>${headline(report)}</h1>
${warnings.length > 0 && html`<div class="warning">${blocksHtml(warnings)}</div>`}
<div class="overview"><div class="facts">${blocksHtml(summaryBlocks(report))}</div>${funnelHtml(report)}</div>
</header>`;
}

function sectionsHtml(report: Report): Html {
  const { files } = report;
  const sections = [
    ...fixPlanSections(report),
    ...relatedCodeSections(report),
    ...runDetailSections(report),
  ].filter(({ blocks }) => blocks.length > 0);
  if (files.length === 0 && sections.length === 0) return html``;
  const coverage = html`<details class="section" id="coverage"${files.length <= MAX_OPEN_FILES && " open"}><summary>Coverage by file and angle</summary>${coverageHtml(report)}</details>`;
  const rest = sections.map(
    ({ title, blocks }) =>
      html`<details class="section"><summary>${title}</summary>${blocksHtml(blocks)}</details>\n`,
  );
  return html`<h2>The record</h2>${files.length > 0 && coverage}${rest}`;
}

function footerHtml({ run, date, scope, exitCode, learning }: Report): Html {
  return html`<footer>
<p>Run <code>${run}</code> of ${dayOf(date)}, from <code>${scope.base}</code> to <code>${scope.head}</code>. Exit code ${exitCode}.</p>
${learning && html`<p>${lineHtml(learning)}</p>`}
</footer>`;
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
  return tableHtml(["File", "Role", "Status", ...angles], rows);
}

/** The index of cards and the filters, whose behaviour is in assets/report.js. */
function sidebarHtml(cards: Card[]): Html {
  return html`<nav aria-label="Findings">
<form id="filters" role="search" autocomplete="off" hidden>
<input type="search" name="text" placeholder="Filter by path or words" aria-label="Filter by path or words">
${cards.length > 0 && cardFilters(cards)}
<p id="shown" role="status"></p>
<p class="keys"><kbd>j</kbd> <kbd>k</kbd> findings <kbd>n</kbd> <kbd>p</kbd> files <kbd>/</kbd> filter <kbd>Esc</kbd> clear</p>
</form>
<ol id="index">${cards.map(indexEntry)}</ol>
</nav>`;
}

function cardFilters(cards: Card[]): Html {
  const byKind = groupBy(cards, ({ kind }) => kind);
  const boxes = [...SEVERITIES, "lead"].map((kind) => {
    const amount = byKind.get(kind)?.length;
    if (amount === undefined) return undefined;
    return html`<label><input type="checkbox" name="kind" value="${kind}" checked> ${kind} <small>${amount}</small></label>`;
  });
  const verdicts = unique(cards.map(({ verdict }) => verdict));
  return html`<fieldset aria-label="Severity">${boxes}</fieldset>
<select name="verdict" aria-label="Verdict"><option value="">Any verdict</option>${verdicts.map((verdict) => html`<option>${verdict}</option>`)}</select>
<label><input type="checkbox" name="flagged"> Only files with findings</label>`;
}
