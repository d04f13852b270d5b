// Detects, and where safe reverts, the changes that a project's command makes to the working tree.
import { readBlobs } from "../../git/blobs.js";
import { differences } from "../../git/differences.js";
import { filtersOf } from "../../git/filtered-files.js";
import { git } from "../../git/objects.js";
import { MODES, type TreeEntry } from "../../git/parse.js";
import { readStatus } from "../../git/status.js";
import { withWorkingCopy } from "../../git/working-copy.js";
import { freezeDisk, freezeWorkingTree } from "../../git/working-tree.js";
import { isSecretFile } from "../../secrets/secret-files.js";
import type { Run } from "../../store/runs.js";
import {
  bytesOf,
  digestOf,
  type FileContent,
  hasContent,
  toFileContent,
  missingFolders,
  obstacleAt,
  readFileContent,
  removeEmptyFolders,
  writeFileContent,
} from "../../store/worktree/disk.js";
import { saveRescueCopy } from "../../store/worktree/journal.js";

/** The working tree before the command. */
export interface TreeBeforeCommand {
  tree: string;
  /**
   * The exact content of uncommitted files. A git tree may alter line endings, and loses
   * permissions.
   */
  uncommitted: Map<string, FileContent>;
}

export interface SideEffect {
  path: string;
  isNew: boolean;
  /**
   * The file's earlier content and the path of a saved copy. Absent for a secret or very large
   * file.
   */
  earlier?: { content: FileContent; copy: string };
}

const GIT_MODES: Record<string, number> = { [MODES.file]: 0o644, [MODES.executable]: 0o755 };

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
    effects.push({ path, isNew: !old, earlier: content && (await saveCopy(run, path, content)) });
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
    effects.push({ path, isNew: false, earlier: await saveCopy(run, path, content) });
  }
  return effects;
}

/**
 * A file that the command wrote looks just like one that the user saved meanwhile. To tell them
 * apart, the command is run again in a copy of the earlier tree. If it produces the same bytes
 * there, the file has nothing of the user's in it and is restored. Returns the restored paths.
 */
export function revertSideEffects(
  run: Run,
  { tree }: TreeBeforeCommand,
  effects: SideEffect[],
  runIn: (folder: string) => Promise<unknown>,
): Promise<string[]> {
  const { root } = run.repository;
  return withWorkingCopy(run.objects, { tree }, async (copy) => {
    const suspects = effects
      .filter(({ path, isNew, earlier }) => (isNew || earlier) && !obstacleAt(copy, path))
      .map((effect) => ({
        ...effect,
        start: readFileContent(copy, effect.path),
        newFolders: missingFolders(copy, effect.path),
      }));
    if (suspects.length > 0) await runIn(copy);

    const putBack: string[] = [];
    for (const { path, earlier, start, newFolders } of suspects) {
      if (obstacleAt(copy, path)) continue;
      const left = readFileContent(copy, path);
      const isOwn = digestOf(left) !== digestOf(start) && hasContent(root, path, [left]);
      if (!isOwn || !(await writeFileContent(root, path, earlier?.content, [left]))) continue;
      await removeEmptyFolders(root, newFolders);
      putBack.push(path);
    }
    return putBack;
  });
}

async function saveCopy(
  run: Run,
  path: string,
  content: FileContent,
): Promise<SideEffect["earlier"]> {
  return { content, copy: await saveRescueCopy(run, path, bytesOf(content)) };
}

/** A committed file as git would check it out, or `undefined` if it goes through a filter. */
async function checkedOut(
  run: Run,
  path: string,
  { id, mode }: TreeEntry,
): Promise<FileContent | undefined> {
  const permissions = GIT_MODES[mode];
  if (!permissions || isSecretFile(path)) return undefined;
  if ((await filtersOf(run.repository, [path])).has(path)) return undefined;
  const kind = (await readBlobs(run.objects, [{ id, view: "file" }])).get(id)?.kind;
  if (kind !== "text" && kind !== "binary") return undefined;
  const bytes = await git(run.objects, ["cat-file", "--filters", `--path=${path}`, id]);
  return toFileContent(bytes, permissions);
}
