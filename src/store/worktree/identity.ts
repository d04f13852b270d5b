// Tells which worktree a run belongs to, in a way that survives moving the repository.
import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import type { Repository } from "../../git/repository.js";
import { hash } from "../../support/hash.js";
import { listFolder } from "../files.js";

export interface StoreLocation {
  repository: Repository;
  store: string;
}

const MAIN_WORKTREE = ".";

/**
 * If the store is inside the repository, git's own name for the worktree is enough. A store
 * elsewhere may serve several repositories, so there the git folder is identified by its inode.
 * Inodes are reused, so the id also includes the folder's creation time.
 */
export function worktreeIdOf(location: StoreLocation): string {
  const { commonDir, gitDir, root } = location.repository;
  if (isInRepository(location)) return gitDir === commonDir ? MAIN_WORKTREE : linkedId(gitDir);
  const { ino, birthtimeNs } = statSync(gitDir, { bigint: true });
  return ino > 0n && birthtimeNs > 0n ? `${ino}@${birthtimeNs}` : root;
}

/**
 * When this linked worktree was added, or 0 for the main one. Git gives a removed worktree's name,
 * and so its id, to a later one. It writes `commondir` once, and a move or a repair leaves it alone.
 */
export function worktreeAddedAt({ repository }: StoreLocation): number {
  return statSync(join(repository.gitDir, "commondir"), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/**
 * Infers the id for a run that was stored with only its worktree's path. The run's `alternates`
 * file still has the former path of the git folder, which is `.git` in the main worktree.
 */
export async function inferWorktreeId(
  location: StoreLocation,
  root: string,
  objects: string,
): Promise<string | undefined> {
  const link = join(objects, "info", "alternates");
  if (!isInRepository(location) || !existsSync(link)) return undefined;
  const { commonDir } = location.repository;
  const formerCommonDir = dirname((await readFile(link, "utf8")).trimEnd());
  if (relative(root, formerCommonDir) === ".git") return MAIN_WORKTREE;
  // Git names a linked worktree after its folder, but two folders can have the same name.
  if (existsSync(root) && formerCommonDir === commonDir) return undefined;
  if (existsSync(join(commonDir, linkedId(root)))) return linkedId(root);
  // A submodule's git folder lies outside its main worktree.
  return basename(formerCommonDir) === ".git" ? undefined : MAIN_WORKTREE;
}

/** Linked worktrees share one store, and each keeps its lock and its journal in this folder of it. */
export function worktreeFolderOf({ store, repository }: StoreLocation): string {
  return join(store, "fixing", hash(repository.root));
}

/** The folders of all worktrees. One that has moved, or has several paths, may have several. */
export async function worktreeFolders(location: StoreLocation): Promise<string[]> {
  const parent = dirname(worktreeFolderOf(location));
  return (await listFolder(parent)).map((name) => join(parent, name));
}

function linkedId(folder: string): string {
  return `worktrees/${basename(folder)}`;
}

function isInRepository({ repository, store }: StoreLocation): boolean {
  return dirname(store) === repository.commonDir;
}
