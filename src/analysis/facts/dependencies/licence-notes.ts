import { compareText, groupBy, uniqueBy } from "../../../core/lists.js";
import { listSome } from "../../../core/text.js";
import type { Changed } from "./changed-files.js";
import type { Lockfile } from "./model.js";

const MOST_LICENCES = 5;

/** Names the licences that new packages bring into a lockfile which did not have them before. */
export function licenceNotes({ source, before, after }: Changed<Lockfile>): string[] {
  const licences = new Set(before.packages.flatMap(({ licence }) => licence ?? []));
  if (licences.size === 0) return [];
  const names = new Set(before.packages.map(({ name }) => name));
  const added = uniqueBy(after.packages, ({ name }) => name).filter(({ name }) => !names.has(name));
  const fresh = [...groupBy(added, ({ licence }) => licence)]
    .filter(([licence]) => licence !== undefined && !licences.has(licence))
    .map(([licence, packages]) => `${licence} (${listSome(packages.map(({ name }) => name))})`)
    .toSorted(compareText);
  if (fresh.length === 0) return [];
  return [`Licences that are new to ${source.path}: ${listSome(fresh, MOST_LICENCES)}.`];
}
