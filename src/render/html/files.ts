import { groupBy, sumOf, unique } from "../../core/lists.js";
import type { FilePatch, Hunk } from "../../core/patch.js";
import type { FileRow, Report } from "../../core/report.js";
import { revealOnOneLine } from "../escape.js";
import { withReason } from "../finding-words.js";
import type { Card } from "./cards.js";
import { diffHtml } from "./diff.js";
import { type Html, html } from "./markup.js";

const MOST_LINES_A_FILE = 5000;
const MOST_LINES = 200_000;
/** Files open as the page loads until this many lines show. A file with a card is always drawn. */
const MOST_OPEN_LINES = 3000;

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
    const most = Math.min(MOST_LINES_A_FILE, Math.max(0, MOST_LINES - drawn));
    drawn += Math.min(size, most);
    const row = rows.get(path);
    const body = html`${statusNote(row, size)}${diffHtml(hunks, own, most)}`;
    const isOpen = own.length > 0 || (size > 0 && drawn <= MOST_OPEN_LINES);
    sections.push(fileHtml(path, row, body, isOpen));
  }
  return html`${sections}`;
}

/** The parts of a split file may come in any order. */
function hunksOf(patches: FilePatch[]): Hunk[] {
  const hunks = patches.flatMap((patch) => patch.hunks);
  return hunks.toSorted((a, b) => a.newStart - b.newStart || a.oldStart - b.oldStart);
}

function statusNote(row: FileRow | undefined, size: number): Html {
  if (!row) return html``;
  const note = row.reason ? withReason(row.status, row.reason) : size === 0 && "No diff to show.";
  return html`${note && html`<p class="aside">${note}</p>`}`;
}

/** A closed file's diff stays unparsed text until the script is asked to open it. */
function fileHtml(path: string, row: FileRow | undefined, body: Html, isOpen: boolean): Html {
  const name = revealOnOneLine(path);
  const origin = row?.oldPath && html` <small>was ${revealOnOneLine(row.oldPath)}</small>`;
  const about = row
    ? html`<ins>+${row.added}</ins> <del>−${row.removed}</del> <span data-tag="${row.status}">${row.status}</span>`
    : "outside the change";
  const content = isOpen ? body : html`<script type="text/html">${body}</script>`;
  return html`<details class="file" data-path="${name}"${isOpen && " open"}><summary><code>${name}${origin}</code> <span class="about">${about}</span></summary>${content}</details>\n`;
}
