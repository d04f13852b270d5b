import { UsageError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { count, listSome } from "../../support/text.js";
import { checkFileCount } from "../diff.js";
import { selector } from "../selection.js";
import { type Dirty, isMerging, readStatus } from "../status.js";
import { freezeDisk, freezeIndex } from "../working-tree.js";
import { type Frozen, headTree, onHead, type Start } from "./frozen.js";

/** The working tree's id. Too many untracked files are refused before any of them is read. */
export async function workingTree(start: Start, status: readonly Dirty[]): Promise<string> {
  if (status.length === 0) return headTree(start);
  const untracked = status.filter(({ disk }) => disk === "untracked").map(({ path }) => path);
  checkFileCount(untracked.filter(selector(start.paths, untracked)).length);
  return freezeDisk(start.objects, status);
}

export async function uncommittedScope(start: Start, status: readonly Dirty[]): Promise<Frozen> {
  return {
    ...onHead(start),
    kind: "uncommitted",
    description: start.head.commit
      ? "uncommitted work against HEAD"
      : "work before the first commit",
    notes: mergeNotes(start),
    trees: { old: headTree(start), new: await workingTree(start, status) },
  };
}

export async function stagedScope(start: Start): Promise<Frozen> {
  const status = await readStatus(start.objects.repository);
  const unmerged = status.filter(({ conflict }) => conflict).map(({ path }) => path);
  if (unmerged.length > 0) {
    throw new UsageError(
      `The index has unmerged files: ${listSome(unmerged)}.`,
      "Resolve the conflicts and `git add` the files, or review --uncommitted.",
    );
  }
  const unstaged = status.filter(({ disk }) => disk !== "same");
  return {
    ...onHead(start),
    kind: "staged",
    description: "staged work against HEAD",
    notes: [...mergeNotes(start), ...leftOutNotes("unstaged", unstaged)],
    trees: { old: headTree(start), new: await freezeIndex(start.objects, status) },
  };
}

export async function unstagedScope(start: Start): Promise<Frozen> {
  const status = await readStatus(start.objects.repository);
  const [index, disk] = await Promise.all([
    freezeIndex(start.objects, status),
    workingTree(start, status),
  ]);
  const staged = status.filter((dirty) => dirty.staged && !dirty.conflict);
  return {
    ...onHead(start),
    kind: "unstaged",
    description: "unstaged work against the index",
    notes: leftOutNotes("staged", staged),
    trees: { old: index, new: disk },
  };
}

function mergeNotes({ objects }: Start): string[] {
  if (!isMerging(objects.repository)) return [];
  return ["A merge is in progress, so the change includes what it brings in."];
}

function leftOutNotes(what: string, status: readonly Dirty[]): string[] {
  const paths = unique(status.map(({ path }) => path));
  if (paths.length === 0) return [];
  return [`Left out: ${what} work in ${count(paths.length, "file")} (${listSome(paths)}).`];
}
