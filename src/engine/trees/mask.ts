import { maskSecrets } from "../../analysis/secrets/mask.js";
import { maskedTrees } from "../../analysis/secrets/masked-trees.js";
import type { TreeIds } from "../../core/change.js";
import type { Trees } from "../../core/trees.js";
import { openTrees } from "../../git/trees.js";
import type { Run } from "../store/runs.js";

/** The one view of the trees that briefs, tools, quotes, checkouts and reports share. */
export function maskedView({ objects }: Run, ids: TreeIds, baseCommit?: string): Trees {
  return maskedTrees(openTrees(objects, ids, baseCommit));
}

/** A copy of plain data with the secrets masked in every string. */
export async function maskStrings<T>(value: T): Promise<T> {
  if (typeof value === "string") return (await maskSecrets(value)) as T;
  if (Array.isArray(value)) return (await Promise.all(value.map(maskStrings))) as T;
  if (typeof value !== "object" || value === null) return value;
  const values = await maskStrings<unknown[]>(Object.values(value));
  return Object.fromEntries(Object.keys(value).map((key, index) => [key, values[index]])) as T;
}
