import { posix } from "node:path";

/** From a path's own folder up to the root, which is `.`. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}

/** A file's name up to its first dot. */
export function stemOf(path: string): string {
  return posix.basename(path).replace(/(?<=.)\..*/, "");
}

/** In lower case, without the dot. */
export function extensionOf(path: string): string {
  return posix.extname(path).slice(1).toLowerCase();
}
