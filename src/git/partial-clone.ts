import type { TreeIds } from "../core/change.js";
import { UsageError } from "../core/errors.js";
import { count, splitLines } from "../core/text.js";
import { asLines } from "./batch.js";
import type { Objects } from "./objects.js";
import { gitLine, tryGit } from "./run.js";
import { complaintOf } from "./spawn.js";

const FETCH_BY_ID = [
  "--no-tags",
  "--no-write-fetch-head",
  "--recurse-submodules=no",
  "--filter=blob:none",
  "--stdin",
];

/**
 * Fetches what a partial clone lacks of two trees, in one request and into the private directory.
 * Left to itself, git would make a request for each file that it searches. Gives notes.
 */
export async function fetchMissing(objects: Objects, trees: TreeIds): Promise<string[]> {
  const remote = objects.repository.promisor;
  if (remote === undefined) return [];
  const list = ["rev-list", "--objects", "--quiet", "--missing=print", trees.old, trees.new];
  const rows = splitLines(await gitLine(objects, list));
  const missing = rows.filter((row) => row.startsWith("?")).map((row) => row.slice(1));
  if (missing.length === 0) return [];
  const result = await tryGit(objects, ["fetch", ...FETCH_BY_ID, "--", remote], {
    input: asLines(missing),
    settings: ["fetch.negotiationAlgorithm=noop"],
  });
  const files = count(missing.length, "file");
  if (result.code === 0) return [`Fetched ${files} that this partial clone lacks from ${remote}.`];
  throw new UsageError(
    `This partial clone lacks ${files}, and ${remote} did not send them: ${complaintOf(result)}`,
    `Try again when \`git fetch ${remote}\` works, or review in a full clone.`,
  );
}
