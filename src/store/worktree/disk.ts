// Reads and safely replaces files in the user's working tree. No other code writes there.
import { existsSync, lstatSync, readFileSync, type Stats } from "node:fs";
import { mkdir, open, rename, rm, rmdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { maxBytesOf, megabytes } from "../../core/limits.js";
import { codeOf } from "../../support/errors.js";
import { hash } from "../../support/hash.js";
import { foldersAbove } from "../../support/text.js";

/**
 * A file's bytes and mode. Wherever this type is optional, `undefined` means that there is no file.
 */
export interface FileContent {
  base64: string;
  /** Absent for a new file, which gets the user's usual mode. */
  mode?: number;
}

const PERMISSIONS = 0o7777;
const NEW_FILE = 0o666;
const PRIVATE_FILE = 0o600;

export function toFileContent(
  bytes: Uint8Array | undefined,
  mode?: number,
): FileContent | undefined {
  return bytes && { base64: Buffer.from(bytes).toString("base64"), mode };
}

export function bytesOf(content: FileContent): Buffer;
export function bytesOf(content: FileContent | undefined): Buffer | undefined;
export function bytesOf(content: FileContent | undefined): Buffer | undefined {
  return content && Buffer.from(content.base64, "base64");
}

/** Hashes the content only, so that a change of mode does not count as a conflicting edit. */
export function digestOf(content: FileContent | undefined): string {
  return content ? hash(content.base64) : "absent";
}

/** Returns the reason why a path cannot be written safely, or `undefined` if it can. */
export function obstacleAt(root: string, path: string): string | undefined {
  for (const folder of foldersOnTheWayTo(path)) {
    const stats = statOf(join(root, folder));
    if (!stats) return undefined;
    if (stats.isSymbolicLink()) return `${path} lies behind the symbolic link ${folder}`;
    if (!stats.isDirectory()) return `${folder} is not a folder`;
    if (existsSync(join(root, folder, ".git"))) return `${path} belongs to another repository`;
  }
  const stats = statOf(join(root, path));
  if (!stats) return undefined;
  if (stats.isSymbolicLink()) return `${path} is a symbolic link`;
  if (!stats.isFile()) return `${path} is not a file`;
  if (stats.nlink > 1) return `${path} has a hard link, which an edit would change or cut off`;
  const limit = maxBytesOf(path);
  return stats.size > limit ? `${path} is over the limit of ${megabytes(limit)}` : undefined;
}

/** The caller must have checked the path with `obstacleAt`. */
export function readFileContent(root: string, path: string): FileContent | undefined {
  const stats = statOf(join(root, path));
  return stats && toFileContent(readFileSync(join(root, path)), stats.mode & PERMISSIONS);
}

/** Whether the file currently has one of the given contents. */
export function hasContent(
  root: string,
  path: string,
  contents: (FileContent | undefined)[],
): boolean {
  return (
    !obstacleAt(root, path) &&
    contents.map(digestOf).includes(digestOf(readFileContent(root, path)))
  );
}

/**
 * Replaces or deletes a file, but only if its content is one of `expected`. Returns whether it did.
 */
export async function writeFileContent(
  root: string,
  path: string,
  content: FileContent | undefined,
  expected: (FileContent | undefined)[],
): Promise<boolean> {
  const target = join(root, path);
  const isExpected = (): boolean => hasContent(root, path, expected);
  if (!isExpected()) return false;
  if (!content) {
    await rm(target, { force: true });
    return true;
  }
  await mkdir(dirname(target), { recursive: true });
  return writeDurably(target, bytesOf(content), content.mode, isExpected);
}

export async function writePrivately(target: string, bytes: Buffer): Promise<void> {
  await writeDurably(target, bytes, PRIVATE_FILE, () => true);
}

/**
 * Writes a draft and renames it, so that a crash, a power cut or a full disk leaves no partial
 * file. The draft's name is derived from the target's, so that a draft left by a crash can be found
 * again.
 */
async function writeDurably(
  target: string,
  bytes: Buffer,
  mode: number | undefined,
  mayReplace: () => boolean,
): Promise<boolean> {
  const owner = statOf(target);
  await removeDraft(target);
  try {
    const draft = await open(draftOf(target), "wx", mode ?? NEW_FILE);
    try {
      await draft.writeFile(bytes);
      // Without this, an edit made as root would change the file's owner. Other users may not
      // change an owner, so a failure is ignored.
      if (owner) await draft.chown(owner.uid, owner.gid).catch(() => {});
      if (mode !== undefined) await draft.chmod(mode);
      await draft.sync();
    } finally {
      await draft.close();
    }
    // Syncing can take seconds, which is time enough for the user's editor to save.
    if (!mayReplace()) return false;
    await rename(draftOf(target), target);
    return true;
  } finally {
    await removeDraft(target);
  }
}

export function removeDraft(target: string): Promise<void> {
  return rm(draftOf(target), { force: true });
}

/** The folders that writing the path would create, outermost first. */
export function missingFolders(root: string, path: string): string[] {
  return foldersOnTheWayTo(path).filter((folder) => !statOf(join(root, folder)));
}

/** Removes those of the folders that are empty, deepest first. */
export async function removeEmptyFolders(root: string, folders: readonly string[]): Promise<void> {
  for (const folder of folders.toSorted((a, b) => b.length - a.length)) {
    await rmdir(join(root, folder)).catch(() => {});
  }
}

function draftOf(target: string): string {
  return join(dirname(target), `.inquest-${hash(target).slice(0, 12)}.draft`);
}

/** The folders between the root and a path, outermost first. */
function foldersOnTheWayTo(path: string): string[] {
  return foldersAbove(path)
    .filter((folder) => folder !== ".")
    .reverse();
}

function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}
