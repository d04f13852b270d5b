// The only code that writes into a user's working tree.
import { existsSync, lstatSync, readFileSync, type Stats } from "node:fs";
import { mkdir, open, rename, rm, rmdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { codeOf } from "../../support/errors.js";
import { hash } from "../../support/hash.js";
import { foldersAbove } from "../../support/text.js";
import { maxBytesOf, megabytes } from "../../core/limits.js";

/** A file as it is on the disk. `undefined` stands for no file. */
export interface FileContent {
  base64: string;
  /** Absent for a new file, which gets the user's usual mode. */
  mode?: number;
}

const PERMISSIONS = 0o7777;
const NEW_FILE = 0o666;
const PRIVATE_FILE = 0o600;

export function imageOf(bytes: Uint8Array | undefined, mode?: number): FileContent | undefined {
  return bytes && { base64: Buffer.from(bytes).toString("base64"), mode };
}

export function bytesOf(image: FileContent): Buffer;
export function bytesOf(image: FileContent | undefined): Buffer | undefined;
export function bytesOf(image: FileContent | undefined): Buffer | undefined {
  return image && Buffer.from(image.base64, "base64");
}

/** Of the content alone: a change of mode is no change that a write would lose. */
export function digestOf(image: FileContent | undefined): string {
  return image ? hash(image.base64) : "absent";
}

/** Why a path cannot be written without touching something else, if it cannot. */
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

/** For a path with no obstacle. */
export function readFileContent(root: string, path: string): FileContent | undefined {
  const stats = statOf(join(root, path));
  return stats && imageOf(readFileSync(join(root, path)), stats.mode & PERMISSIONS);
}

/** Whether the file has the content of one of the images. */
export function hasContent(
  root: string,
  path: string,
  images: (FileContent | undefined)[],
): boolean {
  return (
    !obstacleAt(root, path) && images.map(digestOf).includes(digestOf(readFileContent(root, path)))
  );
}

/** Replaces or deletes a file, but only if it holds one of the `expected`. Gives whether it did. */
export async function writeFileContent(
  root: string,
  path: string,
  image: FileContent | undefined,
  expected: (FileContent | undefined)[],
): Promise<boolean> {
  const target = join(root, path);
  const isExpected = (): boolean => hasContent(root, path, expected);
  if (!isExpected()) return false;
  if (!image) {
    await rm(target, { force: true });
    return true;
  }
  await mkdir(dirname(target), { recursive: true });
  return writeDurably(target, bytesOf(image), image.mode, isExpected);
}

export async function writePrivately(target: string, bytes: Buffer): Promise<void> {
  await writeDurably(target, bytes, PRIVATE_FILE, () => true);
}

/**
 * Whole or not at all, through a crash, a power cut or a full disk. The draft's name follows from
 * the file's, so that one which a crash has left can be found again.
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
      // Only root may give a file away, and only root's edit would otherwise take it over.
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

/** A folder that something else has been put into stays. */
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
