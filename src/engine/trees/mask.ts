// Masks what a run sends, stores or shows: its trees, and any other data.
import { maskSecrets } from "../../analysis/secrets/mask.js";
import { maskedTrees } from "../../analysis/secrets/masked-trees.js";
import type { TreeIds } from "../../core/change.js";
import type { Trees } from "../../core/trees.js";
import { openTrees } from "../../git/trees.js";
import type { Run } from "../store/runs.js";
import { knownSecrets } from "./known-secrets.js";

/** The one view of the trees that briefs, tools, quotes, checkouts and reports share. */
export function maskedView(run: Run, ids: TreeIds, baseCommit?: string): Trees {
  return maskedTrees(openTrees(run.objects, ids, baseCommit), (text) => maskStrings(text, run));
}

/** A copy of plain data with the secrets masked in every string, and those that `run` knows. */
export async function maskStrings<T>(value: T, run?: Run): Promise<T> {
  if (typeof value === "string") {
    return (await maskSecrets(value, run && (await knownSecrets(run)))) as T;
  }
  if (Array.isArray(value)) {
    return (await Promise.all(value.map((item: unknown) => maskStrings(item, run)))) as T;
  }
  if (typeof value !== "object" || value === null) return value;
  const values = await maskStrings<unknown[]>(Object.values(value), run);
  return Object.fromEntries(Object.keys(value).map((key, index) => [key, values[index]])) as T;
}
