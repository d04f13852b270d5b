// Masks what a run sends, stores or shows: its trees, and any other data.
import type { TreeIds, Trees } from "../../core/change.js";
import { openTrees } from "../../git/trees.js";
import { maskedTrees, maskStrings } from "../../secrets/mask.js";
import type { Run } from "../../store/runs.js";
import { knownSecrets } from "./known-secrets.js";

/** The one view of the trees that briefs, tools, quotes, checkouts and reports share. */
export function maskedView(run: Run, ids: TreeIds, baseCommit?: string): Trees {
  return maskedTrees(openTrees(run.objects, ids, baseCommit), (text) => maskForRun(text, run));
}

/** A copy of plain data with the secrets masked, including repeats of those that `run` knows. */
export async function maskForRun<T>(value: T, run: Run): Promise<T> {
  return maskStrings(value, await knownSecrets(run));
}
