// Implements `Trees` on top of git: lists, reads and searches the two sides of a change.
import type { PastCommit, Side, Tree, TreeIds, Trees } from "../core/change.js";
import { isSecretFile } from "../secrets/secret-files.js";
import { differences, namesOf } from "./differences.js";
import { type Listing, listTree, readListed } from "./listing.js";
import { createMemo, type Objects, tryGit } from "./objects.js";
import { searchListed } from "./search.js";

const cachedListing = createMemo<Promise<Listing>>();
const cachedSecrets = createMemo<string[]>();
const cachedRenamed = createMemo<Promise<string[]>>();

/** `withheld` gives the paths of secret files that neither their names nor these trees reveal. */
export function openTrees(
  objects: Objects,
  ids: TreeIds,
  baseCommit?: string,
  withheld?: () => Promise<string[]>,
): Trees {
  const open = (side: Side): Tree =>
    openTree(objects, ids[side], async () =>
      without(await readableListing(objects, ids, side), (await withheld?.()) ?? []),
    );
  return {
    old: open("old"),
    new: open("new"),
    history: async (path, limit) =>
      baseCommit === undefined ? [] : historyOf(objects, baseCommit, path, limit),
  };
}

function openTree(objects: Objects, tree: string, readable: () => Promise<Listing>): Tree {
  return {
    list: async () => [...(await listTree(objects, tree)).keys()],
    read: async (paths) => readListed(objects, await readable(), paths),
    readOutputs: async (paths) => readListed(objects, await readable(), paths, "outputs"),
    search: async (query) => searchListed(objects, await readable(), query),
  };
}

/**
 * Lists one side without its secret files. This is cached because it visits every path, and the
 * trees are reopened for every answer.
 */
function readableListing(objects: Objects, ids: TreeIds, side: Side): Promise<Listing> {
  return cachedListing(objects, `${side} of ${ids.old}..${ids.new}`, async () => {
    const [own, renamed] = await Promise.all([
      listTree(objects, ids[side]),
      renamedSecrets(objects, ids),
    ]);
    return without(own, [...secretsIn(objects, ids[side], own), ...renamed]);
  });
}

/** Both names of each file that is renamed from or to a secret name. It is secret under either. */
export function renamedSecrets(objects: Objects, ids: TreeIds): Promise<string[]> {
  return cachedRenamed(objects, `${ids.old}..${ids.new}`, async () => {
    const [old, now] = await Promise.all([listTree(objects, ids.old), listTree(objects, ids.new)]);
    const secrets = [...secretsIn(objects, ids.old, old), ...secretsIn(objects, ids.new, now)];
    if (secrets.every((path) => old.has(path) && now.has(path))) return [];
    const found = await differences(objects, ids, { renames: true });
    return found
      .map(namesOf)
      .filter((names) => names.length > 1 && names.some(isSecretFile))
      .flat();
  });
}

function without(listing: Listing, paths: string[]): Listing {
  if (paths.length === 0) return listing;
  const rest = new Map(listing);
  for (const path of paths) rest.delete(path);
  return rest;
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
