// Answers questions about which commits came after which.
import type { Change } from "../core/change.js";
import { type Objects, tryGit } from "./objects.js";
import type { Repository } from "./repository.js";

/** Whether `commit` is an ancestor of `of`, or the same commit. False if either is missing. */
export async function isAncestor(
  where: Repository | Objects,
  commit: string,
  of: string,
): Promise<boolean> {
  const { code } = await tryGit(where, ["merge-base", "--is-ancestor", "--", commit, of]);
  return code === 0;
}

/**
 * The newest commit on HEAD that touches `path`, provided that it was made after the change and
 * that its version of the file differs from the reviewed one.
 */
export async function commitThatChanged(
  objects: Objects,
  path: string,
  { headCommit, trees }: Change,
): Promise<string | undefined> {
  const range = headCommit ? `${headCommit}..HEAD` : "HEAD";
  const newest = await tryGit(objects, ["rev-list", "-1", range, "--", path]);
  const commit = newest.stdout.toString().trim();
  if (newest.code !== 0 || !commit) return undefined;
  // The commit may only record the uncommitted work that was reviewed, so compare the content.
  const { code } = await tryGit(objects, [
    "diff-tree",
    "-r",
    "--quiet",
    trees.new,
    commit,
    "--",
    path,
  ]);
  return code === 1 ? commit : undefined;
}
