// Reads the git attributes of paths as they are in a given revision.
import { chunk } from "../support/lists.js";
import { listTree, readListed } from "./listing.js";
import { git, type Objects } from "./objects.js";
import { joinFields, splitFields } from "./parse.js";
import { updateIndex, withIndex } from "./temporary-index.js";

/** Whether each attribute is on or off for a path. An unspecified attribute is absent. */
type Attributes = Partial<Record<string, boolean>>;

const ATTRIBUTES_FILE = /(?:^|\/)\.gitattributes$/;

/** Uses the `.gitattributes` files of `revision`, and ignores those in the working tree. */
export async function attributesAt(
  objects: Objects,
  revision: string,
  names: readonly string[],
  paths: readonly string[],
): Promise<Map<string, Attributes>> {
  const found = new Map<string, Attributes>();
  const listing = await listTree(objects, revision);
  const files = [...listing.keys()].filter((path) => ATTRIBUTES_FILE.test(path));
  const texts = await readListed(objects, listing, files);
  const isMentioned = [...texts.values()].some((text) => names.some((name) => text.includes(name)));
  if (!isMentioned || paths.length === 0) return found;

  const output = await withIndex(objects, async (index) => {
    await updateIndex(
      index,
      files.map((path) => [path, listing.get(path)]),
    );
    const args = ["check-attr", "--cached", "-z", "--stdin", ...names];
    return git(objects, args, { ...index.options, input: joinFields(paths) });
  });
  for (const [path = "", name = "", value = ""] of chunk(splitFields(output), 3)) {
    if (value === "unspecified") continue;
    found.set(path, { ...found.get(path), [name]: value !== "unset" && value !== "false" });
  }
  return found;
}
