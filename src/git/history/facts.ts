import type { Change, ChangedFile } from "../../core/change.js";
import { messageOf } from "../../core/errors.js";
import { compareText, groupBy } from "../../core/lists.js";
import { type CoChange, cap, type History, type HistoryFacts } from "../../core/map.js";
import type { Objects } from "../objects.js";
import { isShallow } from "../revisions.js";
import { byWeight, precedentsOf } from "./precedents.js";
import { type Revision, readRevisions } from "./log.js";
import { partnersOf } from "./partners.js";

const MOST_FILES = 40;
const MOST_PRECEDENTS = 20;
const MOST_CO_CHANGES = 20;

/**
 * What the ancestors of the base say about the changed files among `paths`. History only informs,
 * so where it cannot be read there is a note and no error.
 */
export async function readHistory(
  objects: Objects,
  change: Change,
  paths: string[],
): Promise<History> {
  const obstacle = obstacleTo(objects, change);
  if (obstacle) return { note: `History was not read, as ${obstacle}.` };

  const wanted = new Set(paths);
  const existing = change.files
    .filter(({ path, status, kind }) => wanted.has(path) && status !== "added" && kind === "text")
    .toSorted((a, b) => b.added + b.removed - (a.added + a.removed));
  const files = existing.slice(0, MOST_FILES);
  if (change.baseCommit === undefined || files.length === 0) {
    return { facts: factsOf([], [], change) };
  }
  try {
    const revisions = await readRevisions(objects, change.baseCommit, files.map(pathAtBase));
    const note = `History was read for the ${MOST_FILES} most changed of ${existing.length} files.`;
    return {
      facts: factsOf(files, revisions, change),
      ...(existing.length > MOST_FILES && { note }),
    };
  } catch (error) {
    objects.repository.signal?.throwIfAborted();
    return { note: `History could not be read: ${messageOf(error)}` };
  }
}

function obstacleTo(objects: Objects, change: Change): string | undefined {
  if (change.kind === "tree") return "an audit has no change to trace";
  if (isShallow(objects)) return "this is a shallow clone";
  if (objects.repository.promisor) return "this is a partial clone, which would have to fetch it";
  return undefined;
}

function pathAtBase(file: ChangedFile): string {
  return file.oldPath ?? file.path;
}

function factsOf(files: ChangedFile[], revisions: Revision[], change: Change): HistoryFacts {
  const byPath = groupBy(revisions, ({ path }) => path);
  const own = (file: ChangedFile): Revision[] => byPath.get(pathAtBase(file)) ?? [];
  const precedents = files
    .filter(({ status }) => status !== "deleted")
    .flatMap((file) => precedentsOf(file, own(file)));

  const changed = new Set(change.files.map(pathAtBase));
  const absentFirst = (a: CoChange, b: CoChange): number =>
    Number(changed.has(a.partner)) - Number(changed.has(b.partner)) ||
    b.together - a.together ||
    compareText(a.partner, b.partner);
  const coChanges = files.flatMap((file) => partnersOf(file.path, own(file)));
  return {
    precedents: cap(precedents.toSorted(byWeight), MOST_PRECEDENTS),
    coChanges: cap(coChanges.toSorted(absentFirst), MOST_CO_CHANGES),
  };
}
