// Detects the changes that a project's check makes to the working tree, and saves what they replace.
import { readBlobs } from "../../git/blobs.js";
import { differences } from "../../git/differences.js";
import { filtersOf } from "../../git/filtered-files.js";
import { git } from "../../git/objects.js";
import { isFileMode, type TreeEntry } from "../../git/parse.js";
import { readStatus } from "../../git/status.js";
import { freezeDisk, freezeWorkingTree } from "../../git/working-tree.js";
import { isSecretFile } from "../../secrets/secret-files.js";
import type { Run } from "../../store/runs.js";
import {
  bytesOf,
  type FileContent,
  hasContent,
  toFileContent,
  obstacleAt,
  readFileContent,
} from "../../store/worktree/disk.js";
import { saveRescueCopy } from "../../store/worktree/journal.js";

/** The working tree before the command. */
interface TreeBeforeCommand {
  tree: string;
  /** The exact content of uncommitted files, whose line endings a git tree may alter. */
  uncommitted: Map<string, FileContent>;
}

export interface SideEffect {
  path: string;
  isNew: boolean;
  /** The path of a copy of the file's earlier content. Absent for a secret or very large file. */
  savedCopy?: string;
}

export async function captureTree({ repository, objects }: Run): Promise<TreeBeforeCommand> {
  const { root } = repository;
  const status = await readStatus(repository);
  const uncommitted = new Map<string, FileContent>();
  for (const { path } of status) {
    const content = !isSecretFile(path) && !obstacleAt(root, path) && readFileContent(root, path);
    if (content) uncommitted.set(path, content);
  }
  return { tree: await freezeDisk(objects, status), uncommitted };
}

/** Returns the working tree's id and its changes, and saves each changed file's earlier content. */
export async function findSideEffects(
  run: Run,
  before: TreeBeforeCommand,
): Promise<{ tree: string; effects: SideEffect[] }> {
  const tree = await freezeWorkingTree(run.objects);
  const trees = { old: before.tree, new: tree };
  const effects: SideEffect[] = [];
  for (const { path, old } of await differences(run.objects, trees, { renames: false })) {
    const content = old && (before.uncommitted.get(path) ?? (await checkedOut(run, path, old)));
    effects.push({ path, isNew: !old, savedCopy: content && (await saveCopy(run, path, content)) });
  }
  return { tree, effects };
}

/** Git cannot be run after Ctrl-C, but uncommitted work is still in memory and can be saved. */
export async function findSideEffectsAfterAbort(
  run: Run,
  { uncommitted }: TreeBeforeCommand,
): Promise<SideEffect[]> {
  const effects: SideEffect[] = [];
  for (const [path, content] of uncommitted) {
    if (hasContent(run.repository.root, path, [content])) continue;
    effects.push({ path, isNew: false, savedCopy: await saveCopy(run, path, content) });
  }
  return effects;
}

function saveCopy(run: Run, path: string, content: FileContent): Promise<string> {
  return saveRescueCopy(run, path, bytesOf(content));
}

/** A committed file as git would check it out, or `undefined` if it goes through a filter. */
async function checkedOut(
  run: Run,
  path: string,
  { id, mode }: TreeEntry,
): Promise<FileContent | undefined> {
  if (!isFileMode(mode) || isSecretFile(path)) return undefined;
  if ((await filtersOf(run.repository, [path])).has(path)) return undefined;
  const kind = (await readBlobs(run.objects, [{ id, view: "file" }])).get(id)?.kind;
  if (kind !== "text" && kind !== "binary") return undefined;
  const bytes = await git(run.objects, ["cat-file", "--filters", `--path=${path}`, id]);
  return toFileContent(bytes);
}
