// The lock that lets only one process at a time edit a working tree.
import { randomInt, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../../support/errors.js";
import { listFolder, readJson, remove, writeJson } from "../files.js";
import type { RepoContext } from "../runs.js";
import { worktreeFolderOf } from "./identity.js";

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
export async function tryLock(repo: RepoContext): Promise<LockAttempt> {
  const folder = join(worktreeFolderOf(repo), "holders");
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
