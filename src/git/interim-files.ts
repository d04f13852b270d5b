// Reads what a change's commits wrote and later replaced, which its two trees do not show.
import type { Change, InterimFile } from "../core/change.js";
import { chunk, uniqueBy } from "../support/lists.js";
import { splitLines } from "../support/text.js";
import { readBlobs } from "./blobs.js";
import { DIFF_COMMITS, parseRaw } from "./history.js";
import { listTree } from "./listing.js";
import { git, gitLine, type Objects } from "./objects.js";
import { asLines } from "./parse.js";
import { MAX_LISTED_COMMITS } from "./revisions.js";
import { selector } from "./selection.js";

const FILES_PER_READ = 200;

/** Oldest first, secret files included. `paths` are those of `--path`. */
export async function* readInterimFiles(
  objects: Objects,
  change: Change,
  paths: readonly string[] = [],
): AsyncGenerator<InterimFile> {
  const commits = await commitsOf(objects, change);
  if (commits.length <= (change.uncommitted ? 0 : 1)) return;
  const [raw, base, head] = await Promise.all([
    git(objects, DIFF_COMMITS, { input: asLines(commits.toReversed()) }),
    listTree(objects, change.trees.old),
    listTree(objects, change.trees.new),
  ]);
  const touches = parseRaw(raw.toString());
  const isSelected = selector(
    paths,
    touches.map(({ path }) => path),
  );
  const versions = touches.flatMap(({ commit, path, new: id }) => {
    const ends = [base, head].flatMap((listing) => listing.get(path)?.id ?? []);
    return id && !ends.includes(id) && isSelected(path) ? [{ commit, path, id, ends }] : [];
  });
  const distinct = uniqueBy(versions, ({ path, id }) => `${id} ${path}`);
  for (const batch of chunk(distinct, FILES_PER_READ)) {
    const contents = await readBlobs(
      objects,
      batch.flatMap(({ id, ends }) => [id, ...ends]).map((id) => ({ id, view: "file" })),
    );
    const textOf = (id: string): string => {
      const content = contents.get(id);
      return content?.kind === "text" ? content.text : "";
    };
    for (const { commit, path, id, ends } of batch) {
      yield { commit, path, text: textOf(id), ends: ends.map(textOf) };
    }
  }
}

/** A change lists only its newest commits, and a key in an older one is as public. */
async function commitsOf(objects: Objects, change: Change): Promise<string[]> {
  const { commits, baseCommit, headCommit } = change;
  if (commits.length < MAX_LISTED_COMMITS || !baseCommit || !headCommit) {
    return commits.map(({ id }) => id);
  }
  return splitLines(await gitLine(objects, ["rev-list", `${baseCommit}..${headCommit}`, "--"]));
}
