import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { hash } from "../../core/hash.js";
import type { Repository } from "../../git/repository.js";
import { listFolder, remove, writeText } from "./files.js";

/** The version of everything that the store holds. A later one must migrate, never discard. */
export const STORE_FORMAT = 1;

const DAY_MS = 24 * 60 * 60 * 1000;
const DAYS_KEPT = 30;

/** The folder that holds a repository's runs, cache and memory. It may not exist yet. */
export function storeOf({ commonDir, env, cwd }: Repository): string {
  if (env.INQUEST_STATE_DIR) return resolve(cwd, env.INQUEST_STATE_DIR);
  if (isWritable(commonDir)) return join(commonDir, "inquest");
  const states = env.XDG_STATE_HOME ?? join(env.HOME ?? homedir(), ".local", "state");
  return join(states, "inquest", hash(commonDir));
}

/** Removes old runs and cached answers, at most once a day. */
export async function prune(store: string): Promise<void> {
  const stamp = join(store, "pruned");
  if (daysSinceChange(stamp) < 1) return;
  await writeText(stamp, "");
  for (const folder of [join(store, "runs"), join(store, "cache")]) {
    const paths = (await listFolder(folder)).map((name) => join(folder, name));
    for (const path of paths.filter((path) => daysSinceChange(path) > DAYS_KEPT))
      await remove(path);
  }
}

function daysSinceChange(path: string): number {
  const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return (Date.now() - changed) / DAY_MS;
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
