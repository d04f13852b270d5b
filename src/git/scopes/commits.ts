import type { TreeIds } from "../../core/change.js";
import { UsageError } from "../../support/errors.js";
import { uniqueBy } from "../../support/lists.js";
import { count, listSome, splitLines } from "../../support/text.js";
import { isAncestor } from "../ancestry.js";
import { basesFor, defaultBranchName, readBranches } from "../branches.js";
import { differences } from "../differences.js";
import { listTree } from "../listing.js";
import { emptyTree, git, gitLine, type Objects } from "../objects.js";
import { asLines, splitFields } from "../parse.js";
import { type Commit, logOf, mergeBase, parentOf, resolveCommit, shortId } from "../revisions.js";
import { fromRoot, selector } from "../selection.js";
import { readStatus } from "../status.js";
import { editTree, type Update } from "../temporary-index.js";
import { sinceFork, unrelated } from "./branch.js";
import { type Frozen, headTree, onHead, requireHead, type Start } from "./frozen.js";
import { workingTree } from "./uncommitted.js";

export async function commitScope(start: Start, revisions: readonly string[]): Promise<Frozen> {
  const range = revisions.find((revision) => revision.includes(".."));
  if (range) throw new UsageError(`"${range}" is a range, not a commit.`, "Give it to --range.");
  const commits: Commit[] = [];
  for (const revision of revisions) commits.push(await resolveCommit(start.objects, revision));
  const distinct = uniqueBy(commits, ({ id }) => id);
  const [first] = distinct;
  if (!first) throw new UsageError("--commit names no commit.", "Give one, as in --commit HEAD.");
  const frozen = await (distinct.length === 1
    ? oneCommit(start.objects, first)
    : severalCommits(start.objects, distinct));
  const isHead = frozen.headCommit === start.head.commit?.id;
  return { ...frozen, branch: isHead ? start.head.branch : undefined };
}

