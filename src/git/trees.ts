// Implements `Trees` on top of git: lists, reads and searches the two sides of a change.
import type { PastCommit, Side, Tree, TreeIds, Trees } from "../core/change.js";
import { isSecretFile } from "../secrets/secret-files.js";
import { differences } from "./differences.js";
import { type Listing, listTree, readListed } from "./listing.js";
import { createMemo, type Objects, tryGit } from "./objects.js";
import { searchListed } from "./search.js";

const cachedListing = createMemo<Promise<Listing>>();
const cachedSecrets = createMemo<string[]>();

export function openTrees(objects: Objects, ids: TreeIds, baseCommit?: string): Trees {
  return {
    old: openTree(objects, ids, "old"),
    new: openTree(objects, ids, "new"),
    history: async (path, limit) =>
      baseCommit === undefined ? [] : historyOf(objects, baseCommit, path, limit),
  };
}

function openTree(objects: Objects, ids: TreeIds, side: Side): Tree {
  const readable = (): Promise<Listing> => readableListing(objects, ids, side);
  return {
    list: async () => [...(await listTree(objects, ids[side])).keys()],
    read: async (paths) => readListed(objects, await readable(), paths),
    readOutputs: async (paths) => readListed(objects, await readable(), paths, "outputs"),
    search: async (query) => searchListed(objects, await readable(), query),
  };
}

/** This is cached because it visits every path, and the trees are reopened for every answer. */
function readableListing(objects: Objects, ids: TreeIds, side: Side): Promise<Listing> {
  const key = `${side} of ${ids.old}..${ids.new}`;
  return cachedListing(objects, key, () => withoutSecrets(objects, ids, side));
}

/**
 * Lists one side without its secret files. A file that the change renames from or to a secret name
 * counts as secret under both names.
 */
async function withoutSecrets(objects: Objects, ids: TreeIds, side: Side): Promise<Listing> {
  const otherSide = side === "old" ? "new" : "old";
  const [own, other] = await Promise.all([
    listTree(objects, ids[side]),
    listTree(objects, ids[otherSide]),
  ]);
  const ownSecrets = secretsIn(objects, ids[side], own);
  const mayBeRenamed = secretsIn(objects, ids[otherSide], other).some((path) => !own.has(path));
  if (ownSecrets.length === 0 && !mayBeRenamed) return own;
  const readable = new Map(own);
  for (const path of ownSecrets) readable.delete(path);
  if (!mayBeRenamed) return readable;
  for (const { path, oldPath } of await differences(objects, ids, { renames: true })) {
    if (oldPath === undefined || ![path, oldPath].some(isSecretFile)) continue;
    readable.delete(side === "old" ? oldPath : path);
  }
  return readable;
}

function secretsIn(objects: Objects, tree: string, listing: Listing): string[] {
  return cachedSecrets(objects, tree, () => [...listing.keys()].filter(isSecretFile));
}

/** A path that git refuses, such as one outside the repository, has no history. */
async function historyOf(
  objects: Objects,
  commit: string,
  path: string,
  limit: number,
): Promise<PastCommit[]> {
  if (path.includes("\0")) return [];
  const args = ["log", "-z", "--format=%H %cI %s", `--max-count=${limit}`, commit, "--", path];
  const { stdout } = await tryGit(objects, args);
  const records = stdout.toString().split("\0").slice(0, -1);
  return records.map((record) => {
    const [id = "", date = "", ...words] = record.split(" ");
    return { id, date, subject: words.join(" ") };
  });
}
