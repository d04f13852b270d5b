import type { Edit } from "../core/change.js";
import { LIMITS } from "../core/limits.js";
import { numberedTree, type Objects } from "./objects.js";
import { gitFailure, tryGit } from "./run.js";
import { checkDiffSize } from "./size-limits.js";

/** The ids of two blobs whose lines end in a line feed. */
export interface BlobPair {
  old: string;
  new: string;
}

const BARE_PATCH = [
  "diff-tree",
  "--patch",
  "--text",
  "--unified=0",
  "--no-renames",
  "--no-ext-diff",
  "--no-textconv",
  "--no-prefix",
  "--diff-algorithm=myers",
  "--indent-heuristic",
];

/** A file's header or a hunk's. A line of content starts with `+`, `-` or `\`, so is neither. */
const HEADER = /(?:^|\n)(?:diff --git (\d+) |@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)/g;

/** The edits of each pair, from one process. `spentBytes` of the diff limit are used already. */
export async function editsBetween(
  objects: Objects,
  pairs: readonly BlobPair[],
  spentBytes: number,
): Promise<Edit[][]> {
  if (pairs.length === 0) return [];
  const sideTree = (side: keyof BlobPair): string => {
    const blobs = pairs.map((pair) => pair[side]);
    return numberedTree(objects, blobs);
  };
  const args = [...BARE_PATCH, sideTree("old"), sideTree("new")];
  const result = await tryGit(objects, args, { maxBytes: LIMITS.diffBytes - spentBytes });
  checkDiffSize(spentBytes + result.stdout.length);
  if (result.code !== 0) throw gitFailure(args, result);

  const edits = pairs.map((): Edit[] => []);
  let current: Edit[] | undefined;
  for (const [, file, ...numbers] of result.stdout.toString("latin1").matchAll(HEADER)) {
    if (file === undefined) current?.push(editOf(numbers));
    else current = edits[Number(file)];
  }
  return edits;
}

/** Git leaves out a count of 1, and starts an empty side at the line before the gap. */
function editOf([oldAt, oldCount = "1", newAt, newCount = "1"]: (string | undefined)[]): Edit {
  const oldLines = Number(oldCount);
  const newLines = Number(newCount);
  return {
    oldStart: Number(oldAt) + (oldLines === 0 ? 1 : 0),
    oldLines,
    newStart: Number(newAt) + (newLines === 0 ? 1 : 0),
    newLines,
  };
}
