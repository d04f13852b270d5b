// Narrows a file's patch to the functions that were edited since it was last read.
import {
  type Edit,
  enclosingSpan,
  type FilePatch,
  type Hunk,
  type LineRange,
  patchLines,
} from "../../core/change.js";
import { unique } from "../../support/lists.js";
import type { Source } from "../anchor.js";
import { sliceHunk } from "../plan/shard-facts.js";
import { editedLines, namesInCode } from "./footprint.js";
import { textOfLines, shortName } from "./locate.js";

const CONTEXT_LINES = 10;

/**
 * The lines to read after `edits` turned `before` into `after`: the edited functions, and those
 * that name one of them. Returns `undefined` if a line outside any function was changed or
 * removed, since all of the file may depend on it.
 */
export function editedParts(edits: Edit[], before: Source, after: Source): LineRange[] | undefined {
  const [removed, added] = [editedLines(edits, "old"), editedLines(edits, "new")];
  const former = removed
    .filter((line) => before.lines[line - 1]?.trim())
    .map((line) => enclosingSpan(before.outline, line));
  if (after.outline.length === 0 || former.some((span) => span?.kind !== "function")) {
    return undefined;
  }

  const edited = [...former, ...added.map((line) => enclosingSpan(after.outline, line))];
  const names = unique(edited.flatMap((span) => (span ? [shortName(span)] : [])));
  const loose = added.filter((line) => !enclosingSpan(after.outline, line));
  names.push(...namesInCode(loose.map((line) => after.lines[line - 1] ?? "")));
  const related = after.outline.filter((span) => {
    const uses = namesInCode(textOfLines(after, span));
    return (span.kind !== "type" || edited.includes(span)) && names.some((name) => uses.has(name));
  });
  const around = edits.map(({ newStart, newLines }) => ({
    start: newStart - CONTEXT_LINES,
    end: newStart + newLines + CONTEXT_LINES,
  }));
  return [...around, ...related.map(({ start, end }) => ({ start, end }))];
}

/** An edit that was taken back leaves no changed line in its range, so the patch then stays whole. */
export function narrowToParts(patch: FilePatch, parts: readonly LineRange[]): FilePatch {
  const hunks = patch.hunks.flatMap((hunk) => slicesIn(hunk, parts));
  const hasChange = hunks.some(({ lines }) => lines.some((line) => !line.startsWith(" ")));
  return hasChange ? { ...patch, hunks } : patch;
}

export function isInParts(line: number, parts: readonly LineRange[]): boolean {
  return parts.some(({ start, end }) => line >= start && line <= end);
}

function slicesIn(hunk: Hunk, parts: readonly LineRange[]): Hunk[] {
  // A removed line belongs to the line that follows it.
  let next = hunk.newStart;
  const wanted = patchLines(hunk).map(({ mark }) => isInParts(mark === "-" ? next : next++, parts));
  return wanted.flatMap((isWanted, from) => {
    if (!isWanted || wanted[from - 1]) return [];
    const to = wanted.indexOf(false, from);
    return [sliceHunk(hunk, from, to < 0 ? undefined : to)];
  });
}
