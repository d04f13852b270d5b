// Stores where a run's trees repeat a secret, so that a later process can mask it without its source.
import type { Tree, TreeIds } from "../../core/change.js";
import { openTrees } from "../../git/trees.js";
import type { TextRange } from "../../secrets/secret.js";
import { runFile } from "../../store/run-files.js";
import type { Run } from "../../store/runs.js";
import { groupBy, unique } from "../../support/lists.js";

/** A hash would let anyone test guesses. A place tells nothing that the file itself does not. */
interface SecretPlace extends TextRange {
  tree: string;
  path: string;
}

const MAX_HITS_PER_SEARCH = 1000;

const placesFile = runFile<SecretPlace[]>("places");

/** Stores one place for each of the values that the trees hold. The others cannot be shown. */
export async function storePlaces(run: Run, ids: TreeIds, values: string[]): Promise<void> {
  const unplaced = new Set(values);
  const places = [
    ...(await takePlaces(run, ids.new, unplaced)),
    ...(await takePlaces(run, ids.old, unplaced)),
  ];
  if (places.length === 0) return;
  await placesFile.write(run, [...((await placesFile.read(run)) ?? []), ...places]);
}

export async function readPlacedValues(run: Run): Promise<string[]> {
  const values: string[][] = [];
  for (const [tree, places] of groupBy((await placesFile.read(run)) ?? [], (each) => each.tree)) {
    const texts = await filesIn(run, tree).read(places.map(({ path }) => path));
    values.push(places.map(({ path, start, end }) => texts.get(path)?.slice(start, end) ?? ""));
  }
  return values.flat();
}

/** Deletes each value that it finds from `values`, so that a common one cannot crowd out the rest. */
async function takePlaces(run: Run, tree: string, values: Set<string>): Promise<SecretPlace[]> {
  if (values.size === 0) return [];
  const files = filesIn(run, tree);
  const query = { patterns: [...values], match: "text", limit: MAX_HITS_PER_SEARCH } as const;
  const { hits, truncated } = await files.search(query);
  const places: SecretPlace[] = [];
  for (const [path, text] of await files.read(unique(hits.map((hit) => hit.path)))) {
    for (const value of values) {
      const start = text.indexOf(value);
      if (start === -1) continue;
      values.delete(value);
      places.push({ tree, path, start, end: start + value.length });
    }
  }
  const mayHaveMore = truncated && places.length > 0;
  return mayHaveMore ? [...places, ...(await takePlaces(run, tree, values))] : places;
}

function filesIn({ objects }: Run, tree: string): Tree {
  return openTrees(objects, { old: tree, new: tree }).new;
}
