// Reads what a change's commits wrote and later replaced, which its two trees do not show.
import type { Change, InterimFile } from "../core/change.js";
import { chunk, uniqueBy } from "../support/lists.js";
import { splitLines } from "../support/text.js";
import { readBlobs } from "./blobs.js";
import { parseRaw } from "./history.js";
import { listTree } from "./listing.js";
import { git, gitLine, type Objects } from "./objects.js";
import { asLines } from "./parse.js";
import { MAX_LISTED_COMMITS } from "./revisions.js";
import { selector } from "./selection.js";

/** For a merge, `-c` lists the files that differ from every parent. */
const DIFF_COMMITS = ["diff-tree", "--stdin", "-z", "-r", "--root", "--no-renames", "-c", "--raw"];
const FILES_PER_READ = 200;

/** Yields the oldest version first, and includes secret files. `paths` comes from `--path`. */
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
  const versions = touches.flatMap(({ commit, path, new: id, merged }) => {
    const baseAndHead = [base, head].flatMap((listing) => listing.get(path)?.id ?? []);
    return id && !baseAndHead.includes(id) && isSelected(path)
      ? [{ commit, path, id, known: [...baseAndHead, ...merged] }]
      : [];
  });
  const distinct = uniqueBy(versions, ({ path, id }) => `${id} ${path}`);
  for (const batch of chunk(distinct, FILES_PER_READ)) {
    const contents = await readBlobs(
      objects,
      batch.flatMap(({ id, known }) => [id, ...known]).map((id) => ({ id, view: "file" })),
    );
    const textOf = (id: string): string => {
      const content = contents.get(id);
      return content?.kind === "text" ? content.text : "";
    };
    for (const { commit, path, id, known } of batch) {
      yield { commit, path, text: textOf(id), knownTexts: known.map(textOf) };
    }
  }
}

/**
 * All commits of the change. `change.commits` holds only the newest ones, but a key that was
 * committed in an older one has leaked just the same.
 */
async function commitsOf(objects: Objects, change: Change): Promise<string[]> {
  const { commits, baseCommit, headCommit } = change;
  if (commits.length < MAX_LISTED_COMMITS || !baseCommit || !headCommit) {
    return commits.map(({ id }) => id);
  }
  return splitLines(await gitLine(objects, ["rev-list", `${baseCommit}..${headCommit}`, "--"]));
}
