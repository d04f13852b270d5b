// Builds a notebook's hunks from its cells' code, leaving out the outputs.
import type { ChangedSource, Hunk, PatchLine } from "../../core/change.js";
import { addedLines, removedLines } from "../../core/changed-lines.js";
import { shownLines } from "../../core/notebook/view.js";
import { splitLines } from "../../support/text.js";

/**
 * A hunk's lines are numbered consecutively but a notebook's cells are not, so each cell starts a
 * new hunk.
 */
export function notebookHunks(source: ChangedSource, contextLines: number): Hunk[] {
  const rows = rowsOf(source);
  const hunks: Hunk[] = [];
  const next = { oldLine: 0, newLine: 0 };
  for (const [index, { mark, text, oldLine, newLine }] of rows.entries()) {
    const near = rows.slice(Math.max(0, index - contextLines), index + contextLines + 1);
    if (near.every((row) => row.mark === " ")) continue;
    const [oldStart, newStart] = [oldLine ?? (next.oldLine || 1), newLine ?? (next.newLine || 1)];
    if (oldStart !== next.oldLine || newStart !== next.newLine) {
      hunks.push({ oldStart, newStart, lines: [] });
    }
    hunks.at(-1)?.lines.push(mark + text);
    next.oldLine = oldStart + Number(mark !== "+");
    next.newLine = newStart + Number(mark !== "-");
  }
  return hunks;
}

/** Every line of code on both sides, in the order of a patch. */
function rowsOf(source: ChangedSource): PatchLine[] {
  const before = shownLines(source.oldPath ?? source.path, splitLines(source.before ?? ""));
  const after = shownLines(source.path, splitLines(source.after ?? ""));
  const removed = new Set(removedLines(source).map(({ line }) => line));
  const added = new Set(addedLines(source).map(({ line }) => line));
  const rows: PatchLine[] = [];
  let position = 0;
  const takeRemoved = (): void => {
    for (let old = before[position]; old && removed.has(old.line); old = before[++position]) {
      rows.push({ mark: "-", text: old.text, oldLine: old.line });
    }
  };
  takeRemoved();
  for (const { line, text } of after) {
    if (added.has(line)) rows.push({ mark: "+", text, newLine: line });
    else rows.push({ mark: " ", text, oldLine: before[position++]?.line, newLine: line });
    takeRemoved();
  }
  return rows;
}
