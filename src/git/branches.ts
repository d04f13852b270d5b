import { splitLines } from "../core/text.js";
import type { Objects } from "./objects.js";
import { LOCAL_BRANCH } from "./revisions.js";
import { gitLine } from "./run.js";

export interface Branch {
  /** `main` or `origin/main`. */
  name: string;
  ref: string;
  id: string;
  /** The ref that this one follows: a local branch's upstream, or the target of `origin/HEAD`. */
  follows: string;
}

const ORIGIN = "refs/remotes/origin/";
const USUAL_DEFAULTS = ["main", "master"];

/** Local and remote branches, by full ref. */
export type Branches = ReadonlyMap<string, Branch>;

export async function readBranches(objects: Objects): Promise<Branches> {
  const format = "--format=%(refname) %(refname:lstrip=2) %(objectname) %(symref)%(upstream)";
  const output = await gitLine(objects, ["for-each-ref", format, "refs/heads", "refs/remotes"]);
  const branches = splitLines(output).map((line): [string, Branch] => {
    const [ref = "", name = "", id = "", follows = ""] = line.split(" ");
    return [ref, { ref, name, id, follows }];
  });
  return new Map(branches);
}

export function defaultBranchName(branches: Branches): string | undefined {
  const announced = branches.get(`${ORIGIN}HEAD`)?.follows.slice(ORIGIN.length);
  const names = announced ? [announced, ...USUAL_DEFAULTS] : USUAL_DEFAULTS;
  return names.find((name) => copiesOf(branches, name).length > 0);
}

/** The branches that go by a name: the local one first, then those on its upstream and origin. */
export function copiesOf(branches: Branches, name: string): Branch[] {
  const local = branches.get(`${LOCAL_BRANCH}${name}`);
  const upstream = local?.follows.endsWith(`/${name}`) ? [local.follows] : [];
  const refs = new Set([`${LOCAL_BRANCH}${name}`, ...upstream, `${ORIGIN}${name}`]);
  return [...refs].flatMap((ref) => branches.get(ref) ?? []);
}

/** The copies of `base` that `branch` is compared with. On the base itself, that is the remote. */
export function basesFor(branches: Branches, base: string, branch: string | undefined): Branch[] {
  const copies = copiesOf(branches, base);
  const others = copies.filter(({ ref }) => ref !== `${LOCAL_BRANCH}${branch}`);
  return others.length > 0 ? others : copies;
}
