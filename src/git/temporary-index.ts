// Builds trees in a temporary index, so that the user's own index is never modified.
import { randomUUID } from "node:crypto";
import { copyFile, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "../support/errors.js";
import { emptyTree, git, gitLine, type GitOptions, type Objects } from "./objects.js";
import { joinFields, type TreeEntry } from "./parse.js";

/** An index that only this review sees. */
export interface TemporaryIndex {
  objects: Objects;
  file: string;
  /** Pass these to a git command to make it use this index. */
  options: GitOptions;
}

/** A path with its new entry, or with none to remove it. */
export type IndexUpdate = readonly [path: string, entry: TreeEntry | undefined];

/** Calls `use` with an empty index, and deletes the index afterwards. */
export async function withIndex<T>(
  objects: Objects,
  use: (index: TemporaryIndex) => Promise<T>,
): Promise<T> {
  const file = join(objects.directory, `index-${randomUUID()}`);
  const settings = ["core.sparseCheckout=false", "index.sparse=false"];
  try {
    return await use({ objects, file, options: { env: { GIT_INDEX_FILE: file }, settings } });
  } finally {
    await rm(file, { force: true });
  }
}

/**
 * Copies the user's index with its modification time, which git needs in order to notice a recent
 * edit that did not change a file's size.
 */
export async function copyUsersIndex({ objects, file }: TemporaryIndex): Promise<void> {
  const original = objects.repository.indexFile;
  try {
    const { atime, mtimeMs } = await stat(original);
    await copyFile(original, file);
    await utimes(file, atime, Math.floor(mtimeMs / 1000));
  } catch (error) {
    // A repository has no index until something is added.
    if (codeOf(error) !== "ENOENT") throw error;
  }
}

export async function readTree({ objects, options }: TemporaryIndex, tree: string): Promise<void> {
  await git(objects, ["read-tree", tree], options);
}

export async function updateIndex(
  index: TemporaryIndex,
  updates: readonly IndexUpdate[],
): Promise<void> {
  if (updates.length === 0) return;
  const absent = { mode: "0", id: "0".repeat(emptyTree(index.objects).length) };
  const rows = updates.map(([path, entry = absent]) => `${entry.mode} ${entry.id}\t${path}`);
  const args = ["update-index", "-z", "--add", "--replace", "--index-info"];
  await git(index.objects, args, { ...index.options, input: joinFields(rows) });
}

export function writeTree({ objects, options }: TemporaryIndex): Promise<string> {
  // Checking that each blob exists would make a partial clone fetch them one by one.
  return gitLine(objects, ["write-tree", "--missing-ok"], options);
}

/** The id of `tree` with some of its paths changed. */
export async function editTree(
  objects: Objects,
  tree: string,
  updates: readonly IndexUpdate[],
): Promise<string> {
  if (updates.length === 0) return tree;
  return withIndex(objects, async (index) => {
    await readTree(index, tree);
    await updateIndex(index, updates);
    return writeTree(index);
  });
}
