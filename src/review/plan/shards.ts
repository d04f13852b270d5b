import {
  type ChangedSource,
  type Edit,
  enclosingSpan,
  type FilePatch,
  type FileSet,
  type Hunk,
  type Span,
} from "../../core/change.js";
import type { ChangeMap } from "../../core/map.js";
import { isNotebookPath } from "../../core/path-kinds.js";
import type { Shard } from "../../core/snapshot.js";
import { groupBy, sumOf } from "../../support/lists.js";
import { estimateTokens, splitLines } from "../../support/text.js";
import { notebookHunks } from "./notebook-hunks.js";
import { sliceHunk } from "./shard-facts.js";

/** The patch that a model reads with care, which is far less than its window holds. */
const SHARD_TOKENS = 24_000;
/** The rest of a small window is for the map, the rules, tool results and the answer. */
const SHARE_OF_WINDOW = 0.3;
const TOKENS_PER_LINE_NUMBER = 2;
const TOKENS_PER_FILE_HEADING = 25;
const WIDE_CONTEXT = 30;
const NARROW_CONTEXT = 10;
const MIN_LINES_TO_HALVE = 40;

interface OutlinedSource extends ChangedSource {
  outline: readonly Span[];
}

interface Piece {
  patch: FilePatch;
  tokens: number;
}

export function shardTokens(contextWindow: number | undefined): number {
  return Math.min(SHARD_TOKENS, Math.floor((contextWindow ?? Infinity) * SHARE_OF_WINDOW));
}

/** Fits the files into shards, a cluster at a time. Only a line too long for any shard is skipped. */
export function buildShards(
  sources: readonly OutlinedSource[],
  map: ChangeMap,
  budget: number,
): { shards: Shard[]; skipped: FileSet["skipped"] } {
  const ordered = inClusterOrder(sources, map);
  const files =
    widePieces(ordered, budget) ?? ordered.map((source) => pieceOf(source, NARROW_CONTEXT));

  const pieces: Piece[] = [];
  const skipped: FileSet["skipped"] = [];
  for (const file of files) {
    const parts = split(file, budget);
    if (parts.every(({ tokens }) => tokens <= budget)) pieces.push(...parts);
    else {
      skipped.push({
        path: file.patch.path,
        reason: `one line is over the ${budget} tokens of a shard`,
      });
    }
  }
  return { shards: pack(pieces, budget), skipped };
}

/** Two halves of a shard that a model found too large, if it is large enough to have any. */
export function halve(shard: Shard): Shard[] | undefined {
  const [only] = shard;
  if (!only) return undefined;
  if (shard.length > 1) return halves(shard);
  if (sumOf(only.hunks, ({ lines }) => lines.length) < MIN_LINES_TO_HALVE) return undefined;
  return halvePatch(only).map((patch) => [patch]);
}

export function halves<T>(items: readonly T[]): T[][] {
  const middle = Math.ceil(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
}

function inClusterOrder(sources: readonly OutlinedSource[], map: ChangeMap): OutlinedSource[] {
  const clusters = groupBy(map.files, ({ cluster }) => cluster);
  const rank = new Map([...clusters.values()].flat().map(({ path }, index) => [path, index]));
  return sources.toSorted((a, b) => (rank.get(a.path) ?? 0) - (rank.get(b.path) ?? 0));
}

/** Only if they fit one shard. Another costs a further set of finders, which context is not worth. */
function widePieces(sources: readonly OutlinedSource[], budget: number): Piece[] | undefined {
  const pieces: Piece[] = [];
  let tokens = 0;
  for (const source of sources) {
    const piece = pieceOf(source, WIDE_CONTEXT, source.outline);
    tokens += piece.tokens;
    if (tokens > budget) return undefined;
    pieces.push(piece);
  }
  return pieces;
}

function pieceOf(source: ChangedSource, lines: number, outline?: readonly Span[]): Piece {
  return measured({ path: source.path, hunks: buildHunks(source, { lines, outline }) });
}

function measured(patch: FilePatch): Piece {
  const lines = patch.hunks.flatMap((hunk) => hunk.lines);
  const numbers = lines.length * TOKENS_PER_LINE_NUMBER;
  return { patch, tokens: TOKENS_PER_FILE_HEADING + numbers + estimateTokens(lines.join("\n")) };
}

function split(piece: Piece, budget: number): Piece[] {
  const isOneLine = sumOf(piece.patch.hunks, ({ lines }) => lines.length) <= 1;
  if (piece.tokens <= budget || isOneLine) return [piece];
  return halvePatch(piece.patch).flatMap((half) => split(measured(half), budget));
}

function halvePatch({ path, hunks }: FilePatch): FilePatch[] {
  const [first] = hunks;
  const parts = first && hunks.length === 1 ? halveHunk(first) : halves(hunks);
  return parts.map((part) => ({ path, hunks: part }));
}

function halveHunk(hunk: Hunk): Hunk[][] {
  const middle = Math.ceil(hunk.lines.length / 2);
  return [[sliceHunk(hunk, 0, middle)], [sliceHunk(hunk, middle)]];
}

/** Fills shards to about the same size, so that the last is no remnant. */
function pack(pieces: Piece[], budget: number): Shard[] {
  const total = sumOf(pieces, ({ tokens }) => tokens);
  const evenShare = total / Math.ceil(total / budget);
  const shards: Shard[] = [];
  let filled = Infinity;
  for (const { patch, tokens } of pieces) {
    if (filled >= evenShare || filled + tokens > budget) {
      shards.push([]);
      filled = 0;
    }
    addPatch(shards.at(-1) ?? [], patch);
    filled += tokens;
  }
  return shards;
}

/** A shard lists a file once, since a finder gives one row for it. */
function addPatch(shard: Shard, patch: FilePatch): void {
  const last = shard.at(-1);
  if (last?.path === patch.path) last.hunks = [...last.hunks, ...patch.hunks];
  else shard.push({ ...patch });
}

/** How much unchanged code a patch shows around each edit. */
interface PatchContext {
  lines: number;
  /** Where given, an edit inside a function shows that function instead. */
  outline?: readonly Span[];
}

/** A longer function is shown in part; the model can open the rest. */
const MAX_FUNCTION_LINES = 120;
const LINES_AROUND_FUNCTION = 3;

/** Edits whose contexts touch, and the lines of the new file that they cover together. */
interface Window {
  from: number;
  to: number;
  edits: Edit[];
}

function buildHunks(source: ChangedSource, context: PatchContext): Hunk[] {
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

function windowOf(edit: Edit, { lines, outline = [] }: PatchContext, length: number): Window {
  const first = edit.newStart;
  const last = edit.newStart + edit.newLines - 1;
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
