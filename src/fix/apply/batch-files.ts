// The files that a batch's edits are fitted to: the working tree to fix, a frozen tree to prove.
import { listTree } from "../../git/listing.js";
import { git } from "../../git/objects.js";
import { isFileMode, MODES } from "../../git/parse.js";
import { differences } from "../../git/differences.js";
import { freezeWorkingTree } from "../../git/working-tree.js";
import type { Run } from "../../store/runs.js";
import {
  type FileContent,
  obstacleAt,
  readFileContent,
  toFileContent,
} from "../../store/worktree/disk.js";
import { foldersAbove } from "../../support/text.js";

export interface BatchFiles {
  /** The id of the tree that holds these files as they were when the batch began. */
  tree: string;
  /** Whether the fixers could see the file. They cannot see files that git ignores. */
  wasSeen: (path: string) => boolean;
  /** The paths that have changed since the fixers saw them. */
  drifted: readonly string[];
  /** Why the path cannot be written. It must be asked before `read`. */
  obstacleAt: (path: string) => string | undefined;
  read: (path: string) => Promise<FileContent | undefined>;
}

/** `seenTree` is the tree that the fixers saw. */
export async function filesOnDisk(
  { objects, repository: { root } }: Run,
  seenTree: string,
): Promise<BatchFiles> {
  const seen = await listTree(objects, seenTree);
  const tree = await freezeWorkingTree(objects);
  const changes = await differences(objects, { old: seenTree, new: tree }, { renames: false });
  return {
    tree,
    wasSeen: (path) => seen.has(path),
    drifted: changes.map(({ path }) => path),
    obstacleAt: (path) => obstacleAt(root, path),
    read: (path) => Promise.resolve(readFileContent(root, path)),
  };
}

export async function filesOfTree({ objects }: Run, tree: string): Promise<BatchFiles> {
  const entries = await listTree(objects, tree);
  return {
    tree,
    wasSeen: (path) => entries.has(path),
    drifted: [],
    obstacleAt(path) {
      const blocker = foldersAbove(path).find((folder) => entries.has(folder));
      if (blocker) return `${blocker} is not a folder`;
      const isFolder = [...entries.keys()].some((other) => other.startsWith(`${path}/`));
      const isFile = !isFolder && isFileMode(entries.get(path)?.mode ?? MODES.file);
      return isFile ? undefined : `${path} is not a file`;
    },
    async read(path) {
      const entry = entries.get(path);
      return entry && toFileContent(await git(objects, ["cat-file", "blob", entry.id]));
    },
  };
}
