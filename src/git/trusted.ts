import { existsSync } from "node:fs";
import { readFile, readlink } from "node:fs/promises";
import { posix } from "node:path";
import type { Change, FileSource } from "../core/change.js";
import { isSecretFile } from "../secrets/secret-files.js";
import { LIMITS } from "../core/limits.js";
import { compareText, unique } from "../support/lists.js";
import { contentOf } from "./blobs.js";
import { namesOf } from "./differences.js";
import { onDisk, statOnDisk } from "./disk.js";
import { type Listing, listTree, readListed } from "./listing.js";
import { emptyTree, type Objects } from "./objects.js";
import { MODES } from "./parse.js";
import type { Repository } from "./repository.js";
import { findCommit } from "./revisions.js";
import { type Dirty, isMerging, readStatus } from "./status.js";
import { freezeIndex } from "./working-tree.js";

/** A revision, with the working tree in its place wherever the user has edited it. */
interface Layers {
  objects: Objects;
  committed: Listing;
  edits: ReadonlyMap<string, Dirty>;
  /** Stands in for the disk where that holds the change's committed or staged edits as well. */
  untangled: ReadonlyMap<string, string | undefined>;
}

const MAX_LINKS = 8;

/**
 * The repository as its settings are to be read: the base revision and the user's own uncommitted
 * edits, without what is staged as part of the change, so that a change cannot excuse itself.
 * `unapplied` names the changed paths that read otherwise here than in the head.
 */
export async function trustedFiles(
  objects: Objects,
  change: Change,
  trustConfig: boolean,
): Promise<{ files: FileSource; unapplied: string[] }> {
  const [committed, status, head] = await Promise.all([
    listTree(objects, trustConfig ? change.trees.new : baseRevision(objects, change)),
    readStatus(objects.repository),
    listTree(objects, change.trees.new),
  ]);
  const changed = unique([...change.files.flatMap(namesOf), ...change.leftOut]);
  const distrusted = new Set(trustConfig ? [] : changed);
  const isStagedInChange = ({ path, staged }: Dirty): boolean =>
    staged && distrusted.has(path) && includesIndex(change);
  const edits = ownEdits(objects.repository, status, isStagedInChange);
  const edited = [...distrusted].filter((path) => edits.has(path));
  const hasStaged = status.some((dirty) => isStagedInChange(dirty) && edits.has(dirty.path));
  const index = hasStaged ? await freezeIndex(objects, status) : undefined;
  const untangled = await untangle(objects, change, { base: committed, index }, edited);
  const layers = { objects, committed, edits, untangled };
  const paths = unique([...committed.keys(), ...edits.keys()])
    .filter((path) => exists(layers, path))
    .sort(compareText);
  const isApplied = (path: string): boolean => {
    if (untangled.has(path)) return false;
    const edit = edits.get(path);
    return edit ? isInHead(change, edit) : committed.get(path)?.id === head.get(path)?.id;
  };
  return {
    files: { list: async () => [...paths], read: (wanted) => readThroughLinks(layers, wanted) },
    unapplied: changed.filter((path) => !isApplied(path)).sort(compareText),
  };
}

/**
 * The commit whose word counts: the base. HEAD stands in where work has no base: in an audit, and
 * for new files on top of a first commit, which would otherwise be held to no rule at all.
 */
export function trustedCommit(change: Change): string | undefined {
  const headStandsIn = change.kind === "tree" || (change.kind === "commit" && change.uncommitted);
  return change.baseCommit ?? (headStandsIn ? change.headCommit : undefined);
}

/** The tree or commit to read the settings from. */
export function baseRevision(objects: Objects, change: Change): string {
  // In these scopes the old tree is the base commit's own, and is listed already.
  const isOldTree = ["uncommitted", "staged", "branch", "range", "patch"].includes(change.kind);
  return isOldTree ? change.trees.old : (trustedCommit(change) ?? emptyTree(objects));
}

/** What a merge has staged is somebody else's work, and a clone with no checkout has no edits. */
function ownEdits(
  repository: Repository,
  status: readonly Dirty[],
  isStagedInChange: (dirty: Dirty) => boolean,
): Map<string, Dirty> {
  const trustsIndex = !isMerging(repository) && existsSync(repository.indexFile);
  const own = status
    .filter(({ staged, conflict }) => !conflict && (trustsIndex || !staged))
    .filter((dirty) => dirty.disk !== "same" || !isStagedInChange(dirty));
  return new Map(own.map((dirty) => [dirty.path, dirty]));
}

/**
 * For each edited path that the change's commits edit too: its text with only the user's edits.
 * `index` is given where what is staged belongs to the change, and then stands in for the commits.
 */
async function untangle(
  objects: Objects,
  change: Change,
  { base, index }: { base: Listing; index?: string },
  edited: string[],
): Promise<Layers["untangled"]> {
  const untangled = new Map<string, string | undefined>();
  const tip = index ?? change.headCommit;
  if (edited.length === 0 || tip === undefined || tip === change.baseCommit) return untangled;
  const checkedOut = index ?? (await findCommit(objects, "HEAD"))?.id ?? tip;
  const [atTip, atHead] = await Promise.all([
    listTree(objects, tip),
    listTree(objects, checkedOut),
  ]);
  const tangled = edited.filter((path) =>
    [atTip, atHead].every((listing) => listing.get(path)?.id !== base.get(path)?.id),
  );
  const [baseTexts, headTexts] = await Promise.all([
    readListed(objects, base, tangled),
    readListed(objects, atHead, tangled),
  ]);
  for (const [path, committed] of headTexts) {
    const text = await readFromDisk(objects.repository, path);
    if (text === undefined) continue;
    untangled.set(path, await withOwnEdits({ base: baseTexts.get(path), committed, edited: text }));
  }
  return untangled;
}

