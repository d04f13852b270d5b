// Extracts the added and the removed lines of a changed file, with their line numbers.
import type { ChangedSource, NumberedLine } from "./change.js";
import { splitLines } from "../support/text.js";

export function addedLines(source: ChangedSource): NumberedLine[] {
  const lines = splitLines(source.after ?? "");
  return source.edits.flatMap((edit) => numbered(lines, edit.newStart, edit.newLines));
}

export function removedLines(source: ChangedSource): NumberedLine[] {
  const lines = splitLines(source.before ?? "");
  return source.edits.flatMap((edit) => numbered(lines, edit.oldStart, edit.oldLines));
}

function numbered(lines: string[], start: number, length: number): NumberedLine[] {
  const texts = lines.slice(start - 1, start - 1 + length);
  return texts.map((text, offset) => ({ line: start + offset, text }));
}
