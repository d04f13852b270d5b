// Records each write to the working tree before it is made, so that it can be rolled back.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { emitWarning } from "../../core/progress.js";
import { UsageError } from "../../support/errors.js";
import { groupBy, unique } from "../../support/lists.js";
import { count } from "../../support/text.js";
import { makeFolder, readJson, remove } from "../files.js";
import type { RepoContext } from "../runs.js";
import {
  bytesOf,
  hasContent,
  missingFolders,
  obstacleAt,
  removeDraft,
  removeEmptyFolders,
  writeFileContent,
  writePrivately,
} from "./disk.js";
import { worktreeFolderOf } from "./identity.js";
import { tryLock } from "./lock.js";
import { blobAtHead, type FileWrite, isSinceCommitted } from "./since-committed.js";

/**
 * Saves a copy of content that the working tree no longer has, and returns the copy's path. These
 * copies are never pruned.
 */
export async function saveRescueCopy(
  { store }: RepoContext,
  path: string,
  bytes: Buffer,
): Promise<string> {
  const version = createHash("sha256").update(bytes).digest("hex").slice(0, 12);
  const copy = join(store, "rescued", version, path);
  await makeFolder(dirname(copy));
  await writePrivately(copy, bytes);
  return copy;
}

export interface JournalEntry extends FileWrite {
  /** The id of the finding whose fix made this write. */
  owner: string;
  /** The folders that the write creates. */
  folders: string[];
}

/** Something other than Inquest has changed a file during an edit. The message says which file. */
export class ConcurrentEditError extends Error {}

export class Journal {
  readonly #repo: RepoContext;
  #entries: JournalEntry[];

  constructor(repo: RepoContext, entries: JournalEntry[] = []) {
    this.#repo = repo;
    this.#entries = entries;
  }

  get entries(): readonly JournalEntry[] {
    return this.#entries;
  }

  /** Throws a `ConcurrentEditError`, and writes nothing, unless the file still matches `before`. */
  async write(change: Omit<JournalEntry, "folders">): Promise<void> {
    const { root } = this.#repo.repository;
    const { path, before, after } = change;
    const headBlob = await blobAtHead(this.#repo.repository, path);
    this.#entries.push({ ...change, headBlob, folders: missingFolders(root, path) });
    await this.#save();
    if (await writeFileContent(root, path, after, [before])) return;
    this.#entries.pop();
    throw new ConcurrentEditError(`${path} changed while Inquest was editing`);
  }

  /**
   * Reverts every write from index `mark` onwards. A file that has since been changed or committed
   * is left as it is, and the returned notes say where its earlier content was saved.
   */
  async rollBack(mark = 0): Promise<string[]> {
    const undone = this.#entries.slice(mark);
    const notes: string[] = [];
    for (const [path, writes] of groupBy(undone, (entry) => entry.path)) {
      const obstacle = await this.#restore(path, writes);
      if (obstacle) notes.push(await this.#leave(path, writes, obstacle));
    }
    const folders = unique(undone.flatMap((entry) => entry.folders));
    await removeEmptyFolders(this.#repo.repository.root, folders);
    this.#entries = this.#entries.slice(0, mark);
    await (mark === 0 ? this.discard() : this.#save());
    return notes;
  }

  /**
   * Keeps the writes. One atomic rename both ends the journal and stores it, with `result`, at
   * `path`.
   */
  async commit(path: string, result: unknown): Promise<void> {
    await this.#save(result);
    await makeFolder(dirname(path));
    await rename(journalPath(this.#repo), path);
    this.#entries = [];
  }

  /** Keeps the writes, but stores no record of them. */
  async discard(): Promise<void> {
    await remove(journalPath(this.#repo));
    this.#entries = [];
  }

  /**
   * Restores one file, or returns why it could not. It is safe to run twice, since a rollback can
   * itself be interrupted.
   */
  async #restore(
    path: string,
    writes: JournalEntry[],
  ): Promise<"changed" | "committed" | undefined> {
    const { root } = this.#repo.repository;
    const original = writes[0]?.before;
    if (obstacleAt(root, path)) return "changed";
    await removeDraft(join(root, path));
    if (hasContent(root, path, [original])) return undefined;
    if (await isSinceCommitted(this.#repo.repository, writes)) return "committed";
    const ours = writes.map(({ after }) => after);
    return (await writeFileContent(root, path, original, ours)) ? undefined : "changed";
  }

  async #leave(path: string, writes: JournalEntry[], what: string): Promise<string> {
    const original = bytesOf(writes[0]?.before);
    const left = `${path} was ${what} while it held an edit of Inquest's, so it was left as it is.`;
    if (!original) return left;
    return `${left} Its content from before that edit is in ${await saveRescueCopy(this.#repo, path, original)}`;
  }

  async #save(result?: unknown): Promise<void> {
    await makeFolder(worktreeFolderOf(this.#repo));
    const record = Buffer.from(JSON.stringify({ entries: this.#entries, result }));
    await writePrivately(journalPath(this.#repo), record);
  }
}

/** Runs `work` with the working tree locked. Any writes that it does not commit are rolled back. */
export async function withJournal<T>(
  repo: RepoContext,
  work: (journal: Journal) => Promise<T>,
): Promise<T> {
  const lock = await tryLock(repo);
  if ("holder" in lock) {
    const { pid, host } = lock.holder;
    throw new UsageError(
      `Another Inquest (process ${pid} on ${host}) is editing this working tree.`,
      `Wait for it, then try again. If that process is gone, remove ${lock.file}`,
    );
  }
  try {
    await rollBackCrashed(repo);
    const journal = new Journal(repo);
    try {
      return await work(journal);
    } finally {
      for (const note of await journal.rollBack()) emitWarning(repo.invocation, note);
    }
  } finally {
    await lock.release();
  }
}

/**
 * A journal that outlives its process belongs to a batch that crashed, and this rolls it back. The
 * journal of a live process is left alone.
 */
export function recoverFromCrash(repo: RepoContext): Promise<void> {
  return ifCrashed(repo, () => rollBackCrashed(repo));
}

/**
 * Warns of a crashed batch. Read-only commands use this, since they must not roll anything back.
 */
export function warnOfCrash(repo: RepoContext): Promise<void> {
  const message =
    "An earlier command was cut short, and its unchecked edits may be in the working tree. The next review or `inquest fix` rolls them back.";
  return ifCrashed(repo, async () => emitWarning(repo.invocation, message));
}

async function ifCrashed(repo: RepoContext, act: () => Promise<void>): Promise<void> {
  if (!existsSync(journalPath(repo))) return;
  const lock = await tryLock(repo);
  if ("holder" in lock) {
    emitWarning(
      repo.invocation,
      `Another Inquest (process ${lock.holder.pid}) is editing this working tree.`,
    );
    return;
  }
  await act().finally(lock.release);
}

async function rollBackCrashed(repo: RepoContext): Promise<void> {
  const { entries = [] } = (await readJson<{ entries: JournalEntry[] }>(journalPath(repo))) ?? {};
  if (entries.length === 0) return;
  const files = count(unique(entries.map(({ path }) => path)).length, "file");
  const notes = await new Journal(repo, entries).rollBack();
  const rolledBack = `That was rolled back${notes.length > 0 ? " where it safely could be" : ""}.`;
  emitWarning(
    repo.invocation,
    `An earlier command was cut short while it edited ${files}. ${rolledBack}`,
  );
  for (const note of notes) emitWarning(repo.invocation, note);
}

function journalPath(repo: RepoContext): string {
  return join(worktreeFolderOf(repo), "journal.json");
}
