// Decides which changed files a review reads.
import {
  EXCLUDING_ATTRIBUTES,
  loadExclusions,
  classifyFiles,
} from "../../config/exclusions/decide.js";
import type { Change, ChangedSource, FileSet, FileSource } from "../../core/change.js";
import { attributesAt } from "../../git/attributes.js";
import { namesOf } from "../../git/differences.js";
import { listTree, readListed } from "../../git/listing.js";
import type { Objects } from "../../git/objects.js";
import { baseRevision } from "../../git/trusted-settings.js";

/** Sorts the changed files into those that are read and the others, each with its reason. */
export async function decideFileSet(
  objects: Objects,
  change: Change,
  sources: ChangedSource[],
  trusted: FileSource,
): Promise<FileSet> {
  const base = baseRevision(objects, change);
  const [list, attributes, baseFiles, headFiles] = await Promise.all([
    loadExclusions(trusted),
    attributesAt(objects, base, EXCLUDING_ATTRIBUTES, sources.flatMap(namesOf)),
    listTree(objects, base),
    listTree(objects, change.trees.new),
  ]);
  // The base texts are read here, because in an audit (`--tree`) a source has no `before`.
  const readable = sources.filter(({ kind }) => kind === "text");
  const paths = readable.map(({ path, oldPath }) => oldPath ?? path);
  const added = paths.filter((path) => !baseFiles.has(path));
  const [baseTexts, headTexts] = await Promise.all([
    readListed(objects, baseFiles, paths),
    readListed(objects, headFiles, added),
  ]);
  return classifyFiles(
    sources,
    list,
    { attributes, texts: baseTexts, files: baseFiles },
    { texts: headTexts, files: headFiles },
  );
}
