// The input and the result that all scopes share.
import type { Change } from "../../core/change.js";
import { UsageError } from "../../support/errors.js";
import { emptyTree, type Objects } from "../objects.js";
import type { Commit, Head } from "../revisions.js";
import type { StatusEntry } from "../status.js";

/** A change whose two trees are known, and whose files are yet to be listed. */
export type FrozenScope = Omit<Change, "files" | "leftOut">;

/** What every scope starts from. */
export interface ScopeContext {
  objects: Objects;
  head: Head;
  /** The state of the working tree, which only some scopes need. */
  status(this: void): Promise<StatusEntry[]>;
  /** The globs of `--path`, from the root. */
  paths: string[];
  /** Looks up where the work begins that a review of the branch blocked, if it has yet to pass. */
  blockedBase?: (branch: string | undefined) => Promise<string | undefined>;
}

export function headTree({ objects, head }: ScopeContext): string {
  return head.commit?.tree ?? emptyTree(objects);
}

export function requireHead({ head }: ScopeContext): Pick<Commit, "id" | "tree"> {
  if (head.commit) return head.commit;
  throw new UsageError("This branch has no commits yet.", "Review --uncommitted instead.");
}

/** The fields shared by the scopes whose work is on top of HEAD. */
export function onHead({
  head,
}: ScopeContext): Omit<FrozenScope, "kind" | "description" | "notes" | "trees"> {
  const id = head.commit?.id;
  return { baseCommit: id, headCommit: id, uncommitted: true, branch: head.branch, commits: [] };
}
