// The card that shows a finding or a lead in the HTML report.
import type { Finding, Place, Proof } from "../../core/finding.js";
import { isShownAsResolved } from "../../core/finding-status.js";
import type { LeadRow, Report } from "../../core/report.js";
import { decidingLines } from "../../core/runners.js";
import { agentPrompt } from "../agent-prompt.js";
import { essentialBlocks, evidenceBlocks } from "../document/findings.js";
import { revealOnOneLine } from "../escape.js";
import {
  type FrameLine,
  frameLines,
  isWorthShowing,
  placeName,
  proofSentence,
  statusLabels,
} from "../finding-text.js";
import { blocksHtml, codeLines, copyableHtml, type Html, html, lineHtml } from "./markup.js";

/** A finding or a lead, as shown at the top of the page, in the index and in the diff. */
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
  body: Html;
  /** A request to fix it, for pasting into a coding agent. */
  prompt?: string;
}

/** Findings by rank, then the leads that a person should see. */
export function cardsOf({ findings, leads }: Report): Card[] {
  return [...findings.map(findingCard), ...leads.filter(isWorthShowing).map(leadCard)];
}

function findingCard(finding: Finding): Card {
  const { file, proof } = finding;
  const reproduced = proof?.reproduced ? proof : undefined;
  // A test that failed has a panel of its own, so the lists of details leave it out.
  const rest = reproduced ? { ...finding, proof: undefined } : finding;
  const closed = isShownAsResolved(finding);
  return {
    id: finding.id,
    place: finding,
    endLine: finding.endLine,
    kind: finding.severity,
    verdict: finding.verdict,
    summary: finding.summary,
    tags: [...(finding.blocking ? ["blocking"] : []), ...statusLabels(finding), finding.category],
    closed,
    body: html`${frameHtml(frameLines(finding), file)}
<div class="facts">${blocksHtml(essentialBlocks(rest), file)}</div>
${reproduced && proofHtml(reproduced, file)}
<details class="facts"><summary>Evidence</summary>${blocksHtml(evidenceBlocks(rest), file)}</details>`,
    prompt: closed ? undefined : agentPrompt(finding, reproduced?.test),
  };
}

function proofHtml(proof: Proof, file: string): Html {
  const { test, testFile, output, patch } = proof;
  const failure = decidingLines(output, testFile).join("\n");
  return html`<section class="proof">
<p><b>Reproduced</b> ${proofSentence(proof)}</p>
${failure && html`<pre class="failure">${failure}</pre>`}
${test && copyableHtml(test, testFile ?? file)}
${patch && html`<p><b>The fix</b></p>${copyableHtml(patch, "fix.diff")}`}
${output && html`<details><summary>The whole output</summary>${copyableHtml(output, "output.txt")}</details>`}
</section>`;
}

function leadCard(lead: LeadRow): Card {
  const quote = lead.quote ? [{ line: lead.line, text: lead.quote, quoted: true }] : [];
  return {
    id: lead.id,
    place: lead,
    endLine: lead.line,
    kind: "lead",
    verdict: lead.verdict,
    summary: lead.summary,
    tags: [lead.verdict, lead.check],
    closed: false,
    body: html`${frameHtml(quote, "")}${lead.reason && html`<p>${lineHtml(lead.reason)}</p>`}`,
  };
}

function frameHtml(lines: FrameLine[], path: string): Html {
  const texts = lines.map(({ text }) => text);
  const code = codeLines(texts, path);
  const rows = lines.map(
    ({ line, quoted }, index) =>
      html`<div class="line${quoted && " cited"}" data-new="${line}">${code[index]}</div>`,
  );
  return html`${rows.length > 0 && html`<div class="lines">${rows}</div>`}`;
}

function badge(card: Card): Html {
  return html`<span class="badge ${colourOf(card)}">${card.id} ${card.kind}</span>`;
}

function colourOf({ closed, kind }: Card): string {
  return closed ? "closed" : kind;
}

export function cardHtml(card: Card): Html {
  const { id, prompt } = card;
  const tags = card.tags.map((tag) => html`<span data-tag="${tag}">${tag}</span> `);
  const place = html`<code>${revealOnOneLine(placeName(card.place))}</code>`;
  return html`<article class="card ${colourOf(card)}" id="${id}" tabindex="-1" data-kind="${card.kind}" data-verdict="${card.verdict}">
<h3>${badge(card)} ${lineHtml(card.summary)}</h3>
<div class="byline"><p class="tags"><a href="#${id}-in-diff" title="Show in the diff">${place}</a> ${tags}</p>
${prompt && html`<button type="button" data-copy=".prompt pre" hidden>Copy prompt</button>`}</div>
${card.body}
${prompt && html`<details class="prompt"><summary>Prompt for a coding agent</summary>${copyableHtml(prompt, "prompt.txt")}</details>`}</article>\n`;
}

/** The line that stands for a card in the diff, and links to it. */
export function markerHtml(card: Card): Html {
  return html`<a class="marker ${colourOf(card)}" id="${card.id}-in-diff" data-card="${card.id}" href="#${card.id}">${badge(card)} ${lineHtml(card.summary)}</a>\n`;
}

export function indexEntry(card: Card): Html {
  return html`<li data-card="${card.id}"><a href="#${card.id}">${badge(card)} ${lineHtml(card.summary)}
<small>${revealOnOneLine(placeName(card.place))}</small></a></li>\n`;
}
