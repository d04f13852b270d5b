import type { Objects } from "./objects.js";
import type { Repository } from "./repository.js";
import { tryGit } from "./run.js";

/** A commit is its own ancestor. One that the repository does not have is nobody's. */
export async function isAncestor(
  where: Repository | Objects,
  commit: string,
  of: string,
): Promise<boolean> {
  const { code } = await tryGit(where, ["merge-base", "--is-ancestor", "--", commit, of]);
  return code === 0;
}
