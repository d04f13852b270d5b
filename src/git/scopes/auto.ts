import { count } from "../../core/text.js";
import { basesFor, defaultBranchName, readBranches } from "../branches.js";
import { mergeBase } from "../revisions.js";
import { gitLine } from "../run.js";
import { type Dirty, isTracked, readStatus } from "../status.js";
import { sinceFork } from "./branch.js";
import { commitScope } from "./commits.js";
import { type Frozen, requireHead, type Start } from "./frozen.js";
import { uncommittedScope, workingTree } from "./uncommitted.js";

interface DefaultBase {
  name: string;
  /** Its local and remote tips. */
  ids: string[];
}

const NO_DEFAULT_BRANCH =
  "Left out: earlier commits, as there is no origin/HEAD, main or master to compare with. --base <ref> reviews the branch.";

/** The first of these that has anything: edits, the branch, untracked files, the last commit. */
export async function autoScope(start: Start): Promise<Frozen> {
  const [status, base] = await Promise.all([
    readStatus(start.objects.repository),
    defaultBase(start),
  ]);
  if (!start.head.commit) return uncommittedScope(start, status);
  if (status.some(isTracked)) {
    const [frozen, notes] = await Promise.all([
      uncommittedScope(start, status),
      base ? commitsLeftOut(start, base) : [],
    ]);
    return { ...frozen, notes: [...frozen.notes, ...notes] };
  }
  const branch = base && (await branchWithUntracked(start, base, status));
  if (branch) return branch;
  if (status.length > 0) {
    return { ...(await uncommittedScope(start, status)), description: "untracked files" };
  }
  const last = await commitScope(start, [start.head.commit.id]);
  const notes =
    base || last.baseCommit === undefined ? last.notes : [...last.notes, NO_DEFAULT_BRANCH];
  return { ...last, description: `the last ${last.description}`, notes };
}

async function defaultBase({ objects, head }: Start): Promise<DefaultBase | undefined> {
  const branches = await readBranches(objects);
  const name = defaultBranchName(branches);
  if (name === undefined) return undefined;
  const copies = basesFor(branches, name, head.branch);
  return { name: copies[0]?.name ?? name, ids: copies.map(({ id }) => id) };
}

async function commitsLeftOut(start: Start, base: DefaultBase): Promise<string[]> {
  const tip = requireHead(start).id;
  if (base.ids.includes(tip)) return [];
  const args = ["rev-list", "--count", tip, "--not", ...base.ids];
  const ahead = Number(await gitLine(start.objects, args));
  if (ahead === 0) return [];
  const commits = count(ahead, "commit");
  return [`Left out: ${commits} ahead of ${base.name}. --since ${base.name} reviews everything.`];
}

async function branchWithUntracked(
  start: Start,
  base: DefaultBase,
  untracked: readonly Dirty[],
): Promise<Frozen | undefined> {
  const { objects, head } = start;
  const tip = requireHead(start);
  const fork = base.ids.includes(tip.id) ? tip.id : await mergeBase(objects, tip.id, base.ids);
  if (fork === undefined || fork === tip.id) return undefined;
  const [committed, tree] = await Promise.all([
    sinceFork(objects, fork, tip),
    workingTree(start, untracked),
  ]);
  const extra = untracked.length > 0 ? `, with ${count(untracked.length, "untracked file")}` : "";
  return {
    ...committed,
    kind: "branch",
    description: `${head.branch ?? "HEAD"} against ${base.name}${extra}`,
    notes: [],
    trees: { old: committed.trees.old, new: tree },
    uncommitted: untracked.length > 0,
    branch: head.branch,
  };
}
