import type { FilePatch } from "../../core/patch.js";
import type { Report } from "../../core/report.js";
import { dayOf } from "../finding-words.js";
import { accountSections } from "../record/account.js";
import { planSections } from "../record/plan.js";
import { summaryBlocks, warningBlocks } from "../record/summary.js";
import { surroundingSections } from "../record/surroundings.js";
import { headline, subject, toneOf } from "../run-words.js";
import { cardsOf } from "./cards.js";
import { filesHtml } from "./files.js";
import { blocksHtml, type Html, html, lineHtml } from "./markup.js";
import { coverageHtml, funnelHtml } from "./overview.js";
import { sidebarHtml } from "./sidebar.js";

/** A file that is inlined, with the base64 SHA-256 by which the page's policy allows it. */
export interface Asset extends Html {
  digest: string;
}

export interface Assets {
  style: Asset;
  script: Asset;
}

/** A longer table of coverage starts closed. */
const MOST_OPEN_FILES = 50;

/** One page that holds all it needs, under a policy that allows no request and no other script. */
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
${recordHtml(report)}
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
<p class="subject"><b>Inquest</b> ${subject(report).join(" · ")}</p>
<h1>${headline(report)}</h1>
${warnings.length > 0 && html`<div class="warning">${blocksHtml(warnings)}</div>`}
<div class="overview"><div class="facts">${blocksHtml(summaryBlocks(report))}</div>${funnelHtml(report)}</div>
</header>`;
}

function recordHtml(report: Report): Html {
  const { files } = report;
  const sections = [
    ...planSections(report),
    ...surroundingSections(report),
    ...accountSections(report),
  ].filter(({ blocks }) => blocks.length > 0);
  if (files.length === 0 && sections.length === 0) return html``;
  const coverage = html`<details class="section" id="coverage"${files.length <= MOST_OPEN_FILES && " open"}><summary>Coverage by file and angle</summary>${coverageHtml(report)}</details>`;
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
