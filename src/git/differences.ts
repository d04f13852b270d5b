// Lists the paths at which two trees differ, without diffing their lines.
import type { TreeIds } from "../core/change.js";
import { compareText } from "../support/lists.js";
import { git, type Objects } from "./objects.js";
import { entryOf, splitFields, type TreeEntry } from "./parse.js";

/** A path at which two trees differ. */
export interface Difference {
  path: string;
  /** Set only for a rename. */
  oldPath?: string;
  old?: TreeEntry;
  new?: TreeEntry;
}

/** Finding edited renames is quadratic: past this many candidates, only exact ones are found. */
const MAX_RENAME_CANDIDATES = 1000;
const RAW_DIFF = ["diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules=none"];

/** The result is sorted by path. Git reads file contents only if `renames` is set. */
export async function differences(
  objects: Objects,
  trees: TreeIds,
  { renames }: { renames: boolean },
): Promise<Difference[]> {
  if (trees.old === trees.new) return [];
  const diff = (...flags: string[]): Promise<Buffer> =>
    git(objects, [...RAW_DIFF, ...flags, trees.old, trees.new]);
  // Finding edited renames fails if a blob is missing. Exact renames need only the ids.
  const output = renames
    ? diff("--find-renames", `-l${MAX_RENAME_CANDIDATES}`).catch(() => diff("--find-renames=100%"))
    : diff("--no-renames");
  const fields = splitFields(await output);
  const found: Difference[] = [];
  let next = 0;
  const take = (): string => fields[next++] ?? "";
  while (next < fields.length) {
    // Each entry is ":100644 100644 <id> <id> R086", followed by one path, or two for a rename.
    const [oldMode, newMode, oldId, newId, status] = take().slice(1).split(" ");
    const names = status?.startsWith("R") ? { oldPath: take(), path: take() } : { path: take() };
    found.push({ ...names, old: entryOf(oldMode, oldId), new: entryOf(newMode, newId) });
  }
  return found.sort((a, b) => compareText(a.path, b.path));
}

/** A file's path, and also its old path if it was renamed. */
export function namesOf({ path, oldPath }: { path: string; oldPath?: string }): string[] {
  return oldPath === undefined ? [path] : [path, oldPath];
}
