// Reads the repository's settings from a version that the reviewed change cannot alter.
import { existsSync } from "node:fs";
import { readFile, readlink } from "node:fs/promises";
import { posix } from "node:path";
import type { Change, FileSource } from "../core/change.js";
import { isSecretFile } from "../secrets/secret-files.js";
import { LIMITS } from "../core/limits.js";
import { compareText, unique } from "../support/lists.js";
import { decodeBlob } from "./blobs.js";
import { namesOf } from "./differences.js";
import { onDisk, statOnDisk } from "./disk.js";
import { type Listing, listTree, readListed } from "./listing.js";
import { emptyTree, type Objects } from "./objects.js";
import { withOwnEdits } from "./own-edits.js";
import { MODES } from "./parse.js";
import type { Repository } from "./repository.js";
import { findCommit } from "./revisions.js";
import { type StatusEntry, isMerging, readStatus } from "./status.js";
import { freezeIndex } from "./working-tree.js";

/** A committed revision, overlaid with the user's uncommitted edits. */
interface Layers {
  objects: Objects;
  committed: Listing;
  edits: ReadonlyMap<string, StatusEntry>;
  /**
   * Text to use instead of the file on disk, where that file mixes the user's own edits with the
   * committed or staged edits of the change. `undefined` means that the file does not exist.
   */
  ownEditsOnly: ReadonlyMap<string, string | undefined>;
}

const MAX_SYMLINK_DEPTH = 8;

/**
 * The files to read settings from: the base revision plus the user's own uncommitted edits. Edits
 * that are staged as part of the change are left out, so that a change cannot relax the rules for
 * its own review. `unapplied` lists the changed paths whose trusted text differs from the head.
 */
export async function trustedFiles(
  objects: Objects,
  change: Change,
  trustConfig: boolean,
  reading = readStatus(objects.repository),
): Promise<{ files: FileSource; unapplied: string[] }> {
  const [committed, status, head] = await Promise.all([
    listTree(objects, trustConfig ? change.trees.new : baseRevision(objects, change)),
    reading,
    listTree(objects, change.trees.new),
  ]);
  const changed = unique([...change.files.flatMap(namesOf), ...change.leftOut]);
  const distrusted = new Set(trustConfig ? [] : changed);
  // The index is the old side of an unstaged change, so what is staged is no part of that change.
  const isStagedInChange = ({ path, staged }: StatusEntry): boolean =>
    staged && distrusted.has(path) && includesIndex(change) && change.kind !== "unstaged";
  const edits = ownEdits(objects.repository, status, isStagedInChange);
  const edited = [...distrusted].filter((path) => edits.has(path));
  const hasStaged = status.some((entry) => isStagedInChange(entry) && edits.has(entry.path));
  const index = hasStaged ? await freezeIndex(objects, status) : undefined;
  const ownEditsOnly = await separateOwnEdits(objects, change, { base: committed, index }, edited);
  const layers = { objects, committed, edits, ownEditsOnly };
  const paths = unique([...committed.keys(), ...edits.keys()])
    .filter((path) => exists(layers, path))
    .sort(compareText);
  const isApplied = (path: string): boolean => {
    if (ownEditsOnly.has(path)) return false;
    const edit = edits.get(path);
    return edit ? isInHead(change, edit) : committed.get(path)?.id === head.get(path)?.id;
  };
  return {
    files: { list: async () => [...paths], read: (wanted) => readThroughLinks(layers, wanted) },
    unapplied: changed.filter((path) => !isApplied(path)).sort(compareText),
  };
}

/**
 * The commit whose settings apply, which is normally the base. HEAD is used where there is no base:
 * in an audit, and for new files on top of a first commit, to which no rules would otherwise apply.
 */
export function trustedCommit(change: Change): string | undefined {
  const headStandsIn = change.kind === "tree" || (change.kind === "commit" && change.uncommitted);
  return change.baseCommit ?? (headStandsIn ? change.headCommit : undefined);
}

