// Reads what a change's commits wrote and later replaced, which its two trees do not show.
import type { Change, InterimFile } from "../core/change.js";
import { isNotebookPath } from "../core/path-kinds.js";
import { chunk, uniqueBy } from "../support/lists.js";
import { splitLines } from "../support/text.js";
import { blobKey, type BlobRequest, readBlobs, requestFor } from "./blobs.js";
import { parseRaw } from "./history.js";
import { listTree } from "./listing.js";
import { git, gitLine, type Objects } from "./objects.js";
import { asLines } from "./parse.js";
import { MAX_LISTED_COMMITS } from "./revisions.js";
import { selector } from "./selection.js";

/** For a merge, `-c` lists the files that differ from every parent. */
const DIFF_COMMITS = ["diff-tree", "--stdin", "-z", "-r", "--root", "--no-renames", "-c", "--raw"];
const FILES_PER_READ = 200;
/** A notebook may be twenty times as large as another file. */
const NOTEBOOKS_PER_READ = 10;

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
  const hasNotebooks = distinct.some(({ path }) => isNotebookPath(path));
  for (const batch of chunk(distinct, hasNotebooks ? NOTEBOOKS_PER_READ : FILES_PER_READ)) {
    const contents = await readBlobs(
      objects,
      batch.flatMap(({ path, id, known }) =>
        [id, ...known].flatMap((each) => requestsFor(path, each)),
      ),
    );
    for (const { commit, path, id, known } of batch) {
      const textOf = (blob: string): string | undefined => {
        const views = requestsFor(path, blob).map((request) => contents.get(blobKey(request)));
        if (views.some((view) => view?.kind === "too-large")) return undefined;
        return views.map((view) => (view?.kind === "text" ? view.text : "")).join("\n");
      };
      yield { commit, path, text: textOf(id), knownTexts: known.map((each) => textOf(each) ?? "") };
    }
  }
}

function requestsFor(path: string, id: string): BlobRequest[] {
  const shown = requestFor(path, id);
  return isNotebookPath(path) ? [shown, { id, view: "outputs" }] : [shown];
}

/**
 * All commits of the change. `change.commits` holds only the newest ones, but a key that was
 * committed in an older one has leaked just the same.
 */
async function commitsOf(objects: Objects, change: Change): Promise<string[]> {
  const { commits, baseCommit, headCommit, mergedBase } = change;
  if (commits.length < MAX_LISTED_COMMITS || !baseCommit || !headCommit) {
    return commits.map(({ id }) => id);
  }
  const selection = [`${baseCommit}..${headCommit}`, ...(mergedBase ? [`^${mergedBase}`] : [])];
  return splitLines(await gitLine(objects, ["rev-list", ...selection, "--"]));
}
