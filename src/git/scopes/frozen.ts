import type { Change } from "../../core/change.js";
import { UsageError } from "../../support/errors.js";
import { emptyTree, type Objects } from "../objects.js";
import type { Commit, Head } from "../revisions.js";

/** A change whose two trees are known, and whose files are yet to be listed. */
export type Frozen = Omit<Change, "files" | "leftOut">;

/** What every scope starts from. */
export interface Start {
  objects: Objects;
  head: Head;
  /** The globs of `--path`, from the root. */
  paths: string[];
}

export function headTree({ objects, head }: Start): string {
  return head.commit?.tree ?? emptyTree(objects);
}

export function requireHead({ head }: Start): Pick<Commit, "id" | "tree"> {
  if (head.commit) return head.commit;
  throw new UsageError("This branch has no commits yet.", "Review --uncommitted instead.");
}

/** What the scopes that sit on HEAD have in common. */
export function onHead({ head }: Start): Omit<Frozen, "kind" | "description" | "notes" | "trees"> {
  const id = head.commit?.id;
  return { baseCommit: id, headCommit: id, uncommitted: true, branch: head.branch, commits: [] };
}
