// Describes what a scratch copy should hold: a frozen tree, with extra files and edits on top.
import { posix } from "node:path";
import type { Listing } from "../git/listing.js";
import { MODES } from "../git/parse.js";
import { isSecretFile } from "../secrets/secret-files.js";
import { UsageError } from "../support/errors.js";

export type LayoutEntry =
  | { kind: "blob"; id: string; mode: string }
  | { kind: "file"; content: string | Uint8Array; executable: boolean }
  /** A copy of the file at `source`, outside the scratch copy. */
  | { kind: "copy"; source: string }
  | { kind: "link"; target: string };

/** The entries by their path from the copy's root. Folders are implied by the paths. */
export type Layout = Map<string, LayoutEntry>;

/** New contents by path from the repository's root. `null` deletes the file. */
export type FileChanges = Record<string, string | Uint8Array | null>;

/** Secret files are left out, since a test could print them in a form that no mask recognises. */
export function treeLayout(listing: Listing, withheld: string[] = []): Layout {
  const layout: Layout = new Map();
  for (const [path, entry] of listing) {
    if (isInside(path) && !isSecretFile(path)) layout.set(path, { kind: "blob", ...entry });
  }
  for (const path of withheld) layout.delete(path);
  return layout;
}

export function applyFileChanges(layout: Layout, files: FileChanges): Layout {
  for (const [written, content] of Object.entries(files)) {
    const path = posix.normalize(written);
    if (!isInside(path)) {
      throw new UsageError(
        `${JSON.stringify(written)} is not the path of a file in the repository.`,
        "Give a path from the repository's root.",
      );
    }
    const before = layout.get(path);
    const executable = before?.kind === "blob" && before.mode === MODES.executable;
    if (content === null) layout.delete(path);
    else layout.set(path, { kind: "file", content, executable });
  }
  return layout;
}

/** The folders that the paths imply, each after its parent. */
export function foldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  const add = (folder: string): void => {
    if (folder === "." || folders.has(folder)) return;
    add(posix.dirname(folder));
    folders.add(folder);
  };
  for (const path of paths) add(posix.dirname(path));
  return folders;
}

/** A model's path or a crafted tree can hold names that git itself would refuse to check out. */
function isInside(path: string): boolean {
  return !/(^|[/\\])(\.{0,2}|\.git)([/\\]|$)|\0/i.test(path);
}
