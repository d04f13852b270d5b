import type { Change } from "../core/change.js";
import { type Objects, tryGit } from "./objects.js";
import type { Repository } from "./repository.js";

/** A commit is its own ancestor. One that the repository does not have is nobody's. */
export async function isAncestor(
  where: Repository | Objects,
  commit: string,
  of: string,
): Promise<boolean> {
  const { code } = await tryGit(where, ["merge-base", "--is-ancestor", "--", commit, of]);
  return code === 0;
}

/** The newest commit of HEAD that touches a file, if it came after a change and alters that file. */
export async function commitThatChanged(
  objects: Objects,
  path: string,
  { headCommit, trees }: Change,
): Promise<string | undefined> {
  const range = headCommit ? `${headCommit}..HEAD` : "HEAD";
  const newest = await tryGit(objects, ["rev-list", "-1", range, "--", path]);
  const commit = newest.stdout.toString().trim();
  if (newest.code !== 0 || !commit) return undefined;
  // The commit may hold just the uncommitted work that was reviewed.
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
