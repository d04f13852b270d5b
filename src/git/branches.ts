// Lists branches, and finds the default branch and the local and remote copies of a branch.
import { splitLines } from "../support/text.js";
import { gitLine, type Objects } from "./objects.js";
import { LOCAL_BRANCH } from "./revisions.js";

export interface Branch {
  /** `main` or `origin/main`. */
  name: string;
  ref: string;
  id: string;
  /** The ref that this one follows: a local branch's upstream, or the target of `origin/HEAD`. */
  follows: string;
  /** The remote of a local branch's upstream. It is `.` where that is another local branch. */
  remote: string;
  /** The remote that `git push` sends a local branch to, if one is set. */
  pushRemote: string;
}

const REMOTE_BRANCH = "refs/remotes/";
/** By convention, `upstream` is the repository that `origin` was forked from. */
const USUAL_REMOTES = ["origin", "upstream"];
const USUAL_DEFAULT_BRANCHES = ["main", "master"];

/** Local and remote branches, by full ref. */
export type Branches = ReadonlyMap<string, Branch>;

export async function readBranches(objects: Objects): Promise<Branches> {
  const format =
    "--format=%(refname) %(refname:lstrip=2) %(objectname) %(symref)%(upstream) %(upstream:remotename) %(push:remotename)";
  const output = await gitLine(objects, ["for-each-ref", format, "refs/heads", "refs/remotes"]);
  const branches = splitLines(output).map((line): [string, Branch] => {
    const [ref = "", name = "", id = "", follows = "", remote = "", pushRemote = ""] =
      line.split(" ");
    return [ref, { ref, name, id, follows, remote, pushRemote }];
  });
  return new Map(branches);
}

export function defaultBranchName(branches: Branches): string | undefined {
  return defaultNamesOn(branches, "origin").find((name) => copiesOf(branches, name).length > 0);
}

/** What a remote's default branch may be called, the likeliest name first. */
export function defaultNamesOn(branches: Branches, remote: string): string[] {
  const prefix = `${REMOTE_BRANCH}${remote}/`;
  const remoteHead = branches.get(`${prefix}HEAD`)?.follows.slice(prefix.length);
  return remoteHead ? [remoteHead, ...USUAL_DEFAULT_BRANCHES] : USUAL_DEFAULT_BRANCHES;
}

/** The branches called `name`: the local one first, then its upstream and remote copies. */
export function copiesOf(branches: Branches, name: string): Branch[] {
  const local = branches.get(`${LOCAL_BRANCH}${name}`);
  const upstream = local?.follows.endsWith(`/${name}`) ? [local.follows] : [];
  const remote = USUAL_REMOTES.map((each) => `${REMOTE_BRANCH}${each}/${name}`);
  const refs = new Set([`${LOCAL_BRANCH}${name}`, ...upstream, ...remote]);
  return [...refs].flatMap((ref) => branches.get(ref) ?? []);
}

/**
 * The copies of `base` to compare `branch` with. When `branch` is the base itself, it is compared
 * with its remote copies.
 */
export function basesFor(branches: Branches, base: string, branch: string | undefined): Branch[] {
  const copies = copiesOf(branches, base);
  const others = copies.filter(({ ref }) => ref !== `${LOCAL_BRANCH}${branch}`);
  return others.length > 0 ? others : copies;
}
