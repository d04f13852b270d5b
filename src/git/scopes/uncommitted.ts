// The `--uncommitted`, `--staged` and `--unstaged` scopes.
import { UsageError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { count, listSome } from "../../support/text.js";
import { checkFileCount } from "../diff.js";
import { selector } from "../selection.js";
import { type StatusEntry, isMerging } from "../status.js";
import { freezeDisk, freezeIndex } from "../working-tree.js";
import { type FrozenScope, headTree, onHead, type ScopeContext } from "./frozen.js";

/**
 * Freezes the working tree and returns its id. It first throws if there are too many untracked
 * files, so that none of them is read in vain.
 */
export async function workingTree(
  context: ScopeContext,
  status: readonly StatusEntry[],
): Promise<string> {
  if (status.length === 0) return headTree(context);
  const untracked = status.filter(({ disk }) => disk === "untracked").map(({ path }) => path);
  checkFileCount(untracked.filter(selector(context.paths, untracked)).length);
  return freezeDisk(context.objects, status);
}

export async function uncommittedScope(
  context: ScopeContext,
  status: readonly StatusEntry[],
): Promise<FrozenScope> {
  return {
    ...onHead(context),
    kind: "uncommitted",
    description: context.head.commit
      ? "uncommitted work against HEAD"
      : "work before the first commit",
    notes: mergeNotes(context),
    trees: { old: headTree(context), new: await workingTree(context, status) },
  };
}

export async function stagedScope(context: ScopeContext): Promise<FrozenScope> {
  const status = await context.status();
  const unmerged = status.filter(({ conflict }) => conflict).map(({ path }) => path);
  if (unmerged.length > 0) {
    throw new UsageError(
      `The index has unmerged files: ${listSome(unmerged)}.`,
      "Resolve the conflicts and `git add` the files, or review --uncommitted.",
    );
  }
  const unstaged = status.filter(({ disk }) => disk !== "same");
  return {
    ...onHead(context),
    kind: "staged",
    description: "staged work against HEAD",
    notes: [...mergeNotes(context), ...leftOutNotes("unstaged", unstaged)],
    trees: { old: headTree(context), new: await freezeIndex(context.objects, status) },
  };
}

export async function unstagedScope(context: ScopeContext): Promise<FrozenScope> {
  const status = await context.status();
  const [index, disk] = await Promise.all([
    freezeIndex(context.objects, status),
    workingTree(context, status),
  ]);
  const staged = status.filter((entry) => entry.staged && !entry.conflict);
  return {
    ...onHead(context),
    kind: "unstaged",
    description: "unstaged work against the index",
    notes: leftOutNotes("staged", staged),
    trees: { old: index, new: disk },
  };
}

function mergeNotes({ objects }: ScopeContext): string[] {
  if (!isMerging(objects.repository)) return [];
  return ["A merge is in progress, so the change includes what it brings in."];
}

function leftOutNotes(what: string, status: readonly StatusEntry[]): string[] {
  const paths = unique(status.map(({ path }) => path));
  if (paths.length === 0) return [];
  return [`Left out: ${what} work in ${count(paths.length, "file")} (${listSome(paths)}).`];
}
