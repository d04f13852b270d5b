// Lists the files of a git tree, and reads their text by path.
import { isSecretFile } from "../secrets/secret-files.js";
import { blobKey, type BlobView, readBlobs, requestFor } from "./blobs.js";
import { createMemo, git, type Objects } from "./objects.js";
import { MODES, splitFields, type TreeEntry } from "./parse.js";

/** A tree's files by path, in git's order. Submodules are left out. */
export type Listing = ReadonlyMap<string, TreeEntry>;

const cachedListing = createMemo<Promise<Listing>>();

/** The result is cached, so `id` must be the full id of a tree or a commit, and not a ref. */
export function listTree(objects: Objects, id: string): Promise<Listing> {
  return cachedListing(objects, id, () => loadListing(objects, id));
}

/** Reads those of the paths that hold text. Secret files are never requested from git. */
export async function readListed(
  objects: Objects,
  listing: Listing,
  paths: readonly string[],
  view?: BlobView,
): Promise<Map<string, string>> {
  const wanted = paths.flatMap((path) => {
    const entry = listing.get(path);
    return entry && !isSecretFile(path)
      ? [{ path, ...requestFor(path, entry.id), ...(view && { view }) }]
      : [];
  });
  const contents = await readBlobs(objects, wanted);
  const texts = new Map<string, string>();
  for (const request of wanted) {
    const content = contents.get(blobKey(request));
    if (content?.kind === "text") texts.set(request.path, content.text);
  }
  return texts;
}

async function loadListing(objects: Objects, tree: string): Promise<Listing> {
  const listing = new Map<string, TreeEntry>();
  for (const row of splitFields(await git(objects, ["ls-tree", "-r", "-z", tree]))) {
    // A row is `<mode> <type> <id>`, a tab and the path.
    const tab = row.indexOf("\t");
    const mode = row.slice(0, row.indexOf(" "));
    const id = row.slice(row.lastIndexOf(" ", tab) + 1, tab);
    if (mode !== MODES.submodule) listing.set(row.slice(tab + 1), { mode, id });
  }
  return listing;
}
