// Creates, finds and opens stored runs.
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import type { Invocation, ReviewOptions } from "../core/options.js";
import { emitWarning } from "../core/progress.js";
import type { PullRequest } from "../core/pull-request.js";
import type { Snapshot } from "../core/snapshot.js";
import { type Objects, openObjects } from "../git/objects.js";
import { openRepository, type Repository } from "../git/repository.js";
import { readHead } from "../git/revisions.js";
import { UsageError } from "../support/errors.js";
import { listFolder, readJson, writeJson } from "./files.js";
import { snapshotFile } from "./run-files.js";
import { prepareStore, RUN_ID, STORE_FORMAT, storeOf } from "./store.js";
import {
  inferWorktreeId,
  worktreeAddedAt,
  worktreeFolderOf,
  worktreeFolders,
  worktreeIdOf,
} from "./worktree/identity.js";
import { tryLock } from "./worktree/lock.js";

/** The options that are stored with a run, so that another process can continue it. */
export type RunOptions = Omit<ReviewOptions, keyof Invocation | "resume"> & {
  singleContext?: boolean;
};

/** The first file that is written to a run's folder. */
interface RunManifest {
  format: number;
  date: string;
  /** The root of the working tree that the run was started in. */
  worktree: string;
  /** Identifies that working tree even after it has been moved. */
  worktreeId?: string;
  /** The branch that was checked out then, which need not be the one that was reviewed. */
  checkedOut?: string;
  options: RunOptions;
  pullRequest?: PullRequest;
}

/** A repository, its store, and the call that is working on them. */
export interface RepoContext {
  invocation: Invocation;
  repository: Repository;
  store: string;
}

export interface Run extends RepoContext {
  id: string;
  directory: string;
  manifest: RunManifest;
  objects: Objects;
}

/** A run with its snapshot in memory. */
export interface ActiveRun extends Run {
  snapshot: Snapshot;
}

/** Read-only commands start here too, so this must never write to the working tree. */
export async function openRepoContext(given: Partial<Invocation>): Promise<RepoContext> {
  const { cwd = process.cwd(), env = process.env, signal, onProgress } = given;
  const invocation = { cwd, env, signal, onProgress };
  const repository = await openRepository(invocation);
  const repo = { invocation, repository, store: storeOf(repository) };
  await adoptJournal(repo);
  return repo;
}

export async function createRun(repo: RepoContext, options: RunOptions): Promise<Run> {
  await prepareStore(repo.store);
  const now = new Date();
  const id = newRunId(now);
  // A patch can be large and can hold secrets. It is not stored, since the frozen tree has its
  // result.
  const scope = options.scope?.kind === "patch" ? { ...options.scope, patch: "" } : options.scope;
  const manifest: RunManifest = {
    format: STORE_FORMAT,
    date: now.toISOString(),
    worktree: repo.repository.root,
    worktreeId: worktreeIdOf(repo),
    options: { ...options, scope },
  };
  await writeJson(manifestPath(repo, id), manifest);
  return runOf(repo, id, manifest);
}

export function saveManifest(run: Run): Promise<void> {
  return writeJson(manifestPath(run, run.id), run.manifest);
}

/** Opens the run with this id, or else the latest run of this worktree. */
export async function openRun(repo: RepoContext, id?: string): Promise<Run> {
  const run = id === undefined ? await latestRun(repo) : await namedRun(repo, id);
  if (run) return run;
  if (id === undefined) {
    throw new UsageError("This worktree has no run yet.", "Start one with `inquest review`.");
  }
  throw new UsageError(
    `There is no run ${id} in ${repo.store}.`,
    "`inquest runs` lists them. Leave the id out for the latest run.",
  );
}

/**
 * Like `openRun`, but the default is the latest run that was made on the current branch, if there is
 * one. Each branch numbers its own findings, so F1 would otherwise name another branch's finding.
 */
export async function openBranchRun(repo: RepoContext, id?: string): Promise<Run> {
  const latest = await openRun(repo, id);
  const { checkedOut } = latest.manifest;
  if (id !== undefined || checkedOut === undefined) return latest;
  const { branch } = await readHead(latest.objects);
  if (branch === undefined || branch === checkedOut) return latest;
  for await (const { id: own, manifest } of runsOf(repo)) {
    if (manifest.checkedOut !== branch) continue;
    const message = `Using ${own}, the latest run on ${branch}. A newer one, ${latest.id}, was made on ${checkedOut}.`;
    emitWarning(repo.invocation, message);
    return runOf(repo, own, manifest);
  }
  const message = `${branch} has no run yet. Using ${latest.id}, which was made on ${checkedOut}.`;
  emitWarning(repo.invocation, message);
  return latest;
}

