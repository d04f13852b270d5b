import type { Change } from "../core/change.js";

/** Pairs of old and new name. */
export function renamesOf({ files }: Change): [string, string][] {
  return files.flatMap(({ oldPath, path }): [string, string][] =>
    oldPath ? [[oldPath, path]] : [],
  );
}
