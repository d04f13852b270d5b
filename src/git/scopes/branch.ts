// The `--branch` scope: what a branch has added since it forked from its base.
import { UsageError } from "../../support/errors.js";
import { basesFor, type Branches, copiesOf, readBranches } from "../branches.js";
import type { Objects } from "../objects.js";
import {
  type Commit,
  findCommit,
  isShallow,
  logOf,
  mergeBase,
  resolveCommit,
} from "../revisions.js";
import { findBase } from "./base.js";
import { type FrozenScope, requireHead, type ScopeContext } from "./frozen.js";

export type Tip = Pick<Commit, "id" | "tree">;

export async function branchScope(
  context: ScopeContext,
  scope: { branch?: string; base?: string },
): Promise<FrozenScope> {
  const { objects } = context;
  const branches = await readBranches(objects);
  const named = scope.branch === "HEAD" ? undefined : scope.branch;
  const branch = named ?? context.head.branch;
  const tip = named === undefined ? requireHead(context) : await tipOf(objects, branches, named);
  const base =
    scope.base === undefined
      ? await findBase(objects, branches, branch)
      : { name: scope.base, ids: await baseIds(objects, branches, scope.base, branch), notes: [] };
  if (base === undefined) {
    throw new UsageError(
      "There is no default branch to compare with: no origin/HEAD, main or master.",
      `Name one with --base <ref>, after \`${fetchCommand(objects, "<name>")}\` if it is not here.`,
    );
  }
  const fork = await mergeBase(objects, tip.id, base.ids);
  if (fork === undefined) throw noCommonCommitError(branch ?? "HEAD", base.name);
  return {
    ...(await sinceFork(objects, fork, tip)),
    kind: "branch",
    description: `${branch ?? "HEAD"} against ${base.name}`,
    notes: base.notes,
    branch,
  };
}

/** The trees and commits from `fork`, an ancestor of `tip`, up to `tip`. */
export async function sinceFork(
  objects: Objects,
  fork: string,
  tip: Tip,
): Promise<Pick<FrozenScope, "trees" | "baseCommit" | "headCommit" | "uncommitted" | "commits">> {
  const [base, commits] = await Promise.all([
    resolveCommit(objects, fork),
    logOf(objects, ["--topo-order", `${fork}..${tip.id}`]),
  ]);
  const trees = { old: base.tree, new: tip.tree };
  return { trees, baseCommit: fork, headCommit: tip.id, uncommitted: false, commits };
}

export function noCommonCommitError(one: string, other: string): UsageError {
  return new UsageError(
    `${one} and ${other} have no commit in common.`,
    "Name another base, or audit whole files with --tree.",
  );
}

/** Resolves a name, preferring a branch to a tag. The branch may exist only on a remote. */
function tipOf(objects: Objects, branches: Branches, name: string): Promise<Tip> {
  return resolveCommit(objects, copiesOf(branches, name)[0]?.id ?? name);
}

async function baseIds(
  objects: Objects,
  branches: Branches,
  base: string,
  branch: string | undefined,
): Promise<string[]> {
  const copies = base === "HEAD" ? [] : basesFor(branches, base, branch);
  if (copies.length > 0) return copies.map(({ id }) => id);
  const commit = await findCommit(objects, base);
  if (commit) return [commit.id];
  const fetch = fetchCommand(objects, base.replace(/^origin\//, ""));
  throw new UsageError(
    `The base "${base}" does not name a commit in this repository.`,
    `Check the name with \`git branch --all\`, or get it with \`${fetch}\`.`,
  );
}

/** The command to suggest. A single-branch clone needs the full refspec to fetch another. */
function fetchCommand(objects: Objects, name: string): string {
  const depth = isShallow(objects) ? " --unshallow" : "";
  return `git fetch${depth} origin ${name}:refs/remotes/origin/${name}`;
}