function includesIndex({ kind, uncommitted }: Change): boolean {
  return uncommitted && kind !== "patch";
}

function isInHead(change: Change, edit: Dirty): boolean {
  if (change.kind === "staged") return edit.disk === "same";
  return includesIndex(change);
}

function exists({ objects, committed, edits, untangled }: Layers, path: string): boolean {
  if (untangled.has(path)) return untangled.get(path) !== undefined;
  const edit = edits.get(path);
  if (!edit) return committed.has(path);
  if (edit.disk === "untracked") return true;
  const stats = edit.disk === "deleted" ? undefined : statOnDisk(objects.repository, path);
  return stats !== undefined && (stats.isFile() || stats.isSymbolicLink());
}

function isLink({ objects, committed, edits }: Layers, path: string): boolean {
  if (!edits.has(path)) return committed.get(path)?.mode === MODES.symlink;
  return statOnDisk(objects.repository, path)?.isSymbolicLink() ?? false;
}

/** A link is followed only to a file of the same layers. Any other reads as its link text. */
async function readThroughLinks(
  layers: Layers,
  paths: readonly string[],
  linksLeft = MAX_LINKS,
): Promise<Map<string, string>> {
  const texts = await readLayers(layers, paths);
  const links = [...texts]
    .filter(([path, text]) => isLink(layers, path) && !posix.isAbsolute(text))
    .map(([path, text]) => ({ path, target: posix.join(posix.dirname(path), text) }))
    .filter(({ target }) => exists(layers, target));
  if (links.length === 0 || linksLeft === 0) return texts;
  const targets = links.map(({ target }) => target);
  const targetTexts = await readThroughLinks(layers, targets, linksLeft - 1);
  for (const { path, target } of links) {
    const text = targetTexts.get(target);
    if (text === undefined) texts.delete(path);
    else texts.set(path, text);
  }
  return texts;
}

async function readLayers(layers: Layers, paths: readonly string[]): Promise<Map<string, string>> {
  const { objects, committed, edits, untangled } = layers;
  const unedited = paths.filter((path) => !edits.has(path));
  const texts = await readListed(objects, committed, unedited);
  for (const path of paths.filter((path) => edits.has(path) && exists(layers, path))) {
    const text = untangled.get(path) ?? (await readFromDisk(objects.repository, path));
    if (text !== undefined) texts.set(path, text);
  }
  return texts;
}

async function readFromDisk(repository: Repository, path: string): Promise<string | undefined> {
  const stats = statOnDisk(repository, path);
  if (!stats || stats.size > LIMITS.fileBytes || isSecretFile(path)) return undefined;
  if (stats.isSymbolicLink()) return readlink(onDisk(repository, path));
  const content = contentOf(await readFile(onDisk(repository, path)));
  return content.kind === "text" ? content.text : undefined;
}

/** The lines from `start` up to `end` give way to `lines`. */
interface Replacement {
  start: number;
  end: number;
  lines: string[];
}

/** A file's text where it exists: at the base, in HEAD's commit, and on the disk. */
interface Versions {
  base: string | undefined;
  committed: string;
  edited: string;
}

/** Comparing takes time that grows with the square of this. */
const MAX_EDITED_LINES = 1000;

/**
 * The base's text with the user's uncommitted edits, and without what was committed in between.
 * Where the two touch, there is no telling them apart, and the base stands as it is.
 */
async function withOwnEdits({ base, committed, edited }: Versions): Promise<string | undefined> {
  const lines = linesOf(committed);
  const own = await replacements(lines, linesOf(edited));
  const undoing = await replacements(lines, linesOf(base ?? ""));
  if (!own || !undoing) return base;
  const left = undoing.filter((undo) => !own.some((edit) => overwrites(edit, undo)));
  if (left.some((undo) => own.some((edit) => touches(edit, undo)))) return base;

  const lastFirst = [...own, ...left].sort((a, b) => b.start - a.start);
  for (const { start, end, lines: instead } of lastFirst) {
    lines.splice(start, end - start, ...instead);
  }
  return lines.join("\n");
}

/** A checkout may have other line ends than the commit. */
function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, "").split(/\r?\n/);
}

function touches(one: Replacement, other: Replacement): boolean {
  return one.start <= other.end && other.start <= one.end;
}

/** Lines that a commit only removed leave a gap, which an edit beside it does not fill. */
function overwrites(edit: Replacement, { start, end }: Replacement): boolean {
  if (start === end) return edit.start < start && end < edit.end;
  return edit.start <= start && end <= edit.end;
}

async function replacements(from: string[], to: string[]): Promise<Replacement[] | undefined> {
  const { diffArrays } = await import("diff");
  const parts = diffArrays(from, to, { maxEditLength: MAX_EDITED_LINES });
  if (!parts) return undefined;
  const found: Replacement[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const start = at;
    if (!added) at += value.length;
    if (!added && !removed) continue;
    const previous = found.at(-1)?.end === start ? found.pop() : undefined;
    const lines = [...(previous?.lines ?? []), ...(added ? value : [])];
    found.push({ start: previous?.start ?? start, end: at, lines });
  }
  return found;
}
