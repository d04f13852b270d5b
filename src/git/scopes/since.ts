// The `--since` scope: all work after a commit, whether or not it is committed.
import { count, listSome, splitLines } from "../../support/text.js";
import { isAncestor } from "../ancestry.js";
import { basesFor, defaultBranchName, readBranches } from "../branches.js";
import { differences } from "../differences.js";
import { gitLine, type Objects } from "../objects.js";
import { logOf, mergeBase, resolveCommit } from "../revisions.js";
import { sinceFork, noCommonCommitError } from "./branch.js";
import { type FrozenScope, requireHead, type ScopeContext } from "./frozen.js";
import { workingTree } from "./uncommitted.js";
import { filesOf, limitTo } from "./commits.js";

export async function sinceScope(context: ScopeContext, ref: string): Promise<FrozenScope> {
  const { objects, head } = context;
  const tip = requireHead(context);
  const [point, status] = await Promise.all([resolveCommit(objects, ref), context.status()]);
  const fork = await mergeBase(objects, tip.id, [point.id]);
  if (fork === undefined) throw noCommonCommitError(ref, "HEAD");
  const [committed, tree, merged] = await Promise.all([
    sinceFork(objects, fork, tip),
    workingTree(context, status),
    baseMergedSince(context, fork),
  ]);
  const frozen: FrozenScope = {
    ...committed,
    kind: "since",
    description: `all work since ${ref}`,
    notes: fork === point.id ? [] : [`${ref} is not behind HEAD, so their merge base was used.`],
    trees: { old: committed.trees.old, new: tree },
    uncommitted: tree !== tip.tree,
    branch: head.branch,
  };
  return merged === undefined ? frozen : withoutMerged(objects, frozen, merged);
}

/** The commit of the default branch that was merged in after `point`, a commit of this branch. */
async function baseMergedSince(context: ScopeContext, point: string): Promise<string | undefined> {
  const { objects, head } = context;
  const tip = requireHead(context).id;
  const [merge, branches] = await Promise.all([
    gitLine(objects, ["rev-list", "--merges", "--max-count=1", `${point}..${tip}`]),
    readBranches(objects),
  ]);
  const base = defaultBranchName(branches);
  if (merge === "" || base === undefined || base === head.branch) return undefined;
  const ids = basesFor(branches, base, head.branch).map(({ id }) => id);
  const merged = await mergeBase(objects, tip, ids);
  return merged === undefined || (await isAncestor(objects, point, merged)) ? undefined : merged;
}

/** Keeps the files that the branch's own commits touched, or that differ from the merged base. */
async function withoutMerged(
  objects: Objects,
  frozen: FrozenScope,
  merged: string,
): Promise<FrozenScope> {
  const ownCommits = [`${frozen.baseCommit}..${frozen.headCommit}`, `^${merged}`];
  const ids = splitLines(await gitLine(objects, ["rev-list", "--no-merges", ...ownCommits]));
  // When no parent is given, git compares each commit with its own.
  const plainCommits = ids.map((id) => ({ id, parents: [] }));
  const [own, unlikeBase, commits] = await Promise.all([
    filesOf(objects, plainCommits),
    differences(objects, { old: merged, new: frozen.trees.new }, { renames: false }),
    logOf(objects, ["--topo-order", ...ownCommits]),
  ]);
  for (const { path } of unlikeBase) own.add(path);
  const { trees, others } = await limitTo(objects, frozen.trees, own);
  const note = `Left out: ${count(others.length, "file")} that only a merge of the base changed (${listSome(others)}).`;
  const notes = [...frozen.notes, ...(others.length > 0 ? [note] : [])];
  return { ...frozen, trees, commits, mergedBase: merged, notes };
}