export async function loadSnapshot(run: Run): Promise<ActiveRun> {
  const snapshot = await snapshotFile.read(run);
  if (snapshot) return { ...run, snapshot };
  throw new UsageError(
    `Run ${run.id} ended before it had read the change.`,
    "Review the change again.",
  );
}

export async function latestRun(repo: RepoContext): Promise<Run | undefined> {
  for await (const { id, manifest } of runsOf(repo)) return runOf(repo, id, manifest);
  return undefined;
}

/** Yields this worktree's runs, newest first. Runs that died before their snapshot are skipped. */
export async function* runsOf(
  repo: RepoContext,
): AsyncGenerator<Pick<Run, "id" | "directory" | "manifest">> {
  for (const id of (await listFolder(join(repo.store, "runs"))).reverse()) {
    const directory = directoryOf(repo, id);
    const manifest = await readManifest(repo, id);
    const isOurs = manifest && manifest.format <= STORE_FORMAT && isOwnRun(repo, manifest);
    if (isOurs && existsSync(join(directory, "snapshot.json"))) yield { id, directory, manifest };
  }
}

async function namedRun(repo: RepoContext, id: string): Promise<Run | undefined> {
  if (!RUN_ID.test(id)) return undefined;
  const manifest = await readManifest(repo, id);
  if (manifest && manifest.format > STORE_FORMAT) {
    throw new UsageError(
      `Run ${id} has format ${manifest.format}, from a later version.`,
      "Upgrade Inquest to open it.",
    );
  }
  return manifest && runOf(repo, id, manifest);
}

export function isOwnRun(repo: RepoContext, { worktree, worktreeId, date }: RunManifest): boolean {
  if (worktree === repo.repository.root) return true;
  return worktreeId === worktreeIdOf(repo) && Date.parse(date) >= worktreeAddedAt(repo);
}

/**
 * Older manifests have no worktree id. It is inferred and stored at once, because opening the run
 * overwrites the file that it is inferred from.
 */
async function readManifest(repo: RepoContext, id: string): Promise<RunManifest | undefined> {
  const manifest = await readJson<RunManifest>(manifestPath(repo, id));
  if (!manifest || manifest.worktreeId || manifest.format > STORE_FORMAT) return manifest;
  if (manifest.worktree === repo.repository.root) return manifest;
  const objects = join(directoryOf(repo, id), "objects");
  const worktreeId = await inferWorktreeId(repo, manifest.worktree, objects);
  if (worktreeId) await writeJson(manifestPath(repo, id), { ...manifest, worktreeId });
  return { ...manifest, worktreeId };
}

/**
 * A journal is stored under its worktree's path, so it has to follow a worktree that has moved. The
 * lock keeps us from taking that of a live process, which may see this worktree under another path.
 */
async function adoptJournal(repo: RepoContext): Promise<void> {
  const journalIn = (folder: string): string => join(folder, "journal.json");
  const own = worktreeFolderOf(repo);
  const unfinished = (await worktreeFolders(repo)).filter((folder) =>
    existsSync(journalIn(folder)),
  );
  if (unfinished.length === 0 || unfinished.includes(own)) return;
  for await (const { manifest } of runsOf(repo)) {
    const repository = { ...repo.repository, root: manifest.worktree };
    const former = worktreeFolderOf({ ...repo, repository });
    if (!unfinished.includes(former)) continue;
    const lock = await tryLock(repo);
    if ("holder" in lock) return;
    try {
      if (existsSync(journalIn(former))) await rename(journalIn(former), journalIn(own));
      return;
    } finally {
      await lock.release();
    }
  }
}

async function runOf(
  { invocation, repository, store }: RepoContext,
  id: string,
  manifest: RunManifest,
): Promise<Run> {
  const directory = directoryOf({ store }, id);
  const objects = await openObjects(repository, join(directory, "objects"));
  return { invocation, repository, store, id, directory, manifest, objects };
}

function directoryOf({ store }: Pick<RepoContext, "store">, id: string): string {
  return join(store, "runs", id);
}

function manifestPath(repo: RepoContext, id: string): string {
  return join(directoryOf(repo, id), "manifest.json");
}

/** Ids sort by time, to the millisecond. An example is `20260131-094500-0a1f3c9`. */
function newRunId(now: Date): string {
  const [day, time] = now.toISOString().replace(/[-:]/g, "").split(/[T.]/);
  const milliseconds = now.getMilliseconds().toString(16).padStart(3, "0");
  return `${day}-${time}-${milliseconds}${randomBytes(2).toString("hex")}`;
}