async function oneCommit(objects: Objects, commit: Commit): Promise<Frozen> {
  const [parent, commits] = await Promise.all([
    parentOf(objects, commit),
    logOf(objects, ["--no-walk", "--max-count=1", commit.id]),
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

async function severalCommits(objects: Objects, commits: Commit[]): Promise<Frozen> {
  const ids = commits.map(({ id }) => id);
  const newest = await newestOf(objects, commits);
  const [base, own, messages] = await Promise.all([
    baseOf(objects, ids),
    filesOf(objects, commits),
    logOf(objects, ["--no-walk", ...ids]),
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
    // Commits of the same second have no order by date.
    commits: messages.toSorted((a, b) => Number(b.id === newest.id) - Number(a.id === newest.id)),
  };
}

async function newestOf(objects: Objects, commits: Commit[]): Promise<Commit> {
  const ids = commits.map(({ id }) => id);
  const tips = splitLines(await gitLine(objects, ["merge-base", "--independent", ...ids]));
  const newest = commits.find(({ id }) => id === tips[0]);
  if (newest && tips.length === 1) return newest;
  // In a shallow clone the link may only be cut off, which has another remedy.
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

/** Makes two trees differ only in `paths`. The old one gives way, so the head stays a real one. */
async function limitTo(
  objects: Objects,
  trees: TreeIds,
  paths: ReadonlySet<string>,
): Promise<{ trees: TreeIds; others: string[] }> {
  const found = await differences(objects, trees, { renames: false });
  const others = found.filter(({ path }) => !paths.has(path));
  const updates = others.map((other): Update => [other.path, other.new]);
  return {
    trees: { old: await editTree(objects, trees.old, updates), new: trees.new },
    others: others.map(({ path }) => path),
  };
}

const DOTS = /\.{2,3}/;
const FULL_ID = /^[0-9a-f]{40,64}$/;

export async function rangeScope({ objects, head }: Start, range: string): Promise<Frozen> {
  const [from, to] = endsOf(range);
  const [first, second] = await Promise.all([
    resolveCommit(objects, from),
    resolveCommit(objects, to),
  ]);
  const fork = await mergeBase(objects, second.id, [first.id]);
  if (fork === undefined) throw unrelated(from, to);
  const isReversed = fork === second.id && first.id !== second.id;
  const tip = isReversed ? first : second;
  const [older, newer] = (isReversed ? [to, from] : [from, to]).map(shown);
  return {
    ...(await sinceFork(objects, fork, tip)),
    kind: "range",
    description: `${older}..${newer}`,
    notes: isReversed
      ? [`The range was reversed, so it was turned round: ${older}..${newer}.`]
      : [],
    branch: tip.id === head.commit?.id ? head.branch : undefined,
  };
}

/** As in git, an end that is left out is HEAD. */
function endsOf(range: string): [string, string] {
  const [from, to, ...more] = range.split(DOTS);
  if (to === undefined || more.length > 0 || (from === "" && to === "")) {
    throw new UsageError(`"${range}" is not a range.`, "Write it as A..B, as in main..HEAD.");
  }
  return [from || "HEAD", to || "HEAD"];
}

function shown(revision: string): string {
  return FULL_ID.test(revision) ? shortId(revision) : revision;
}

export async function sinceScope(start: Start, ref: string): Promise<Frozen> {
  const { objects, head } = start;
  const tip = requireHead(start);
  const [point, status] = await Promise.all([
    resolveCommit(objects, ref),
    readStatus(objects.repository),
  ]);
  const fork = await mergeBase(objects, tip.id, [point.id]);
  if (fork === undefined) throw unrelated(ref, "HEAD");
  const [committed, tree, merged] = await Promise.all([
    sinceFork(objects, fork, tip),
    workingTree(start, status),
    baseMergedSince(start, fork),
  ]);
  const frozen: Frozen = {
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
async function baseMergedSince(start: Start, point: string): Promise<string | undefined> {
  const { objects, head } = start;
  const tip = requireHead(start).id;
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
async function withoutMerged(objects: Objects, frozen: Frozen, merged: string): Promise<Frozen> {
  const ownCommits = [`${frozen.baseCommit}..${frozen.headCommit}`, `^${merged}`];
  const ids = splitLines(await gitLine(objects, ["rev-list", "--no-merges", ...ownCommits]));
  // With no parent named, git takes each commit's own.
  const plainCommits = ids.map((id) => ({ id, parents: [] }));
  const [own, unlikeBase, commits] = await Promise.all([
    filesOf(objects, plainCommits),
    differences(objects, { old: merged, new: frozen.trees.new }, { renames: false }),
    logOf(objects, ["--topo-order", ...ownCommits]),
  ]);
  for (const { path } of unlikeBase) own.add(path);
  const { trees, others } = await limitTo(objects, frozen.trees, own);
  if (others.length === 0) return frozen;
  const note = `Left out: ${count(others.length, "file")} that only a merge of the base changed (${listSome(others)}).`;
  return { ...frozen, trees, commits, notes: [...frozen.notes, note] };
}

/** The new tree is whole whatever `typed` names, so that callers elsewhere can be found. */
export async function auditScope(start: Start, typed: readonly string[]): Promise<Frozen> {
  const { objects } = start;
  const names = typed.map((name) => fromRoot(objects.repository, name));
  const status = await readStatus(objects.repository);
  const tree = await workingTree(names.length > 0 ? { ...start, paths: names } : start, status);
  const files = [...(await listTree(objects, tree)).keys()];
  const unmatched = names.find((name) => !files.some(selector([name], files)));
  if (unmatched !== undefined) {
    throw new UsageError(
      `No file of the repository matches "${unmatched}".`,
      "Give --tree files, folders or globs from the current folder. Ignored files are never read.",
    );
  }
  const shown = names.map((name) => name || ".");
  return {
    ...onHead(start),
    kind: "tree",
    description: names.length > 0 ? `whole files in ${listSome(shown)}` : "every file, whole",
    notes: [],
    trees: { old: emptyTree(objects), new: tree },
    baseCommit: undefined,
    uncommitted: tree !== headTree(start),
  };
}
