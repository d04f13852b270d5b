// The default scope: all of the user's work, whether or not it is committed.
import { count } from "../../support/text.js";
import { readBranches } from "../branches.js";
import { mergeBase } from "../revisions.js";
import { type Dirty, isTracked, readStatus } from "../status.js";
import { findBase } from "./base.js";
import { sinceFork } from "./branch.js";
import { commitScope } from "./commits.js";
import type { Frozen, Start } from "./frozen.js";
import { uncommittedScope } from "./uncommitted.js";

const NO_BASE =
  "Left out: earlier commits, as there is no tracked branch, origin/HEAD, main or master to compare with. --since <ref> reviews them too.";

/**
 * The branch with its uncommitted work. Where the branch has no commits of its own, it is the
 * uncommitted work if a tracked file is edited, and else the last commit with any untracked files.
 */
export async function autoScope(start: Start): Promise<Frozen> {
  const { objects, head } = start;
  const [status, base] = await Promise.all([
    readStatus(objects.repository),
    readBranches(objects).then((branches) => findBase(objects, branches, head.branch)),
  ]);
  const work = await uncommittedScope(start, status);
  const tip = head.commit;
  if (!tip) return work;

  const fork =
    base && (base.ids.includes(tip.id) ? tip.id : await mergeBase(objects, tip.id, base.ids));
  if (base && fork !== undefined && fork !== tip.id) {
    const branch: Frozen = {
      ...(await sinceFork(objects, fork, tip)),
      kind: "branch",
      description: `${head.branch ?? "HEAD"} against ${base.name}`,
      notes: base.notes,
      branch: head.branch,
    };
    return withWork(branch, work, status);
  }

  const notes = fork === undefined ? [NO_BASE] : [];
  if (status.some(isTracked) && work.trees.new !== tip.tree) {
    return { ...work, notes: [...work.notes, ...notes] };
  }
  const last = await commitScope(start, [tip.id]);
  const description = `the last ${last.description}`;
  const earlier = last.baseCommit === undefined ? [] : notes;
  return withWork({ ...last, description, notes: [...last.notes, ...earlier] }, work, status);
}

/** Extends a scope that ends at HEAD to the working tree. */
function withWork(committed: Frozen, work: Frozen, status: readonly Dirty[]): Frozen {
  if (work.trees.new === committed.trees.new) return committed;
  const extra = status.some(isTracked)
    ? "uncommitted work"
    : count(status.length, "untracked file");
  return {
    ...committed,
    description: `${committed.description}, with ${extra}`,
    notes: [...committed.notes, ...work.notes],
    trees: { old: committed.trees.old, new: work.trees.new },
    uncommitted: true,
  };
}
