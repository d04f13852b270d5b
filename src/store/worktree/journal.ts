// Every write to the working tree is entered here first, with what it replaces. A journal that is
// still there when its process is not is a batch that crashed.
// One process at a time edits a working tree. A lock that goes stale by age would not do: after a
// crash the very next command must get in, and a slow check must never be taken for a crash.
import { createHash, randomInt, randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { rename } from "node:fs/promises";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Invocation } from "../../core/options.js";
import type { Repository } from "../../git/repository.js";
import { codeOf, UsageError } from "../../support/errors.js";
import { hash } from "../../support/hash.js";
import { groupBy, unique } from "../../support/lists.js";
import { count } from "../../support/text.js";
import { listFolder, makeFolder, readJson, remove, writeJson } from "../files.js";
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
import { blobAtHead, type FileWrite, isSinceCommitted } from "./since-committed.js";

/** A working tree that may be edited, with its store. Every workplace is one. */
export interface Site {
  repository: Repository;
  store: string;
  invocation: Pick<Invocation, "signal" | "onProgress">;
}

/** Linked worktrees share a store, and each has its own lock and journal in it. */
export function folderOf({ store, repository }: Site): string {
  return join(store, "fixing", hash(repository.root));
}

/** Keeps content that the working tree no longer has, where nothing prunes it. Gives its path. */
export async function rescue({ store }: Site, path: string, bytes: Buffer): Promise<string> {
  const version = createHash("sha256").update(bytes).digest("hex").slice(0, 12);
  const copy = join(store, "rescued", version, path);
  await makeFolder(dirname(copy));
  await writePrivately(copy, bytes);
  return copy;
}

export function announce({ invocation }: Site, message: string): void {
  invocation.onProgress?.({ type: "step", message });
}

export function warn({ invocation }: Site, message: string): void {
  invocation.onProgress?.({ type: "warning", message });
}

export interface JournalEntry extends FileWrite {
  /** The finding whose fix this is part of. */
  owner: string;
  /** The folders that the write creates. */
  folders: string[];
}

/** Something other than the journal has changed a file. The message says which. */
export class ConcurrentEditError extends Error {}

export class Journal {
  readonly #site: Site;
  #entries: JournalEntry[];

  constructor(site: Site, entries: JournalEntry[] = []) {
    this.#site = site;
    this.#entries = entries;
  }

  get entries(): readonly JournalEntry[] {
    return this.#entries;
  }

  /** Throws an `ConcurrentEditError`, and writes nothing, unless the file is still as `before` has it. */
  async write(change: Omit<JournalEntry, "folders">): Promise<void> {
    const { root } = this.#site.repository;
    const { path, before, after } = change;
    const headBlob = await blobAtHead(this.#site.repository, path);
    this.#entries.push({ ...change, headBlob, folders: missingFolders(root, path) });
    await this.#save();
    if (await writeFileContent(root, path, after, [before])) return;
    this.#entries.pop();
    throw new ConcurrentEditError(`${path} changed while Inquest was editing`);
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
  async #restore(
    path: string,
    writes: JournalEntry[],
  ): Promise<"changed" | "committed" | undefined> {
    const { root } = this.#site.repository;
    const original = writes[0]?.before;
    if (obstacleAt(root, path)) return "changed";
    await removeDraft(join(root, path));
    if (hasContent(root, path, [original])) return undefined;
    if (await isSinceCommitted(this.#site.repository, writes)) return "committed";
    const ours = writes.map(({ after }) => after);
    return (await writeFileContent(root, path, original, ours)) ? undefined : "changed";
  }

  async #leave(path: string, writes: JournalEntry[], what: string): Promise<string> {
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
  const { entries = [] } = (await readJson<{ entries: JournalEntry[] }>(journalPath(site))) ?? {};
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

interface Holder {
  pid: number;
  host: string;
  /** Tells the process from a later one with the same id, where the system says. */
  started?: string;
}

type LockAttempt = { release: () => Promise<void> } | { holder: Holder; file: string };

const TRIES = 4;
const MAX_PAUSE_MS = 60;

/** Each contender signs in and then looks for others, so no two can both find themselves alone. */
export async function claim(site: Site): Promise<LockAttempt> {
  const folder = join(folderOf(site), "holders");
  const own = join(folder, `${randomUUID()}.json`);
  const holder = { pid: process.pid, host: hostname(), started: startOf(process.pid) };
  for (let tries = 1; ; tries++) {
    await writeJson(own, holder);
    const rival = await liveRival(folder, own);
    if (!rival) return { release: () => remove(own) };
    await remove(own);
    if (tries === TRIES) return rival;
    await sleep(randomInt(MAX_PAUSE_MS));
  }
}

async function liveRival(folder: string, own: string): Promise<LockAttempt | undefined> {
  const files = (await listFolder(folder)).map((name) => join(folder, name));
  for (const file of files.filter((path) => path !== own && path.endsWith(".json"))) {
    const holder = await readJson<Holder>(file);
    if (holder && isAlive(holder)) return { holder, file };
    await remove(file);
  }
  return undefined;
}

/** A process of another machine or container cannot be looked at, so it counts as alive. */
function isAlive({ pid, host, started }: Holder): boolean {
  if (host !== hostname()) return true;
  if (started !== undefined) return startOf(pid) === started;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** Linux alone says when a process began. A zombie has ended, though it is still listed. */
function startOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const [state, ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return state === "Z" ? undefined : fields[18];
  } catch {
    return undefined;
  }
}
