// Writes a masked copy of a git tree to disk, for an agent to read.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { mkdtemp, rename } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isAgentSettingPath } from "../../config/agent-settings.js";
import { makeFolder, remove } from "../../store/files.js";
import type { Run } from "../../store/runs.js";
import { chunk } from "../../support/lists.js";
import { maskedView } from "./mask.js";

const FILES_PER_READ = 2000;

/**
 * The checkouts that agent programs are started in. They are outside the repository, because an
 * agent looks for settings in its parent folders, and would run any servers and hooks that the
 * reviewed branch configures there.
 */
export class AgentCheckouts {
  readonly #run: Run;
  readonly #byTree = new Map<string, Promise<string>>();
  readonly #folders: string[] = [];

  constructor(run: Run) {
    this.#run = run;
  }

  of(tree: string): Promise<string> {
    const folder = this.#byTree.get(tree) ?? this.#create(tree);
    this.#byTree.set(tree, folder);
    return folder;
  }

  async removeAll(): Promise<void> {
    await Promise.allSettled(this.#byTree.values());
    await Promise.all(this.#folders.map(remove));
  }

  async #create(tree: string): Promise<string> {
    const folder = await mkdtemp(join(tmpdir(), "inquest-checkout-"));
    this.#folders.push(folder);
    await writeTree(this.#run, tree, folder);
    return folder;
  }
}

/**
 * A host's checkout. It is kept in the store, because the host reads it across several calls and is
 * never started in it.
 */
export async function checkoutOf(run: Run, tree: string): Promise<string> {
  const folder = join(run.directory, "checkouts", tree);
  if (existsSync(folder)) return folder;
  const draft = `${folder}.${randomUUID()}`;
  await makeFolder(draft);
  await writeTree(run, tree, draft);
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

/**
 * Writes a tree's text files, masked, and without anything that an agent would load as its own
 * settings. A symlink becomes a file that holds the link's text.
 */
async function writeTree(run: Run, tree: string, folder: string): Promise<void> {
  const files = maskedView(run, { old: tree, new: tree }).new;
  for (const paths of chunk((await files.list()).filter(mayBeWritten), FILES_PER_READ)) {
    for (const [path, text] of await files.read(paths)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
  }
}

/** A crafted tree can hold names that git itself would refuse to check out. */
function mayBeWritten(path: string): boolean {
  const escapes = path
    .split(/[/\\]/)
    .some((name) => name === ".." || name.toLowerCase() === ".git");
  return !escapes && !isAgentSettingPath(path);
}
