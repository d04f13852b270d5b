// The card that shows a finding or a lead in the HTML report.
import type { Finding, Place } from "../../core/finding.js";
import { isShownAsResolved } from "../../core/finding-status.js";
import type { LeadRow, Report } from "../../core/report.js";
import { essentialBlocks, evidenceBlocks } from "../document/findings.js";
import { revealOnOneLine } from "../escape.js";
import { frameLines, isWorthShowing, placeName, statusLabels } from "../finding-text.js";
import { blocksHtml, type Html, html, lineHtml } from "./markup.js";

/** A finding or a lead, as shown in the diff and in the index. */
export interface Card {
  id: string;
  place: Place;
  endLine: number;
  /** The value that the filters match: a severity, or `lead`. */
  kind: string;
  verdict: string;
  summary: string;
  tags: string[];
  closed: boolean;
  /** The quoted code, which is shown when the diff does not contain the card's line. */
  frame: Html;
  body: Html;
}

/** Findings by rank, then the leads that a person should see. */
export function cardsOf({ findings, leads }: Report): Card[] {
  return [...findings.map(findingCard), ...leads.filter(isWorthShowing).map(leadCard)];
}

function findingCard(finding: Finding): Card {
  const rows = frameLines(finding).map(({ line, text, quoted }) => frameRow(line, text, quoted));
  return {
    id: finding.id,
    place: finding,
    endLine: finding.endLine,
    kind: finding.severity,
    verdict: finding.verdict,
    summary: finding.summary,
    tags: [...(finding.blocking ? ["blocking"] : []), ...statusLabels(finding), finding.category],
    closed: isShownAsResolved(finding),
    frame: html`<div class="lines">${rows}</div>`,
    body: html`<div class="facts">${blocksHtml(essentialBlocks(finding))}</div>
<details class="facts"><summary>Evidence</summary>${blocksHtml(evidenceBlocks(finding))}</details>`,
  };
}

function leadCard(lead: LeadRow): Card {
  return {
    id: lead.id,
    place: lead,
    endLine: lead.line,
    kind: "lead",
    verdict: lead.verdict,
    summary: lead.summary,
    tags: [lead.verdict, lead.check],
    closed: false,
    frame: html`<div class="lines">${lead.quote && frameRow(lead.line, lead.quote, true)}</div>`,
    body: html`${lead.reason && html`<p>${lineHtml(lead.reason)}</p>`}`,
  };
}

function frameRow(line: number, text: string, quoted: boolean): Html {
  return html`<div class="line${quoted && " cited"}" data-new="${line}">${text}</div>`;
}

function badge({ id, kind, closed }: Card): Html {
  return html`<span class="badge ${closed ? "closed" : kind}">${id} ${kind}</span>`;
}

export function cardHtml(card: Card, { framed }: { framed: boolean }): Html {
  const tags = card.tags.map((tag) => html`<span data-tag="${tag}">${tag}</span> `);
  return html`<article class="card ${card.closed ? "closed" : card.kind}" id="${card.id}" tabindex="-1" data-kind="${card.kind}" data-verdict="${card.verdict}">
<h3>${badge(card)} ${lineHtml(card.summary)}</h3>
<p class="tags"><code>${revealOnOneLine(placeName(card.place))}</code> ${tags}</p>
${framed && card.frame}${card.body}</article>\n`;
}

export function indexEntry(card: Card): Html {
  return html`<li data-card="${card.id}"><a href="#${card.id}">${badge(card)} ${lineHtml(card.summary)}
<small>${revealOnOneLine(placeName(card.place))}</small></a></li>\n`;
}
