import { groupBy, unique } from "../../core/lists.js";
import { SEVERITIES } from "../../core/vocabulary.js";
import { type Card, indexEntry } from "./cards.js";
import { type Html, html } from "./markup.js";

/** The filters, which assets/report.js brings to life, and the index of cards. */
export function sidebarHtml(cards: Card[]): Html {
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
