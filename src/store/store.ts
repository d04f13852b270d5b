// Locates the store's folder, prepares it for a run and prunes its old files.
import { accessSync, constants, existsSync, lstatSync, mkdirSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { Repository } from "../git/repository.js";
import { codeOf, messageOf, UsageError } from "../support/errors.js";
import { hash } from "../support/hash.js";
import { listFolder, makeFolder, remove, writeText } from "./files.js";

/** The version of the stored format. A later version must migrate old data, never discard it. */
export const STORE_FORMAT = 1;

export const RUN_ID = /^\d{8}-\d{6}-[0-9a-f]{7}$/;
/**
 * Only these names are pruned, since `INQUEST_STATE_DIR` may name a folder with other files in it.
 */
const PRUNED_NAMES = { runs: RUN_ID, cache: /^v\d+-[0-9a-f]+\.json/ };
const UNUSABLE_CODES = new Set(["EACCES", "EEXIST", "ENOENT", "ENOTDIR", "EPERM", "EROFS"]);
const PRIVATE_FOLDER = 0o700;
const OTHERS_PERMISSIONS = 0o077;
const DAY_MS = 24 * 60 * 60 * 1000;
const DAYS_KEPT = 30;

/** The folder that holds a repository's runs, cache and memory. It may not exist yet. */
export function storeOf({ commonDir, env, cwd }: Repository): string {
  if (env.INQUEST_STATE_DIR) return resolve(cwd, env.INQUEST_STATE_DIR);
  const usual = join(commonDir, "inquest");
  // The folder belongs to root once root has run a review here, as happens from a container.
  if (isWritable(usual)) return usual;
  const states = env.XDG_STATE_HOME || join(env.HOME ?? homedir(), ".local", "state");
  const perUser = join(states, "inquest", hash(commonDir));
  // Both are read-only in a coding agent's sandbox, such as Codex's.
  const temporary = env.TMPDIR || tmpdir();
  if (isWritable(perUser) || !isWritable(temporary)) return perUser;
  return join(privateFolderIn(temporary), hash(commonDir));
}

/** Later commands must find it, so its name is fixed, and another user could have taken it. */
function privateFolderIn(temporary: string): string {
  const user = process.getuid?.();
  const folder = resolve(temporary, `inquest-state-${user ?? "user"}`);
  mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  const stats = lstatSync(folder);
  const isPrivate = stats.uid === user && (stats.mode & OTHERS_PERMISSIONS) === 0;
  if (user === undefined || (stats.isDirectory() && isPrivate)) return folder;
  throw new UsageError(
    `Runs cannot be stored in ${folder}, because it is not yours alone.`,
    "Set INQUEST_STATE_DIR to a folder that you may write to.",
  );
}

/** Makes the store ready for a new run. */
export async function prepareStore(store: string): Promise<void> {
  try {
    await makeFolder(store);
    accessSync(store, constants.W_OK);
  } catch (error) {
    if (!UNUSABLE_CODES.has(codeOf(error) ?? "")) throw error;
    throw new UsageError(
      `Runs cannot be stored in ${store}: ${messageOf(error)}`,
      "Set INQUEST_STATE_DIR to a folder that you may write to.",
    );
  }
  await prune(store);
}

/** Removes old runs and cached answers, at most once a day. */
async function prune(store: string): Promise<void> {
  const stamp = join(store, "pruned");
  if (daysSinceModified(stamp) < 1) return;
  await writeText(stamp, "");
  for (const [folder, ours] of Object.entries(PRUNED_NAMES)) {
    const names = (await listFolder(join(store, folder))).filter((name) => ours.test(name));
    const paths = names.map((name) => join(store, folder, name));
    for (const path of paths.filter((path) => daysSinceModified(path) > DAYS_KEPT)) {
      await remove(path);
    }
  }
}

function daysSinceModified(path: string): number {
  const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return (Date.now() - changed) / DAY_MS;
}

/** A folder that does not exist counts as writable if it can be made. */
function isWritable(folder: string): boolean {
  if (!existsSync(folder) && dirname(folder) !== folder) return isWritable(dirname(folder));
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
