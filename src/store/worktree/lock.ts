// The lock that lets only one process at a time edit a working tree.
import { randomInt, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../../support/errors.js";
import { listFolder, readJson, remove, writeJson } from "../files.js";
import { type StoreLocation, worktreeFolderOf, worktreeFolders, worktreeIdOf } from "./identity.js";
import { bootId, machineId } from "./machine.js";

interface LockHolder {
  pid: number;
  host: string;
  /** It tells that the machine is the same, since a Mac's host name changes with its network. */
  machine?: string;
  /** With another `machine`, the same boot means another container, whatever its host name. */
  boot?: string;
  /** The process's start time, if known. It tells the process from a later one with the same id. */
  started?: string;
  /** It tells that the worktree is the same, since a container may mount it at another path. */
  worktreeId?: string;
}

type LockAttempt = { release: () => Promise<void> } | { holder: LockHolder; file: string };

const HOLDERS = "holders";
const MAX_TRIES = 4;
const MAX_PAUSE_MS = 60;

/**
 * Each contender writes its own file and then looks for others, so two can never both get the lock.
 * The lock does not expire by age: after a crash the very next command must get in, and a slow
 * check must never be mistaken for a crash.
 */
export async function tryLock(location: StoreLocation): Promise<LockAttempt> {
  const own = join(worktreeFolderOf(location), HOLDERS, `${randomUUID()}.json`);
  const [machine, boot] = await Promise.all([machineId(), bootId()]);
  const holder = {
    pid: process.pid,
    host: hostname(),
    machine,
    boot,
    started: startOf(process.pid),
    worktreeId: worktreeIdOf(location),
  };
  for (let tries = 1; ; tries++) {
    await writeJson(own, holder);
    const other = await otherHolder(location, own, holder);
    if (!other) return { release: () => remove(own) };
    await remove(own);
    if (tries === MAX_TRIES) return other;
    await sleep(randomInt(MAX_PAUSE_MS));
  }
}

async function otherHolder(
  location: StoreLocation,
  own: string,
  self: LockHolder,
): Promise<LockAttempt | undefined> {
  for (const folder of await worktreeFolders(location)) {
    const isOwnFolder = folder === worktreeFolderOf(location);
    const names = await listFolder(join(folder, HOLDERS));
    const files = names.map((name) => join(folder, HOLDERS, name));
    for (const file of files.filter((path) => path !== own && path.endsWith(".json"))) {
      const holder = await readJson<LockHolder>(file);
      if (!isOwnFolder && holder?.worktreeId !== self.worktreeId) continue;
      if (holder && isAlive(holder, self)) return { holder, file };
      await remove(file);
    }
  }
  return undefined;
}

/**
 * A process on another machine or in another container cannot be inspected, so it counts as alive.
 */
function isAlive({ pid, host, machine, boot, started }: LockHolder, self: LockHolder): boolean {
  const isSameMachine = machine !== undefined && machine === self.machine;
  const isOtherContainer = boot !== undefined && boot === self.boot && machine !== self.machine;
  const isHere = isSameMachine || (host === self.host && !isOtherContainer);
  if (!isHere) return true;
  if (started !== undefined) return startOf(pid) === started;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/**
 * Reads a process's start time, which only Linux provides. A zombie is listed, but counts as ended.
 */
function startOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const [state, ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return state === "Z" ? undefined : fields[18];
  } catch {
    return undefined;
  }
}
