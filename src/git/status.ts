// Reads `git status`: which paths are staged, edited, untracked or in conflict.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { filtersOf, untouchedAmong } from "./filtered-files.js";
import { git } from "./objects.js";
import { entryOf, splitFields, type TreeEntry } from "./parse.js";
import type { Repository } from "./repository.js";
import { ownOutputAmong } from "./redirected-output.js";

/** A path at which the index or the working tree differs from HEAD. */
export interface StatusEntry {
  path: string;
  /** The index differs from HEAD. */
  staged: boolean;
  /** How the working tree differs from the index. */
  disk: "same" | "changed" | "deleted" | "untracked" | "nested-repository";
  /** Set on an unmerged path, with our side of the conflict if we have one. */
  conflict?: { ours?: TreeEntry };
  /** The filter that `git add` would put the file through. */
  filter?: string;
}

const STATUS = [
  "status",
  "--porcelain=v2",
  "-z",
  "--untracked-files=all",
  "--no-renames",
  "--ignore-submodules=dirty",
];

/** How many space-separated columns come before the path, in a changed and an unmerged row. */
const COLUMNS = { changed: 8, unmerged: 10 };

/** A path that was removed from the index but not from the disk is listed twice. */
export async function readStatus(repository: Repository): Promise<StatusEntry[]> {
  const rows = splitFields(await git(repository, STATUS));
  const status = rows.filter((row) => !row.startsWith("#")).map(parseRow);
  const edited = status.filter(({ disk }) => disk === "changed" || disk === "untracked");
  const paths = edited.map(({ path }) => path);
  const filters = await filtersOf(repository, paths);
  const untouched = new Set([
    ...(await untouchedAmong(repository, [...filters.keys()])),
    ...ownOutputAmong(repository, paths),
  ]);
  return status.flatMap((entry): StatusEntry[] => {
    if (!untouched.has(entry.path)) return [{ ...entry, filter: filters.get(entry.path) }];
    return entry.staged ? [{ ...entry, disk: "same" }] : [];
  });
}

export function isTracked({ disk }: StatusEntry): boolean {
  return disk !== "untracked" && disk !== "nested-repository";
}

/** Whether the index holds work that a merge or a cherry-pick brought in. */
export function isMerging({ gitDir }: Repository): boolean {
  return ["MERGE_HEAD", "CHERRY_PICK_HEAD"].some((name) => existsSync(join(gitDir, name)));
}

function parseRow(row: string): StatusEntry {
  if (row.startsWith("? ")) {
    // Git lists a folder in place of its files only when the folder is a repository.
    return row.endsWith("/")
      ? { path: row.slice(2, -1), staged: false, disk: "nested-repository" }
      : { path: row.slice(2), staged: false, disk: "untracked" };
  }
  const columns = row.split(" ");
  if (row.startsWith("u ")) {
    const [, , , , ourMode, , diskMode, , ourId] = columns;
    const path = columns.slice(COLUMNS.unmerged).join(" ");
    const disk = Number(diskMode) === 0 ? "deleted" : "changed";
    return { path, staged: true, disk, conflict: { ours: entryOf(ourMode, ourId) } };
  }
  const [inIndex, inTree] = columns[1] ?? "";
  const path = columns.slice(COLUMNS.changed).join(" ");
  if (inTree === ".") return { path, staged: true, disk: "same" };
  return { path, staged: inIndex !== ".", disk: inTree === "D" ? "deleted" : "changed" };
}
