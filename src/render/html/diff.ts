import { type Hunk, type PatchLine, patchLines } from "../../core/patch.js";
import { count, truncate } from "../../core/text.js";
import { type Card, cardHtml } from "./cards.js";
import { type Html, html } from "./markup.js";

/** Unchanged lines further than this from a change or a finding are folded away. */
const CONTEXT_LINES = 3;
const SHORTEST_FOLD = 3;
const LONGEST_LINE = 1000;

const LINE_CLASSES = { " ": "line", "+": "line added", "-": "line removed" };

interface Row extends PatchLine {
  cited: boolean;
  /** The cards that stand under it. */
  cards: Card[];
}

/** A file's hunks, cut to `most` lines, with each card under the last line that it quotes. */
export function diffHtml(hunks: Hunk[], cards: Card[], most: number): Html {
  const unplaced = new Set(cards);
  const parts: Html[] = [];
  let room = most;
  for (const hunk of hunks) {
    const lines = patchLines({ ...hunk, lines: hunk.lines.slice(0, Math.max(0, room)) });
    room -= hunk.lines.length;
    if (lines.length > 0) parts.push(hunkHtml(rowsOf(lines, unplaced)));
  }
  const apart = [...unplaced].map((card) => cardHtml(card, { framed: true }));
  const cut = room < 0 && `${count(-room, "more line")} not shown, to keep this page quick.`;
  return html`${apart}${parts}${cut && html`<p class="aside">${cut}</p>`}`;
}

/** Takes the cards that it places out of `unplaced`. */
function rowsOf(lines: PatchLine[], unplaced: Set<Card>): Row[] {
  const rows = lines.map((line): Row => ({ ...line, cited: false, cards: [] }));
  for (const card of unplaced) {
    const quoted = rows.filter((row) => isQuoted(row, card));
    if (quoted.length === 0) continue;
    for (const row of quoted) row.cited = true;
    quoted.at(-1)?.cards.push(card);
    unplaced.delete(card);
  }
  return rows;
}

function isQuoted({ oldLine, newLine }: Row, { place, endLine }: Card): boolean {
  const line = place.side === "old" ? oldLine : newLine;
  return line !== undefined && line >= place.line && line <= endLine;
}

function hunkHtml(rows: Row[]): Html {
  const runs: { near: boolean; lines: Html[] }[] = [];
  for (const [index, row] of rows.entries()) {
    const near = isNear(rows, index);
    const last = runs.at(-1);
    if (last?.near === near) last.lines.push(rowHtml(row));
    else runs.push({ near, lines: [rowHtml(row)] });
  }
  const parts = runs.map(({ near, lines }) => {
    if (near || lines.length < SHORTEST_FOLD) return lines;
    return html`<details class="fold"><summary>${count(lines.length, "unchanged line")}</summary>${lines}</details>`;
  });
  return html`<div class="lines">${parts}</div>\n`;
}

function isNear(rows: Row[], index: number): boolean {
  const around = rows.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1);
  return around.some(({ mark, cited }) => cited || mark !== " ");
}

function rowHtml({ mark, text, oldLine, newLine, cited, cards }: Row): Html {
  const shown = truncate(text.replace(/\r$/, ""), LONGEST_LINE);
  const below = cards.map((card) => cardHtml(card, { framed: false }));
  return html`<div class="${LINE_CLASSES[mark]}${cited && " cited"}" data-old="${oldLine}" data-new="${newLine}">${shown}</div>${below}`;
}
