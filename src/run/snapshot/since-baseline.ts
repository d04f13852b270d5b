// Reads from git what has happened since an earlier review, on the base and on the branch.
import type { ReviewBaseline } from "../../core/baseline.js";
import type { ChangedFile, LineRange, TreeIds } from "../../core/change.js";
import { isNotebookPath, isProsePath } from "../../core/path-kinds.js";
import type { Snapshot } from "../../core/snapshot.js";
import { manifestKind } from "../../dependencies/reader.js";
import { describeFiles } from "../../git/diff.js";
import { differences } from "../../git/differences.js";
import { openTrees } from "../../git/trees.js";
import { renamesOf } from "../../review/anchor.js";
import { editedParts } from "../../review/rereview/edited-parts.js";
import {
  concerns,
  type Footprint,
  footprintOf,
  importsPackage,
  namesInCode,
  withDependants,
} from "../../review/rereview/footprint.js";
import type { BaseMove } from "../../review/rereview/mode.js";
import type { Run } from "../../store/runs.js";
import { GitError, UsageError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { loadSources } from "../trees/sources.js";

/** Each file is parsed twice, and a base that moved further than this concerns most patches. */
const MAX_FILES_COMPARED = 500;

/** Returns `undefined` if that cannot be told, so that the whole change is read again. */
export async function baseMoveSince(
  run: Run,
  snapshot: Snapshot,
  baseline: ReviewBaseline,
): Promise<BaseMove | undefined> {
  const { change, fileSet } = snapshot;
  const bases = { old: baseline.baseTree, new: change.trees.old };
  if (bases.old === bases.new) return { concerned: [], causes: [] };
  // Nothing records the content of the files that `--path` leaves out.
  if (!baseline.reuse || change.leftOut.length > 0) return undefined;
  const moved = await filesBetween(run, bases);
  if (!moved) return undefined;

  const reviewed = change.files.filter(({ path }) => fileSet.reviewed.includes(path));
  const ownPaths = reviewed.flatMap(({ path, oldPath }) => [path, oldPath ?? path]);
  const relevant = moved.filter(({ path }) => !isProsePath(path) || ownPaths.includes(path));
  const [inBase, inPatch] = await Promise.all([
    loadSources(
      openTrees(run.objects, bases),
      [],
      relevant.map(({ path }) => path),
    ),
    loadSources(openTrees(run.objects, change.trees), renamesOf(change), ownPaths),
  ]);
  const newNames = new Map(renamesOf(change));
  const gained = relevant.map((file) => ({
    ...withDependants(footprintOf(file, inBase), inBase),
    file: newNames.get(file.path) ?? file.path,
  }));

  const links = reviewed.flatMap((file) => {
    const patch = withCallees(footprintOf(file, inPatch), snapshot);
    return gained.filter((base) => isLinked(base, patch)).map((base) => ({ base, patch }));
  });
  return {
    concerned: unique(links.map(({ patch }) => patch.file)),
    causes: unique(links.map(({ base }) => base.file)),
  };
}

/** For each of the files that need not be read whole, the lines that must be. */
export async function partsEditedSince(
  run: Run,
  { change }: Snapshot,
  baseline: ReviewBaseline,
  paths: string[],
): Promise<[string, LineRange[]][]> {
  if (paths.length === 0 || baseline.baseTree !== change.trees.old) return [];
  const heads = { old: baseline.headTree, new: change.trees.new };
  const files = (await filesBetween(run, heads))?.filter(({ path }) => paths.includes(path));
  if (!files) return [];
  const lookup = await loadSources(openTrees(run.objects, heads), [], paths);
  return files.flatMap(({ path, edits }): [string, LineRange[]][] => {
    const [before, after] = [lookup(path, "old"), lookup(path, "new")];
    const parts = before && after && !isNotebookPath(path) && editedParts(edits, before, after);
    return parts ? [[path, parts]] : [];
  });
}

/** An earlier tree may be missing: it was never committed, or the clone lacks its commit. */
async function filesBetween({ objects }: Run, trees: TreeIds): Promise<ChangedFile[] | undefined> {
  try {
    const found = await differences(objects, trees, { renames: false });
    return found.length > MAX_FILES_COMPARED ? undefined : await describeFiles(objects, found);
  } catch (error) {
    if (error instanceof GitError || error instanceof UsageError) return undefined;
    throw error;
  }
}

function isLinked(base: Footprint, patch: Footprint): boolean {
  const isManifest = base.file !== patch.file && manifestKind(base.file) !== undefined;
  return isManifest ? importsPackage(patch, base) : concerns(base, patch);
}

/** A finder is shown the functions that new code calls, so the patch also uses what those use. */
function withCallees(patch: Footprint, { map, callees = [] }: Snapshot): Footprint {
  const called = map.definitions.items.filter(({ calledFrom }) => calledFrom === patch.file);
  const bodies = callees.filter((body) =>
    called.some(({ file, line }) => file === body.file && line === body.line),
  );
  const indirect = namesInCode(bodies.flatMap(({ lines }) => lines));
  return {
    ...patch,
    uses: new Set([...patch.uses, ...called.map(({ name }) => name), ...indirect]),
  };
}
