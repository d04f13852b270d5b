// Handles files that have a git content filter, such as LFS, which a review never runs.
import { chunk } from "../support/lists.js";
import { statOnDisk } from "./disk.js";
import { git } from "./objects.js";
import { joinFields, splitFields } from "./parse.js";
import type { Repository } from "./repository.js";

const PATHS_PER_COMMAND = 200;
const NANOSECONDS_PER_SECOND = 1_000_000_000n;
/** An entry of `ls-files --debug -z`: its path, the time of its last edit, and its size. */
// oxlint-disable-next-line no-control-regex
const INDEX_ENTRY = /([^\0]+)\0.*\n +mtime: (\d+):(\d+)\n.*\n.*\n +size: (\d+).*\n/g;

/** Maps each path that one of the user's filters would rewrite to the name of that filter. */
export async function filtersOf(
  repository: Repository,
  paths: readonly string[],
): Promise<Map<string, string>> {
  if (repository.filters.length === 0 || paths.length === 0) return new Map();
  const args = ["check-attr", "-z", "--stdin", "filter"];
  const rows = chunk(splitFields(await git(repository, args, { input: joinFields(paths) })), 3);
  const filters = rows.map(([path = "", , filter = ""]) => [path, filter] as const);
  return new Map(filters.filter(([, filter]) => repository.filters.includes(filter)));
}

/**
 * The paths whose modification time and size still match the index. Git falls back to comparing
 * content when a file was checked out in the same second as the index was written. We switch
 * filters off, so a filtered file would then always look changed.
 */
export async function untouchedAmong(
  repository: Repository,
  paths: readonly string[],
): Promise<Set<string>> {
  const untouched = new Set<string>();
  for (const batch of chunk(paths, PATHS_PER_COMMAND)) {
    const output = await git(repository, ["ls-files", "--debug", "-z", "--", ...batch]);
    for (const entry of output.toString().matchAll(INDEX_ENTRY)) {
      const [, path = "", seconds = "", nanoseconds = "", size = ""] = entry;
      const recorded = BigInt(seconds) * NANOSECONDS_PER_SECOND + BigInt(nanoseconds);
      const stats = statOnDisk(repository, path);
      if (stats?.mtimeNs === recorded && stats.size === BigInt(size)) untouched.add(path);
    }
  }
  return untouched;
}