/** The tree or commit to read the settings from. */
export function baseRevision(objects: Objects, change: Change): string {
  // In these scopes the old tree is the base commit's tree, whose listing is already cached.
  const isOldTree = ["uncommitted", "staged", "branch", "range", "patch"].includes(change.kind);
  return isOldTree ? change.trees.old : (trustedCommit(change) ?? emptyTree(objects));
}

/**
 * The user's own uncommitted edits. Staged files do not count during a merge, when they are
 * somebody else's work, or in a clone without a checkout, where every file looks staged as deleted.
 */
function ownEdits(
  repository: Repository,
  status: readonly StatusEntry[],
  isStagedInChange: (entry: StatusEntry) => boolean,
): Map<string, StatusEntry> {
  const trustsIndex = !isMerging(repository) && existsSync(repository.indexFile);
  const own = status
    .filter(({ staged, conflict }) => !conflict && (trustsIndex || !staged))
    .filter((entry) => entry.disk !== "same" || !isStagedInChange(entry));
  return new Map(own.map((entry) => [entry.path, entry]));
}

/**
 * For each path that both the user and the change's commits edit, computes the text with only the
 * user's edits. `index` is given when the staged work is part of the change, and is then used in
 * place of the commits.
 */
async function separateOwnEdits(
  objects: Objects,
  change: Change,
  { base, index }: { base: Listing; index?: string },
  edited: string[],
): Promise<Layers["ownEditsOnly"]> {
  const ownEditsOnly = new Map<string, string | undefined>();
  const tip = index ?? change.headCommit;
  if (edited.length === 0 || tip === undefined || tip === change.baseCommit) return ownEditsOnly;
  const checkedOut = index ?? (await findCommit(objects, "HEAD"))?.id ?? tip;
  const [atTip, atHead] = await Promise.all([
    listTree(objects, tip),
    listTree(objects, checkedOut),
  ]);
  const editedByBoth = edited.filter((path) =>
    [atTip, atHead].every((listing) => listing.get(path)?.id !== base.get(path)?.id),
  );
  const [baseTexts, headTexts] = await Promise.all([
    readListed(objects, base, editedByBoth),
    readListed(objects, atHead, editedByBoth),
  ]);
  for (const [path, committed] of headTexts) {
    const text = await readFromDisk(objects.repository, path);
    if (text === undefined) continue;
    ownEditsOnly.set(path, withOwnEdits({ base: baseTexts.get(path), committed, edited: text }));
  }
  return ownEditsOnly;
}

function includesIndex({ kind, uncommitted }: Change): boolean {
  return uncommitted && kind !== "patch";
}

function isInHead(change: Change, edit: StatusEntry): boolean {
  if (change.kind === "staged") return edit.disk === "same";
  return includesIndex(change);
}

function exists({ objects, committed, edits, ownEditsOnly }: Layers, path: string): boolean {
  if (ownEditsOnly.has(path)) return ownEditsOnly.get(path) !== undefined;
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

/** Follows a symlink only if its target is in the same layers. Any other reads as its link text. */
async function readThroughLinks(
  layers: Layers,
  paths: readonly string[],
  linksLeft = MAX_SYMLINK_DEPTH,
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
  const { objects, committed, edits, ownEditsOnly } = layers;
  const unedited = paths.filter((path) => !edits.has(path));
  const texts = await readListed(objects, committed, unedited);
  for (const path of paths.filter((path) => edits.has(path) && exists(layers, path))) {
    const text = ownEditsOnly.get(path) ?? (await readFromDisk(objects.repository, path));
    if (text !== undefined) texts.set(path, text);
  }
  return texts;
}

async function readFromDisk(repository: Repository, path: string): Promise<string | undefined> {
  const stats = statOnDisk(repository, path);
  if (!stats || stats.size > LIMITS.fileBytes || isSecretFile(path)) return undefined;
  if (stats.isSymbolicLink()) return readlink(onDisk(repository, path));
  const content = decodeBlob(await readFile(onDisk(repository, path)));
  return content.kind === "text" ? content.text : undefined;
}
