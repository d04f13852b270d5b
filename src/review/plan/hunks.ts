// Builds a file's hunks from its edits, with the surrounding lines that a finder is shown.
import {
  type ChangedSource,
  type Edit,
  enclosingSpan,
  type Hunk,
  type Span,
} from "../../core/change.js";
import { isNotebookPath } from "../../core/path-kinds.js";
import { splitLines } from "../../support/text.js";
import { notebookHunks } from "./notebook-hunks.js";

/** How much unchanged code a patch shows around each edit. */
interface PatchContext {
  lines: number;
  /** If this is given, an edit inside a function is shown with the whole function instead. */
  outline?: readonly Span[];
  /** Edits that are shown with no lines around them. */
  bare?: ReadonlySet<Edit>;
}

/**
 * A function longer than this is shown only in part. The model can open the rest with its tools.
 */
const MAX_FUNCTION_LINES = 120;
const LINES_AROUND_FUNCTION = 1;
const LINES_AROUND_DECLARATION = 5;

/**
 * A group of edits whose contexts touch, and the lines of the new file that they cover together.
 */
interface Window {
  from: number;
  to: number;
  edits: Edit[];
}

export function buildHunks(source: ChangedSource, context: PatchContext): Hunk[] {
  if ([source.path, source.oldPath ?? ""].some(isNotebookPath)) {
    return notebookHunks(source, context.lines);
  }
  const before = splitLines(source.before ?? "");
  const after = splitLines(source.after ?? "");
  const windows: Window[] = [];
  for (const edit of source.edits) {
    const window = windowOf(edit, context, after.length);
    for (let last = windows.at(-1); last && window.from <= last.to + 1; last = windows.at(-1)) {
      windows.pop();
      last.edits.push(...window.edits);
      window.edits = last.edits;
      window.from = Math.min(window.from, last.from);
      window.to = Math.max(window.to, last.to);
    }
    windows.push(window);
  }
  return windows.map((window) => hunkOf(window, before, after));
}

function windowOf(edit: Edit, context: PatchContext, length: number): Window {
  const first = edit.newStart;
  const last = edit.newStart + edit.newLines - 1;
  if (context.bare?.has(edit)) return { from: first, to: last, edits: [edit] };
  const { outline = [] } = context;
  // Imports, fields and constants seldom depend on their neighbours, as statements do.
  // A deletion ends before it starts, and may have been the end of the function above it.
  const top = Math.min(first, last);
  const isOutsideFunctions =
    outline.length > 0 &&
    !outline.some(({ kind, start, end }) => kind === "function" && start <= last && top <= end);
  const lines = isOutsideFunctions
    ? Math.min(context.lines, LINES_AROUND_DECLARATION)
    : context.lines;
  const functions = outline.filter(
    ({ kind, start, end }) => kind === "function" && end - start < MAX_FUNCTION_LINES,
  );
  const opening = enclosingSpan(functions, first);
  const closing = enclosingSpan(functions, Math.max(first, last));
  const from = opening ? opening.start - LINES_AROUND_FUNCTION : first - lines;
  const to = closing ? closing.end + LINES_AROUND_FUNCTION : last + lines;
  return { from: Math.max(1, from), to: Math.min(length, to), edits: [edit] };
}

function hunkOf({ from, to, edits }: Window, before: string[], after: string[]): Hunk {
  const parts: string[][] = [];
  const marked = (mark: string, lines: string[], start: number, end: number): void => {
    parts.push(lines.slice(start - 1, end - 1).map((line) => mark + line));
  };
  let next = from;
  for (const { oldStart, oldLines, newStart, newLines } of edits) {
    marked(" ", after, next, newStart);
    marked("-", before, oldStart, oldStart + oldLines);
    marked("+", after, newStart, newStart + newLines);
    next = newStart + newLines;
  }
  marked(" ", after, next, to + 1);
  const shift = edits[0] ? edits[0].oldStart - edits[0].newStart : 0;
  return { oldStart: from + shift, newStart: from, lines: parts.flat() };
}
