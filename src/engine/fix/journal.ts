// Every write to the working tree is entered here first, with what it replaces. A journal that is
// still there when its process is not is a batch that crashed.
import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { UsageError } from "../../core/errors.js";
import { groupBy, unique } from "../../core/lists.js";
import { count } from "../../core/text.js";
import { makeFolder, readJson, remove } from "../store/files.js";
import {
  bytesOf,
  holds,
  missingFolders,
  obstacleAt,
  removeDraft,
  removeEmptyFolders,
  writeImage,
  writePrivately,
} from "./disk.js";
import { claim } from "./lock.js";
import { blobAtHead, type FileWrite, isSinceCommitted } from "./since-committed.js";
import { folderOf, rescue, type Site, warn } from "./site.js";

export interface Entry extends FileWrite {
  /** The finding whose fix this is part of. */
  owner: string;
  /** The folders that the write creates. */
  folders: string[];
}

/** Something other than the journal has changed a file. The message says which. */
export class Interference extends Error {}

export class Journal {
  readonly #site: Site;
  #entries: Entry[];

  constructor(site: Site, entries: Entry[] = []) {
    this.#site = site;
    this.#entries = entries;
  }

  get entries(): readonly Entry[] {
    return this.#entries;
  }

  /** Throws an `Interference`, and writes nothing, unless the file is still as `before` has it. */
  async write(change: Omit<Entry, "folders">): Promise<void> {
    const { root } = this.#site.repository;
    const { path, before, after } = change;
    const headBlob = await blobAtHead(this.#site.repository, path);
    this.#entries.push({ ...change, headBlob, folders: missingFolders(root, path) });
    await this.#save();
    if (await writeImage(root, path, after, [before])) return;
    this.#entries.pop();
    throw new Interference(`${path} changed while Inquest was editing`);
  }

  /**
   * Takes back every write from the `mark`th on. A file that has since been changed or committed is
   * left as it is, and the notes that are given back say where its earlier content has been put.
   */
  async rollBack(mark = 0): Promise<string[]> {
    const undone = this.#entries.slice(mark);
    const notes: string[] = [];
    for (const [path, writes] of groupBy(undone, (entry) => entry.path)) {
      const obstacle = await this.#restore(path, writes);
      if (obstacle) notes.push(await this.#leave(path, writes, obstacle));
    }
    const folders = unique(undone.flatMap((entry) => entry.folders));
    await removeEmptyFolders(this.#site.repository.root, folders);
    this.#entries = this.#entries.slice(0, mark);
    await (mark === 0 ? this.discard() : this.#save());
    return notes;
  }

  /** Lets the writes stand, in one step that also files their record and its result at `path`. */
  async commit(path: string, result: unknown): Promise<void> {
    await this.#save(result);
    await makeFolder(dirname(path));
    await rename(journalPath(this.#site), path);
    this.#entries = [];
  }

  /** Lets the writes stand, with no record. */
  async discard(): Promise<void> {
    await remove(journalPath(this.#site));
    this.#entries = [];
  }

  /** Gives what kept it from restoring. It can be run twice, since a rollback can be cut short. */
  async #restore(path: string, writes: Entry[]): Promise<"changed" | "committed" | undefined> {
    const { root } = this.#site.repository;
    const original = writes[0]?.before;
    if (obstacleAt(root, path)) return "changed";
    await removeDraft(join(root, path));
    if (holds(root, path, [original])) return undefined;
    if (await isSinceCommitted(this.#site.repository, writes)) return "committed";
    const ours = writes.map(({ after }) => after);
    return (await writeImage(root, path, original, ours)) ? undefined : "changed";
  }

  async #leave(path: string, writes: Entry[], what: string): Promise<string> {
    const original = bytesOf(writes[0]?.before);
    const left = `${path} was ${what} while it held an edit of Inquest's, so it was left as it is.`;
    if (!original) return left;
    return `${left} Its content from before that edit is in ${await rescue(this.#site, path, original)}`;
  }

  async #save(result?: unknown): Promise<void> {
    await makeFolder(folderOf(this.#site));
    const record = Buffer.from(JSON.stringify({ entries: this.#entries, result }));
    await writePrivately(journalPath(this.#site), record);
  }
}

/** Gives `work` the working tree to itself. What it does not commit is rolled back. */
export async function withJournal<T>(
  site: Site,
  work: (journal: Journal) => Promise<T>,
): Promise<T> {
  const claimed = await claim(site);
  if ("holder" in claimed) {
    const { pid, host } = claimed.holder;
    throw new UsageError(
      `Another Inquest (process ${pid} on ${host}) is editing this working tree.`,
      `Wait for it, then try again. If that process is gone, remove ${claimed.file}`,
    );
  }
  try {
    await rollBackCrashed(site);
    const journal = new Journal(site);
    try {
      return await work(journal);
    } finally {
      for (const note of await journal.rollBack()) warn(site, note);
    }
  } finally {
    await claimed.release();
  }
}

/** Rolls back the batch of a process that has died. That of a live one is left alone. */
export function recover(site: Site): Promise<void> {
  return ifCrashed(site, () => rollBackCrashed(site));
}

/** For a command that only reads, and so must leave the roll-back to another. */
export function warnOfCrash(site: Site): Promise<void> {
  const message =
    "An earlier command was cut short, and its unchecked edits may be in the working tree. The next review or `inquest fix` rolls them back.";
  return ifCrashed(site, async () => warn(site, message));
}

async function ifCrashed(site: Site, act: () => Promise<void>): Promise<void> {
  if (!existsSync(journalPath(site))) return;
  const claimed = await claim(site);
  if ("holder" in claimed) {
    warn(site, `Another Inquest (process ${claimed.holder.pid}) is editing this working tree.`);
    return;
  }
  await act().finally(claimed.release);
}

async function rollBackCrashed(site: Site): Promise<void> {
  const { entries = [] } = (await readJson<{ entries: Entry[] }>(journalPath(site))) ?? {};
  if (entries.length === 0) return;
  const files = count(unique(entries.map(({ path }) => path)).length, "file");
  const notes = await new Journal(site, entries).rollBack();
  const rolledBack = `That was rolled back${notes.length > 0 ? " where it safely could be" : ""}.`;
  warn(site, `An earlier command was cut short while it edited ${files}. ${rolledBack}`);
  for (const note of notes) warn(site, note);
}

function journalPath(site: Site): string {
  return join(folderOf(site), "journal.json");
}
