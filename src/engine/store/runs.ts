import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { UsageError } from "../../core/errors.js";
import type { Invocation, ReviewOptions } from "../../core/options.js";
import type { PullRequest } from "../../core/pull-request.js";
import { type Objects, openObjects } from "../../git/objects.js";
import { openRepository, type Repository } from "../../git/repository.js";
import { folderOf } from "../fix/site.js";
import { listFolder, makeFolder, readJson, writeJson } from "./files.js";
import { prepareStore, RUN_ID, STORE_FORMAT, storeOf } from "./store.js";
import { inferWorktreeId, worktreeIdOf } from "./worktrees.js";

/** The options that outlive the process, so that a run can go on in another. */
export type RunOptions = Omit<ReviewOptions, keyof Invocation | "resume"> & {
  singleContext?: boolean;
};

/** The first file of a run. */
export interface Manifest {
  format: number;
  date: string;
  /** The root of the working tree that it was started in. */
  worktree: string;
  /** Names that working tree wherever it is moved to. */
  worktreeId?: string;
  options: RunOptions;
  pullRequest?: PullRequest;
}

/** A repository, its store, and the call that is working on them. */
export interface Workplace {
  invocation: Invocation;
  repository: Repository;
  store: string;
}

export interface Run extends Workplace {
  id: string;
  directory: string;
  manifest: Manifest;
  objects: Objects;
}

/** Every command starts here, so it never writes to the working tree. */
export async function openWorkplace(given: Partial<Invocation>): Promise<Workplace> {
  const { cwd = process.cwd(), env = process.env, signal, onProgress } = given;
  const invocation = { cwd, env, signal, onProgress };
  const repository = await openRepository(invocation);
  const workplace = { invocation, repository, store: storeOf(repository) };
  await adoptJournal(workplace);
  return workplace;
}

export async function createRun(workplace: Workplace, options: RunOptions): Promise<Run> {
  await prepareStore(workplace.store);
  const now = new Date();
  const id = newRunId(now);
  // A patch can be large and can hold secrets, and its frozen tree makes it needless.
  const scope = options.scope?.kind === "patch" ? { ...options.scope, patch: "" } : options.scope;
  const manifest: Manifest = {
    format: STORE_FORMAT,
    date: now.toISOString(),
    worktree: workplace.repository.root,
    worktreeId: worktreeIdOf(workplace),
    options: { ...options, scope },
  };
  await writeJson(manifestPath(workplace, id), manifest);
  return runOf(workplace, id, manifest);
}

export function saveManifest(run: Run): Promise<void> {
  return writeJson(manifestPath(run, run.id), run.manifest);
}

/** The named run, or this worktree's latest. */
export async function openRun(workplace: Workplace, id?: string): Promise<Run> {
  const run = id === undefined ? await latestRun(workplace) : await namedRun(workplace, id);
  if (run) return run;
  if (id === undefined) {
    throw new UsageError("This worktree has no run yet.", "Start one with `inquest review`.");
  }
  throw new UsageError(
    `There is no run ${id} in ${workplace.store}.`,
    "Leave the id out for the latest run.",
  );
}

export async function latestRun(workplace: Workplace): Promise<Run | undefined> {
  for await (const { id, manifest } of runsOf(workplace)) return runOf(workplace, id, manifest);
  return undefined;
}

/** This worktree's runs, newest first, but for those that died before their snapshot. */
export async function* runsOf(
  workplace: Workplace,
): AsyncGenerator<Pick<Run, "id" | "directory" | "manifest">> {
  for (const id of (await listFolder(join(workplace.store, "runs"))).reverse()) {
    const directory = directoryOf(workplace, id);
    const manifest = await readManifest(workplace, id);
    const isOurs = manifest && manifest.format <= STORE_FORMAT && isOwnRun(workplace, manifest);
    if (isOurs && existsSync(join(directory, "snapshot.json"))) yield { id, directory, manifest };
  }
}

async function namedRun(workplace: Workplace, id: string): Promise<Run | undefined> {
  if (!RUN_ID.test(id)) return undefined;
  const manifest = await readManifest(workplace, id);
  if (manifest && manifest.format > STORE_FORMAT) {
    throw new UsageError(
      `Run ${id} has format ${manifest.format}, from a later version.`,
      "Upgrade Inquest to open it.",
    );
  }
  return manifest && runOf(workplace, id, manifest);
}

export function isOwnRun(workplace: Workplace, { worktree, worktreeId }: Manifest): boolean {
  return worktree === workplace.repository.root || worktreeId === worktreeIdOf(workplace);
}

/** A missing id is stored once it is inferred, since opening the run overwrites the evidence. */
async function readManifest(workplace: Workplace, id: string): Promise<Manifest | undefined> {
  const manifest = await readJson<Manifest>(manifestPath(workplace, id));
  if (!manifest || manifest.worktreeId || manifest.format > STORE_FORMAT) return manifest;
  if (manifest.worktree === workplace.repository.root) return manifest;
  const objects = join(directoryOf(workplace, id), "objects");
  const worktreeId = await inferWorktreeId(workplace, manifest.worktree, objects);
  if (worktreeId) await writeJson(manifestPath(workplace, id), { ...manifest, worktreeId });
  return { ...manifest, worktreeId };
}

/** A journal is filed under its worktree's path, so one from before a move is filed anew. */
async function adoptJournal(workplace: Workplace): Promise<void> {
  const journalIn = (folder: string): string => join(folder, "journal.json");
  const own = folderOf(workplace);
  const folders = (await listFolder(dirname(own))).map((name) => join(dirname(own), name));
  const unfinished = folders.filter((folder) => existsSync(journalIn(folder)));
  if (unfinished.length === 0 || unfinished.includes(own)) return;
  for await (const { manifest } of runsOf(workplace)) {
    const repository = { ...workplace.repository, root: manifest.worktree };
    const former = folderOf({ ...workplace, repository });
    if (!unfinished.includes(former)) continue;
    await makeFolder(own);
    return rename(journalIn(former), journalIn(own));
  }
}

async function runOf(
  { invocation, repository, store }: Workplace,
  id: string,
  manifest: Manifest,
): Promise<Run> {
  const directory = directoryOf({ store }, id);
  const objects = await openObjects(repository, join(directory, "objects"));
  return { invocation, repository, store, id, directory, manifest, objects };
}

function directoryOf({ store }: Pick<Workplace, "store">, id: string): string {
  return join(store, "runs", id);
}

function manifestPath(workplace: Workplace, id: string): string {
  return join(directoryOf(workplace, id), "manifest.json");
}

/** Sorts by time, to the millisecond: `20260131-094500-0a1f3c9`. */
function newRunId(now: Date): string {
  const [day, time] = now.toISOString().replace(/[-:]/g, "").split(/[T.]/);
  const milliseconds = now.getMilliseconds().toString(16).padStart(3, "0");
  return `${day}-${time}-${milliseconds}${randomBytes(2).toString("hex")}`;
}
