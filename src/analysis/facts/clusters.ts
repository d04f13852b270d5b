import { posix } from "node:path";
import { foldersAbove } from "../paths.js";

/**
 * Gives each path the deepest folder that it shares with another of the paths. A path that shares
 * only the root keeps its own folder, since the root relates nothing.
 */
export function clustersOf(paths: readonly string[]): Map<string, string> {
  const population = new Map<string, number>();
  for (const folder of paths.flatMap(foldersAbove)) {
    population.set(folder, (population.get(folder) ?? 0) + 1);
  }
  const isShared = (folder: string): boolean => folder !== "." && population.get(folder) !== 1;
  return new Map(
    paths.map((path) => [path, foldersAbove(path).find(isShared) ?? posix.dirname(path)]),
  );
}
