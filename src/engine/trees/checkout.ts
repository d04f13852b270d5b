import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { chunk } from "../../core/lists.js";
import { isAgentSettingPath } from "../../project/setting-paths.js";
import { maskedView } from "./mask.js";
import { makeFolder, remove } from "../store/files.js";
import type { Run } from "../store/runs.js";

const FILES_PER_READ = 2000;

/**
 * A folder with a tree's text files, masked, and without anything that an agent would load as its
 * own settings. A symlink becomes a file that holds the link's text.
 */
export async function checkoutOf(run: Run, tree: string): Promise<string> {
  const folder = join(run.directory, "checkouts", tree);
  if (existsSync(folder)) return folder;
  const draft = `${folder}.${randomUUID()}`;
  await makeFolder(draft);
  const files = maskedView(run, { old: tree, new: tree }).new;
  for (const paths of chunk((await files.list()).filter(mayBeWritten), FILES_PER_READ)) {
    for (const [path, text] of await files.read(paths)) {
      mkdirSync(dirname(join(draft, path)), { recursive: true });
      writeFileSync(join(draft, path), text);
    }
  }
  try {
    await rename(draft, folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
    await remove(draft);
  }
  return folder;
}

export function removeCheckouts(run: Run): Promise<void> {
  return remove(join(run.directory, "checkouts"));
}

/** A crafted tree can hold names that git itself would refuse to check out. */
function mayBeWritten(path: string): boolean {
  const escapes = path
    .split(/[/\\]/)
    .some((name) => name === ".." || name.toLowerCase() === ".git");
  return !escapes && !isAgentSettingPath(path);
}
