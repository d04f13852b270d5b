// Renders the changed files for the HTML report, with a link to each finding under its lines.
import { type FilePatch, type Hunk, type PatchLine, patchLines } from "../../core/change.js";
import type { FileRow, Report } from "../../core/report.js";
import { groupBy, sumOf, unique } from "../../support/lists.js";
import { count, truncate } from "../../support/text.js";
import { revealOnOneLine } from "../escape.js";
import { withReason } from "../finding-text.js";
import { type Card, markerHtml } from "./cards.js";
import { codeLines, type Html, html } from "./markup.js";

/** Unchanged lines further than this from a change or a finding are folded away. */
const CONTEXT_LINES = 3;
const MIN_FOLD_LENGTH = 3;
const MAX_LINE_LENGTH = 1000;

const LINE_CLASSES = { " ": "line", "+": "line added", "-": "line removed" };

interface Row extends PatchLine {
  code?: Html;
  cited: boolean;
  /** The cards that are linked under this row. */
  cards: Card[];
}

/** A file's hunks, cut to `maxLines` lines, with each card under the last line that it quotes. */
function diffHtml(path: string, hunks: Hunk[], cards: Card[], maxLines: number): Html {
  const unplaced = new Set(cards);
  const parts: Html[] = [];
  let room = maxLines;
  for (const hunk of hunks) {
    const lines = patchLines({ ...hunk, lines: hunk.lines.slice(0, Math.max(0, room)) });
    room -= hunk.lines.length;
    if (lines.length > 0) parts.push(hunkHtml(rowsOf(path, lines, unplaced)));
  }
  const outsideDiff = [...unplaced].map(markerHtml);
  const cut = room < 0 && `${count(-room, "more line")} not shown, to keep this page quick.`;
  return html`${outsideDiff}${parts}${cut && html`<p class="aside">${cut}</p>`}`;
}

/** Attaches cards to their rows, and removes those cards from `unplaced`. */
function rowsOf(path: string, lines: PatchLine[], unplaced: Set<Card>): Row[] {
  const rows = lines.map((line): Row => ({ ...line, cited: false, cards: [] }));
  // Each side is coloured by itself, since a string may open or close on both.
  for (const otherSide of ["+", "-"]) {
    const side = rows.filter(({ mark }) => mark !== otherSide);
    const texts = side.map(({ text }) => truncate(text.replace(/\r$/, ""), MAX_LINE_LENGTH));
    const code = codeLines(texts, path);
    for (const [index, row] of side.entries()) row.code = code[index];
  }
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
    if (near || lines.length < MIN_FOLD_LENGTH) return lines;
    return html`<details class="fold"><summary>${count(lines.length, "unchanged line")}</summary>${lines}</details>`;
  });
  return html`<div class="lines">${parts}</div>\n`;
}

function isNear(rows: Row[], index: number): boolean {
  const around = rows.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1);
  return around.some(({ mark, cited }) => cited || mark !== " ");
}

function rowHtml({ mark, code, oldLine, newLine, cited, cards }: Row): Html {
  return html`<div class="${LINE_CLASSES[mark]}${cited && " cited"}" data-old="${oldLine}" data-new="${newLine}">${code}</div>${cards.map(markerHtml)}`;
}

const MAX_LINES_PER_FILE = 5000;
const MAX_LINES = 200_000;
/**
 * Files start expanded until this many lines are shown. A file with a card always starts expanded.
 */
const MAX_OPEN_LINES = 3000;

/** Files with cards come first, by rank, and then the others in the map's reading order. */
export function filesHtml(report: Report, patches: FilePatch[], cards: Card[]): Html {
  const cardsByPath = groupBy(cards, ({ place }) => place.file);
  const patchesByPath = groupBy(patches, ({ path }) => path);
  const rows = new Map(report.files.map((file) => [file.path, file]));
  const mapped = report.map.files.map(({ path }) => path).filter((path) => rows.has(path));
  const sections: Html[] = [];
  let drawn = 0;
  for (const path of unique([...cardsByPath.keys(), ...mapped, ...rows.keys()])) {
    const own = cardsByPath.get(path) ?? [];
    const hunks = hunksOf(patchesByPath.get(path) ?? []);
    const size = sumOf(hunks, ({ lines }) => lines.length);
    const maxLines = Math.min(MAX_LINES_PER_FILE, Math.max(0, MAX_LINES - drawn));
    drawn += Math.min(size, maxLines);
    const row = rows.get(path);
    const body = html`${statusNote(row, size)}${diffHtml(path, hunks, own, maxLines)}`;
    const isOpen = own.length > 0 || (size > 0 && drawn <= MAX_OPEN_LINES);
    sections.push(fileHtml(path, row, body, isOpen));
  }
  return html`${sections}`;
}

/**
 * Sorts the hunks, because the patches of a file that was split between shards may come in any
 * order.
 */
function hunksOf(patches: FilePatch[]): Hunk[] {
  const hunks = patches.flatMap((patch) => patch.hunks);
  return hunks.toSorted((a, b) => a.newStart - b.newStart || a.oldStart - b.oldStart);
}

function statusNote(row: FileRow | undefined, size: number): Html {
  if (!row) return html``;
  const note = row.reason ? withReason(row.status, row.reason) : size === 0 && "No diff to show.";
  return html`${note && html`<p class="aside">${note}</p>`}`;
}

/**
 * A collapsed file's diff is left as unparsed text until it is opened, so that a large page loads
 * quickly.
 */
function fileHtml(path: string, row: FileRow | undefined, body: Html, isOpen: boolean): Html {
  const name = revealOnOneLine(path);
  const origin = row?.oldPath && html` <small>was ${revealOnOneLine(row.oldPath)}</small>`;
  const about = row
    ? html`<ins>+${row.added}</ins> <del>−${row.removed}</del> <span data-tag="${row.status}">${row.status}</span>`
    : "outside the change";
  const content = isOpen ? body : html`<script type="text/html">${body}</script>`;
  return html`<details class="file" data-path="${name}"${isOpen && " open"}><summary><code>${name}${origin}</code> <span class="about">${about}</span></summary>${content}</details>\n`;
}
