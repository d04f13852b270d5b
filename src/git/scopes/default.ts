// The default scope: all of the user's work, whether or not it is committed.
import { UsageError } from "../../support/errors.js";
import { count } from "../../support/text.js";
import { isAncestor } from "../ancestry.js";
import { readBranches } from "../branches.js";
import { emptyTree } from "../objects.js";
import { logOf, mergeBase } from "../revisions.js";
import { type StatusEntry, isTracked } from "../status.js";
import { type BaseBranch, findBase } from "./base.js";
import { sinceFork, type Tip } from "./branch.js";
import { commitScope } from "./commits.js";
import type { FrozenScope, ScopeContext } from "./frozen.js";
import { uncommittedScope } from "./uncommitted.js";

const NO_BASE_NOTE =
  "Left out: earlier commits, as there is no tracked branch, origin/HEAD, main or master to compare with. --since <ref> reviews them too.";

/**
 * Reviews the branch together with its uncommitted work. If the branch has no commits of its own,
 * it reviews the uncommitted work, or, when no tracked file is edited, the last commit together
 * with any untracked files.
 */
export async function autoScope(context: ScopeContext): Promise<FrozenScope> {
  const { objects, head } = context;
  const [status, base] = await Promise.all([
    context.status(),
    readBranches(objects).then((branches) => findBase(objects, branches, head.branch)),
  ]);
  const work = await uncommittedScope(context, status);
  const tip = head.commit;
  if (!tip) return work;
  try {
    return await withCommits(context, { tip, base, work, status });
  } catch (error) {
    // A shallow clone lacks the commits. A stray untracked file must not pass in their place.
    if (!(error instanceof UsageError) || work.trees.new === tip.tree) throw error;
    const remedy = `${error.remedy} To review only your uncommitted work, give --uncommitted.`;
    throw new UsageError(error.message, remedy);
  }
}

interface Checkout {
  tip: Tip;
  base: BaseBranch | undefined;
  work: FrozenScope;
  status: readonly StatusEntry[];
}

async function withCommits(
  context: ScopeContext,
  { tip, base, work, status }: Checkout,
): Promise<FrozenScope> {
  const { objects, head } = context;
  const fork =
    base && (base.ids.includes(tip.id) ? tip.id : await mergeBase(objects, tip.id, base.ids));
  if (base && fork !== undefined && fork !== tip.id) {
    const branch: FrozenScope = {
      ...(await sinceFork(objects, fork, tip)),
      kind: "branch",
      description: `${head.branch ?? "HEAD"} against ${base.name}`,
      notes: base.notes,
      branch: head.branch,
    };
    return withWork(branch, work, status);
  }

  // With no other branch to compare with, only the last review tells which commits are still open.
  const hasNoBase = fork === undefined || base?.name === head.branch;
  const blocked = hasNoBase ? await blockedCommits(context, tip) : undefined;
  if (blocked) return withWork(blocked, work, status);

  const notes = fork === undefined ? [NO_BASE_NOTE] : [];
  if (status.some(isTracked) && work.trees.new !== tip.tree) {
    return { ...work, notes: [...work.notes, ...notes] };
  }
  const last = await lastCommit(context, tip);
  const earlier = last.baseCommit === undefined ? [] : notes;
  return withWork({ ...last, notes: [...last.notes, ...earlier] }, work, status);
}

async function lastCommit(context: ScopeContext, tip: Tip): Promise<FrozenScope> {
  const last = await commitScope(context, [tip.id]);
  return { ...last, description: `the last ${last.description}` };
}

/** The commits that a review blocked stay in scope, or any later edit would pass the gate. */
async function blockedCommits(context: ScopeContext, tip: Tip): Promise<FrozenScope | undefined> {
  const { objects, head } = context;
  const base = await context.blockedBase?.(head.branch);
  if (base === undefined || base === tip.id) return undefined;
  const last = await lastCommit(context, tip);
  if (base === (last.baseCommit ?? last.trees.old)) return last;
  const description = "the commits since the base of a review that blocked";
  const blocked = { kind: "since" as const, description, notes: [], branch: head.branch };
  if (base === emptyTree(objects)) {
    const commits = await logOf(objects, ["--topo-order", tip.id]);
    const trees = { old: base, new: tip.tree };
    return { ...blocked, trees, headCommit: tip.id, uncommitted: false, commits };
  }
  if (!(await isAncestor(objects, base, tip.id))) return undefined;
  return { ...blocked, ...(await sinceFork(objects, base, tip)) };
}

/** Extends a scope that ends at HEAD to the working tree. */
function withWork(
  committed: FrozenScope,
  work: FrozenScope,
  status: readonly StatusEntry[],
): FrozenScope {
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
