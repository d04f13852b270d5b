// The `--commit` scope: one commit, or several on the same line of history.
import type { Change, TreeIds } from "../../core/change.js";
import { UsageError } from "../../support/errors.js";
import { uniqueBy } from "../../support/lists.js";
import { count, listSome, splitLines } from "../../support/text.js";
import { differences } from "../differences.js";
import { emptyTree, git, gitLine, type Objects } from "../objects.js";
import { asLines, splitFields } from "../parse.js";
import {
  type Commit,
  isShallow,
  logOf,
  MAX_LISTED_COMMITS,
  mergeBase,
  parentOf,
  resolveCommit,
  shortId,
} from "../revisions.js";
import { editTree, type IndexUpdate } from "../temporary-index.js";
import type { FrozenScope, ScopeContext } from "./frozen.js";

export async function commitScope(
  context: ScopeContext,
  revisions: readonly string[],
): Promise<FrozenScope> {
  const range = revisions.find((revision) => revision.includes(".."));
  if (range) throw new UsageError(`"${range}" is a range, not a commit.`, "Give it to --range.");
  const commits: Commit[] = [];
  for (const revision of revisions) commits.push(await resolveCommit(context.objects, revision));
  const distinct = uniqueBy(commits, ({ id }) => id);
  const [first] = distinct;
  if (!first) throw new UsageError("--commit names no commit.", "Give one, as in --commit HEAD.");
  const frozen = await (distinct.length === 1
    ? oneCommit(context.objects, first)
    : severalCommits(context.objects, distinct));
  const isHead = frozen.headCommit === context.head.commit?.id;
  return { ...frozen, branch: isHead ? context.head.branch : undefined };
}

async function oneCommit(objects: Objects, commit: Commit): Promise<FrozenScope> {
  const [parent, commits] = await Promise.all([
    parentOf(objects, commit),
    logWithMerged(objects, [commit]),
  ]);
  const isMerge = commit.parents.length > 1;
  return {
    kind: "commit",
    description: `commit ${shortId(commit.id)}`,
    notes: isMerge ? ["The commit is a merge, and is compared with its first parent."] : [],
    trees: { old: parent?.tree ?? emptyTree(objects), new: commit.tree },
    baseCommit: parent?.id,
    headCommit: commit.id,
    uncommitted: false,
    commits,
  };
}

async function severalCommits(objects: Objects, commits: Commit[]): Promise<FrozenScope> {
  const ids = commits.map(({ id }) => id);
  const newest = await newestOf(objects, commits);
  const [base, own, messages] = await Promise.all([
    baseOf(objects, ids),
    filesOf(objects, commits),
    logWithMerged(objects, commits),
  ]);
  const span = { old: base?.tree ?? emptyTree(objects), new: newest.tree };
  const { trees, others } = await limitTo(objects, span, own);
  const leftOut = `Left out: ${count(others.length, "file")} that only other commits changed (${listSome(others)}).`;
  return {
    kind: "commit",
    description: `commits ${listSome(ids.map(shortId))}`,
    notes: [
      "The change runs from the oldest commit's parent to the newest, limited to their own files.",
      ...(others.length > 0 ? [leftOut] : []),
    ],
    trees,
    baseCommit: base?.id,
    headCommit: newest.id,
    uncommitted: false,
    // Put the newest first explicitly, since dates cannot order commits made in the same second.
    commits: messages.toSorted((a, b) => Number(b.id === newest.id) - Number(a.id === newest.id)),
  };
}

/**
 * The commits, and those that a merge among them brings in. A shallow clone is not asked for the
 * latter, since its oldest commits seem to have written every file.
 */
async function logWithMerged(objects: Objects, commits: Commit[]): Promise<Change["commits"]> {
  const merges = commits.filter(({ parents }) => parents.length > 1 && !isShallow(objects));
  const logs = await Promise.all([
    logOf(objects, ["--no-walk", ...commits.map(({ id }) => id)]),
    ...merges.map(({ id, parents }) => logOf(objects, ["--topo-order", `${parents[0]}..${id}`])),
  ]);
  return uniqueBy(logs.flat(), ({ id }) => id).slice(0, MAX_LISTED_COMMITS);
}

async function newestOf(objects: Objects, commits: Commit[]): Promise<Commit> {
  const ids = commits.map(({ id }) => id);
  const tips = splitLines(await gitLine(objects, ["merge-base", "--independent", ...ids]));
  const newest = commits.find(({ id }) => id === tips[0]);
  if (newest && tips.length === 1) return newest;
  // In a shallow clone the connecting history may just be missing, and this throws to say so.
  await mergeBase(objects, tips[0] ?? "", tips.slice(1));
  throw new UsageError(
    `The commits ${listSome(tips.map(shortId))} are not on one line of history.`,
    "Review each with a --commit of its own.",
  );
}

/** The oldest commit's parent, or the fork point of commits that were made side by side. */
async function baseOf(objects: Objects, ids: string[]): Promise<Commit | undefined> {
  const shared = await gitLine(objects, ["merge-base", "--octopus", ...ids]);
  const commit = await resolveCommit(objects, shared);
  return ids.includes(shared) ? parentOf(objects, commit) : commit;
}

/** The paths that the commits changed, each against its first parent. */
export async function filesOf(
  objects: Objects,
  commits: readonly Pick<Commit, "id" | "parents">[],
): Promise<Set<string>> {
  const input = asLines(commits.map(({ id, parents }) => [id, ...parents.slice(0, 1)].join(" ")));
  const flags = ["--stdin", "--root", "--no-commit-id", "--name-only", "--ignore-submodules=none"];
  return new Set(splitFields(await git(objects, ["diff-tree", "-r", "-z", ...flags], { input })));
}

/**
 * Makes two trees differ only in `paths`. It edits the old tree, so that the new tree remains one
 * that really exists. `others` lists the differences that were removed.
 */
export async function limitTo(
  objects: Objects,
  trees: TreeIds,
  paths: ReadonlySet<string>,
): Promise<{ trees: TreeIds; others: string[] }> {
  const found = await differences(objects, trees, { renames: false });
  const others = found.filter(({ path }) => !paths.has(path));
  const updates = others.map((other): IndexUpdate => [other.path, other.new]);
  return {
    trees: { old: await editTree(objects, trees.old, updates), new: trees.new },
    others: others.map(({ path }) => path),
  };
}
