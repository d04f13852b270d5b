// Freezes the working tree or the index into a git tree, with placeholders for withheld files.
import { isSecretFile } from "../secrets/secret-files.js";
import { UsageError } from "../support/errors.js";
import { maxBytesOf } from "../core/limits.js";
import { differences } from "./differences.js";
import { statOnDisk } from "./disk.js";
import { type Objects, tryGit, writeObject } from "./objects.js";
import { joinFields, MODES, type TreeEntry } from "./parse.js";
import { gitErrorText } from "./spawn.js";
import { type StatusEntry, readStatus } from "./status.js";
import {
  copyUsersIndex,
  type TemporaryIndex,
  type IndexUpdate,
  updateIndex,
  withIndex,
  writeTree,
} from "./temporary-index.js";

/**
 * The kinds of file whose content is never stored. A frozen tree has a placeholder at such a path,
 * so that the file still shows as changed.
 */
export type WithheldKind = (typeof WITHHELD)[number];

const WITHHELD = ["secret", "too-large", "nested-repository", "lfs"] as const;

/**
 * Whether a filter encrypts files, as git-crypt and transcrypt do. Such a file is plain text on
 * disk, and git never stores that text, so neither may we.
 */
export function isEncryptingFilter(filter = ""): boolean {
  return /crypt|sops|secret/i.test(filter);
}

/** The id of a tree that holds the working tree as it is now, with its untracked files. */
export async function freezeWorkingTree(objects: Objects): Promise<string> {
  return freezeDisk(objects, await readStatus(objects.repository));
}

/** The paths at which the working tree now differs from `tree`. */
export async function driftedPaths(objects: Objects, tree: string): Promise<string[]> {
  const trees = { old: tree, new: await freezeWorkingTree(objects) };
  const found = await differences(objects, trees, { renames: false });
  return found.map(({ path }) => path);
}

/** Like `freezeWorkingTree`, for a caller that has already read the status. */
export function freezeDisk(objects: Objects, status: readonly StatusEntry[]): Promise<string> {
  const updates: IndexUpdate[] = [];
  const toStore: string[] = [];
  for (const entry of status.filter(({ disk }) => disk !== "same")) {
    const treatment = treatmentOf(objects, entry);
    if (treatment === "store") toStore.push(entry.path);
    else if (treatment === "remove") updates.push([entry.path, undefined]);
    else updates.push([entry.path, placeholder(objects, treatment)]);
  }
  return withIndex(objects, async (index) => {
    await copyUsersIndex(index);
    await updateIndex(index, updates);
    await storeFiles(index, toStore);
    return writeTree(index);
  });
}

/** The id of a tree that holds the index, with our side of each conflict. */
export function freezeIndex(objects: Objects, status: readonly StatusEntry[]): Promise<string> {
  const ours = status.flatMap(({ path, conflict }): IndexUpdate[] =>
    conflict ? [[path, conflict.ours]] : [],
  );
  return withIndex(objects, async (index) => {
    await copyUsersIndex(index);
    await updateIndex(index, ours);
    return writeTree(index);
  });
}

function treatmentOf(objects: Objects, entry: StatusEntry): "store" | "remove" | WithheldKind {
  const { path, disk, filter = "" } = entry;
  if (disk === "nested-repository") return disk;
  const stats = disk === "deleted" ? undefined : statOnDisk(objects.repository, path);
  if (!stats) return "remove";
  // A folder here is a submodule, of which git stores only the commit.
  if (stats.isDirectory()) return "store";
  if (!stats.isFile() && !stats.isSymbolicLink()) return "remove";
  if (isSecretFile(path) || isEncryptingFilter(filter)) return "secret";
  if (filter === "lfs") return "lfs";
  return stats.size > maxBytesOf(path) ? "too-large" : "store";
}

async function storeFiles({ objects, options }: TemporaryIndex, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const args = ["update-index", "-z", "--add", "--remove", "--replace", "--stdin"];
  const result = await tryGit(objects, args, { ...options, input: joinFields(paths) });
  if (result.code === 0) return;
  throw new UsageError(
    `git cannot read the working tree: ${gitErrorText(result)}`,
    "Make the file readable or ignore it, or review --staged.",
  );
}

export function placeholder(objects: Objects, kind: WithheldKind): TreeEntry {
  return { mode: MODES.file, id: writeObject(objects, "blob", Buffer.from(placeholderText(kind))) };
}

/** The kind of file that this text stands in for, if it is a placeholder. */
export function withheldKind(text: string): WithheldKind | undefined {
  return WITHHELD.find((kind) => text === placeholderText(kind));
}

function placeholderText(kind: WithheldKind): string {
  return `Inquest did not store this file (${kind}).\n`;
}
