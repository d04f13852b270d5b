// Resolves revisions to commits, and finds their parents, merge bases and messages.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Change } from "../core/change.js";
import { GitError, saysDiskIsFull, UsageError } from "../support/errors.js";
import { splitLines } from "../support/text.js";
import { readObjects } from "./cat-file.js";
import { git, gitFailure, gitLine, type Objects, tryGit } from "./objects.js";

export interface Commit {
  id: string;
  tree: string;
  /** The parents that the commit records, even if a shallow clone does not have them. */
  parents: string[];
}

export interface Head {
  /** Absent before the first commit. */
  commit?: Pick<Commit, "id" | "tree">;
  /** Absent when detached. */
  branch?: string;
}

export const MAX_LISTED_COMMITS = 100;
const SHORT_ID_CHARS = 10;
export const LOCAL_BRANCH = "refs/heads/";

export function shortId(id: string): string {
  return id.slice(0, SHORT_ID_CHARS);
}

export async function readHead(objects: Objects): Promise<Head> {
  const args = ["rev-parse", "HEAD", "HEAD^{tree}", "--symbolic-full-name", "HEAD", "--"];
  const { code, stdout } = await tryGit(objects, args);
  if (code !== 0) return { branch: branchOf(await gitLine(objects, ["symbolic-ref", "HEAD"])) };
  const [id = "", tree = "", ref = ""] = splitLines(stdout.toString());
  return { commit: { id, tree }, branch: branchOf(ref) };
}

function branchOf(ref: string): string | undefined {
  return ref.startsWith(LOCAL_BRANCH) ? ref.slice(LOCAL_BRANCH.length) : undefined;
}

/** Looks a revision up. It is passed on stdin, so that git cannot mistake it for an option. */
export async function findCommit(objects: Objects, revision: string): Promise<Commit | undefined> {
  if (/[\0\r\n]/.test(revision)) return undefined;
  const [reading] = readObjects(objects, [`${revision}^{commit}`]);
  const { id, body } =
    (await reading?.catch((error: unknown) => {
      // Git fails on some revisions that name nothing, such as `HEAD@{99}`.
      if (!(error instanceof GitError) || saysDiskIsFull(error.message)) throw error;
    })) ?? {};
  if (id === undefined || !body) return undefined;
  const headers = splitLines(body.toString("utf8", 0, body.indexOf("\n\n")));
  const valuesOf = (name: string): string[] =>
    headers
      .filter((line) => line.startsWith(`${name} `))
      .map((line) => line.slice(name.length + 1));
  return { id, tree: valuesOf("tree")[0] ?? "", parents: valuesOf("parent") };
}

export async function resolveCommit(objects: Objects, revision: string): Promise<Commit> {
  const commit = await findCommit(objects, revision);
  if (commit) return commit;
  const fetch = isShallow(objects) ? "git fetch --unshallow" : "git fetch";
  throw new UsageError(
    `"${revision}" does not name a commit in this repository.`,
    `Check the name with \`git log --oneline --all\`, or get it with \`${fetch}\`.`,
  );
}

/** The first parent, or nothing for a root commit. */
export async function parentOf(objects: Objects, commit: Commit): Promise<Commit | undefined> {
  const [id] = commit.parents;
  if (id === undefined) return undefined;
  const parent = await findCommit(objects, id);
  if (parent) return parent;
  throw new UsageError(
    `This shallow clone lacks the parent of ${shortId(commit.id)}, so its change is unknown.`,
    "Run `git fetch --deepen=1`, or `git fetch --unshallow` for the whole history.",
  );
}

/**
 * The latest commit that `head` shares with any of `others`, or `undefined` if the histories are
 * unrelated. In a shallow clone this throws instead, since the merge base may just be missing.
 */
export async function mergeBase(
  objects: Objects,
  head: string,
  others: readonly string[],
): Promise<string | undefined> {
  if (others.length > 1 && isShallow(objects)) {
    // Check each one alone, since one whose history is cut off could have the latest merge base.
    await Promise.all(others.map((other) => mergeBase(objects, head, [other])));
  }
  const args = ["merge-base", head, ...others];
  const result = await tryGit(objects, args);
  if (result.code === 0) return result.stdout.toString().trim();
  if (result.code !== 1) throw gitFailure(args, result);
  if (!isShallow(objects)) return undefined;
  throw new UsageError(
    "This clone is shallow, and its history ends before the merge base.",
    "Run `git fetch --unshallow`. In GitHub Actions, check out with `fetch-depth: 0`.",
  );
}

export function isShallow({ repository }: Objects): boolean {
  return existsSync(join(repository.commonDir, "shallow"));
}

/** The messages of the commits that `git log <selection>` would show. */
export async function logOf(objects: Objects, selection: string[]): Promise<Change["commits"]> {
  const args = [
    "log",
    `--max-count=${MAX_LISTED_COMMITS}`,
    "-z",
    "--format=%H %B",
    ...selection,
    "--",
  ];
  const records = (await git(objects, args)).toString().split("\0").slice(0, -1);
  return records.map((record) => {
    const space = record.indexOf(" ");
    return { id: record.slice(0, space), message: record.slice(space + 1).trim() };
  });
}
