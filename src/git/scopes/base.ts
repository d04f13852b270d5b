// Finds what a branch is compared with when the user names no base.
import { splitLines } from "../../support/text.js";
import {
  basesFor,
  type Branch,
  type Branches,
  defaultBranchName,
  defaultNamesOn,
} from "../branches.js";
import { gitLine, type Objects } from "../objects.js";
import { LOCAL_BRANCH } from "../revisions.js";

export interface BaseBranch {
  name: string;
  /** Branch tips that have none of the branch's own commits. The latest merge base is used. */
  ids: string[];
  /** What the report says about the choice. */
  notes: string[];
}

/**
 * The base is the branch that `branch` tracks. If it tracks nothing, or only its own pushed copy,
 * the base is the default branch.
 */
export async function findBase(
  objects: Objects,
  branches: Branches,
  branch: string | undefined,
): Promise<BaseBranch | undefined> {
  const fallback = defaultBase(branches, branch);
  const local = branch === undefined ? undefined : branches.get(`${LOCAL_BRANCH}${branch}`);
  const upstream = local && branches.get(local.follows);
  if (!local || !upstream || upstream === local) return fallback;

  const isLocal = upstream.ref.startsWith(LOCAL_BRANCH);
  const name = isLocal ? upstream.name : upstream.name.slice(local.remote.length + 1);
  const isOnOtherRemote = !isLocal && local.remote !== "origin";
  if (!isOnOtherRemote && name === defaultBranchName(branches)) return fallback;
  if (!isLocal && (await isPushedCopy(objects, branches, local, upstream))) return fallback;

  // A fork's own default branch may already have the commits under review, so it is not used.
  const others = isOnOtherRemote ? [] : basesFor(branches, name, branch).map(({ id }) => id);
  const merged = isLocal && fallback?.name !== branch ? (fallback?.ids ?? []) : [];
  return {
    name: upstream.name,
    ids: [upstream.id, ...others, ...merged],
    notes: [`The base is ${upstream.name}, which ${branch} tracks. --base <ref> names another.`],
  };
}

function defaultBase(branches: Branches, branch: string | undefined): BaseBranch | undefined {
  const name = defaultBranchName(branches);
  if (name === undefined) return undefined;
  const copies = basesFor(branches, name, branch);
  return { name: copies[0]?.name ?? name, ids: copies.map(({ id }) => id), notes: [] };
}

/**
 * Whether `upstream` is just the pushed copy of `local`. Using that as the base would leave out
 * every commit that has been pushed.
 */
async function isPushedCopy(
  objects: Objects,
  branches: Branches,
  local: Branch,
  upstream: Branch,
): Promise<boolean> {
  const name = upstream.name.slice(local.remote.length + 1);
  if (defaultNamesOn(branches, local.remote).includes(name)) return false;
  const pushesElsewhere = local.pushRemote !== "" && local.pushRemote !== local.remote;
  if (name === local.name && !pushesElsewhere) return true;
  if (name !== local.name && branches.has(`${LOCAL_BRANCH}${name}`)) return false;

  // Only the reflogs show a push to another remote or under another name, or a later rename.
  const [ours, theirs] = await Promise.all([reflogOf(objects, local), reflogOf(objects, upstream)]);
  return (
    theirs.some((entry) => entry.endsWith(" update by push")) ||
    ours.some((entry) => entry.startsWith(`${upstream.id} commit`))
  );
}

async function reflogOf(objects: Objects, { ref }: Branch): Promise<string[]> {
  return splitLines(
    await gitLine(objects, ["log", "--walk-reflogs", "--format=%H %gs", ref, "--"]),
  );
}
