// Renders the full report of a run as one self-contained HTML page.
import type { FilePatch } from "../../core/change.js";
import type { Report } from "../../core/report.js";
import { SEVERITIES } from "../../core/vocabulary.js";
import { groupBy, unique } from "../../support/lists.js";
import { summaryBlocks, warningBlocks } from "../document/summary.js";
import { dayOf } from "../finding-text.js";
import { headline, headerParts, runFacts, toneOf } from "../run-text.js";
import { type Card, cardHtml, cardsOf, indexEntry } from "./cards.js";
import { detailsHtml } from "./details.js";
import { filesHtml } from "./diff.js";
import { blocksHtml, type Html, html, lineHtml } from "./markup.js";

/** An inlined file, with the base64 SHA-256 by which the content security policy allows it. */
export interface Asset extends Html {
  digest: string;
}

interface Assets {
  style: Asset;
  script: Asset;
}

/** The facts that say how far the result can be trusted. The others are among the details. */
const HEADER_FACTS = ["Files", "Tests", "Mode", "Loop", "Debt"];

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
${cards.map(cardHtml)}
${detailsHtml(report)}
${report.files.length + cards.length > 0 && html`<h2>Changes</h2>`}
${filesHtml(report, patches, cards)}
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
  const facts = runFacts(report).filter(([label]) => HEADER_FACTS.includes(label));
  return html`<header class="${toneOf(report)}">
<p class="subject"><b>Inquest</b> ${headerParts(report).join(" · ")}</p>
<h1>${headline(report)}</h1>
${warnings.length > 0 && html`<div class="warning">${blocksHtml(warnings)}</div>`}
<div class="facts">${blocksHtml(summaryBlocks(report, facts))}</div>
</header>`;
}

function footerHtml({ run, date, scope, exitCode, learning }: Report): Html {
  return html`<footer>
<p>Run <code>${run}</code> of ${dayOf(date)}, from <code>${scope.base}</code> to <code>${scope.head}</code>. Exit code ${exitCode}.</p>
${learning && html`<p>${lineHtml(learning)}</p>`}
</footer>`;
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
