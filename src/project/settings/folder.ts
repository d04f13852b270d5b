import { posix } from "node:path";

/** Where a repository keeps its own settings. A pack is any folder laid out like it. */
export const PROJECT_FOLDER = ".inquest";

/** A path as people write it (`./a/`, `..\b`), as a path from the repository's root. */
export function resolveFrom(folder: string, written: string): string {
  return posix.join(folder, written.replaceAll("\\", "/")).replace(/^\/|\/$/g, "");
}
