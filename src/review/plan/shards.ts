// Splits a change's patch into shards that each fit one model request.
import {
  type ChangedSource,
  type Edit,
  type FilePatch,
  type FileSet,
  type Hunk,
  type Span,
} from "../../core/change.js";
import type { ChangeMap } from "../../core/map.js";
import { isProsePath, isTestPath } from "../../core/path-kinds.js";
import type { Shard } from "../../core/snapshot.js";
import { groupBy, sumOf } from "../../support/lists.js";
import { estimateTokens } from "../../support/text.js";
import { buildHunks } from "./hunks.js";
import { repeatedRenames } from "./renames.js";
import { sliceHunk } from "./shard-facts.js";

/** The most patch that a model reads carefully, which is far less than its context window holds. */
const MAX_SHARD_TOKENS = 24_000;
/**
 * The share of a small context window that the patch may take. The rest is for the map, the rules,
 * tool results and the answer.
 */
const MAX_SHARE_OF_WINDOW = 0.3;
const TOKENS_PER_LINE_NUMBER = 2;
const TOKENS_PER_FILE_HEADING = 25;
const WIDE_CONTEXT = 20;
const NARROW_CONTEXT = 10;
/** Tests, their recorded output and prose are read for what changed, and need little around it. */
const SUPPORTING_CONTEXT = 3;
const RECORDED_OUTPUT = /(^|\/)_*(snapshots|fixtures|testdata)_*\/|\.(snap|ambr|golden)$/;
const MIN_LINES_TO_HALVE = 40;

interface OutlinedSource extends ChangedSource {
  outline: readonly Span[];
}

interface Piece {
  patch: FilePatch;
  tokens: number;
}

export function shardTokens(contextWindow: number | undefined): number {
  return Math.min(MAX_SHARD_TOKENS, Math.floor((contextWindow ?? Infinity) * MAX_SHARE_OF_WINDOW));
}

/**
 * Packs the files into shards, keeping clusters together. A file is skipped only if one of its
 * lines is too long for any shard.
 */
export function buildShards(
  sources: readonly OutlinedSource[],
  map: ChangeMap,
  budget: number,
): { shards: Shard[]; skipped: FileSet["skipped"] } {
  const ordered = inClusterOrder(sources, map);
  const renames = repeatedRenames(ordered);
  const files =
    widePieces(ordered, renames, budget) ??
    ordered.map((source) => pieceOf(source, renames, NARROW_CONTEXT));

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

/**
 * Splits a shard that was too large for a model in two. Returns `undefined` if it is too small to
 * split.
 */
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

/**
 * The patches with wide context, but only if they all fit one shard. A second shard needs a second
 * set of finders, which the extra context is not worth.
 */
function widePieces(
  sources: readonly OutlinedSource[],
  renames: ReadonlySet<Edit>,
  budget: number,
): Piece[] | undefined {
  const pieces: Piece[] = [];
  let tokens = 0;
  for (const source of sources) {
    const piece = pieceOf(source, renames, WIDE_CONTEXT, source.outline);
    tokens += piece.tokens;
    if (tokens > budget) return undefined;
    pieces.push(piece);
  }
  return pieces;
}

function pieceOf(
  source: ChangedSource,
  bare: ReadonlySet<Edit>,
  lines: number,
  outline?: readonly Span[],
): Piece {
  const { path } = source;
  const isSupporting = isTestPath(path) || isProsePath(path) || RECORDED_OUTPUT.test(path);
  const context = isSupporting ? { lines: SUPPORTING_CONTEXT } : { lines, outline };
  return measured({ path, hunks: buildHunks(source, { ...context, bare }) });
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

/** Fills shards to about the same size, so that the last is not left nearly empty. */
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
