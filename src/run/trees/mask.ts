// Masks secrets in the trees and other data that a run sends, stores or shows.
import type { TreeIds, Trees } from "../../core/change.js";
import { openTrees } from "../../git/trees.js";
import { maskedTrees, maskStrings } from "../../secrets/mask.js";
import type { Run } from "../../store/runs.js";
import { knownSecrets } from "./known-secrets.js";

/**
 * The masked trees. Briefs, tools, quotes, checkouts and reports must all use this view. A secret
 * file that the run's change renames is withheld from every pair of trees.
 */
export function maskedView(run: Run, ids: TreeIds, baseCommit?: string): Trees {
  const renamed = async (): Promise<string[]> => (await knownSecrets(run)).renamedFiles;
  const trees = openTrees(run.objects, ids, baseCommit, renamed);
  return maskedTrees(trees, (text) => maskForRun(text, run));
}

/** A copy of plain data with the secrets masked, including repeats of those that `run` knows. */
export async function maskForRun<T>(value: T, run: Run): Promise<T> {
  return maskStrings(value, (await knownSecrets(run)).repeats);
}
