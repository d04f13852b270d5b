// Writes a masked copy of a git tree to disk, for an agent to read.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { mkdtemp, rename } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isAgentSettingPath } from "../../config/agent-settings.js";
import { emitWarning } from "../../core/progress.js";
import { makeFolder, remove } from "../../store/files.js";
import type { Run } from "../../store/runs.js";
import { codeOf } from "../../support/errors.js";
import { chunk } from "../../support/lists.js";
import { removeWhenWeDie } from "../../support/process.js";
import { listSome } from "../../support/text.js";
import { maskedView } from "./mask.js";

const FILES_PER_READ = 2000;
const CLASH_FOLDER = "inquest-same-name";
const NAME_IS_TAKEN = ["EEXIST", "EISDIR", "ENOTDIR"];

/**
 * The checkouts that agent programs are started in. They are outside the repository, because an
 * agent looks for settings in its parent folders, and would run any servers and hooks that the
 * reviewed branch configures there.
 */
export class AgentCheckouts {
  readonly #run: Run;
  readonly #byTree = new Map<string, Promise<string>>();
  readonly #removals: (() => Promise<void>)[] = [];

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
    await Promise.all(this.#removals.map((removeFolder) => removeFolder()));
  }

  async #create(tree: string): Promise<string> {
    const folder = await mkdtemp(join(tmpdir(), "inquest-checkout-"));
    this.#removals.push(removeWhenWeDie(folder));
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
  const moved: string[] = [];
  for (const paths of chunk((await files.list()).filter(mayBeWritten), FILES_PER_READ)) {
    for (const [path, text] of await files.read(paths)) {
      if (writeNewFile(join(folder, path), text)) continue;
      moved.push(path);
      writeNewFile(join(folder, CLASH_FOLDER, String(moved.length), path), text);
    }
  }
  if (moved.length === 0) return;
  emitWarning(
    run.invocation,
    `This file system cannot tell ${listSome(moved)} from a similar name, so the agent's checkout has that under ${CLASH_FOLDER}/.`,
  );
}

/** Returns false if the name is taken, as happens where the file system ignores letter case. */
function writeNewFile(path: string, text: string): boolean {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { flag: "wx" });
    return true;
  } catch (error) {
    if (NAME_IS_TAKEN.includes(codeOf(error) ?? "")) return false;
    throw error;
  }
}

/** A crafted tree can hold names that git itself would refuse to check out. */
function mayBeWritten(path: string): boolean {
  const escapes = path
    .split(/[/\\]/)
    .some((name) => name === ".." || name.toLowerCase() === ".git");
  return !escapes && !isAgentSettingPath(path.replaceAll("\\", "/"));
}
