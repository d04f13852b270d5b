// Finds a run's secret values, so that every repeat of them is masked. The values are never stored.
import type { Change, ChangedSource, SecretFile, Tree } from "../../core/change.js";
import { isBinaryAsset } from "../../core/path-kinds.js";
import { createMemo, type Objects } from "../../git/objects.js";
import { readSecretFiles } from "../../git/secret-contents.js";
import { openTrees, renamedSecrets } from "../../git/trees.js";
import { secretValues } from "../../secrets/mask.js";
import { type RepeatFinder, repeatFinder } from "../../secrets/repeats.js";
import { generatedValues } from "../../secrets/values.js";
import type { Run } from "../../store/runs.js";
import { unique } from "../../support/lists.js";
import { readChanged } from "./sources.js";
import { readSnapshots } from "../../store/run-files.js";
import { readPlacedValues, storePlaces } from "./secret-places.js";

/** A larger tree is too slow to scan whole, so it is only searched for the change's values. */
const MAX_SCANNED_FILES = 500;
const MAX_SEARCHED_VALUES = 100;
const MAX_SEARCH_HITS = 1000;

interface KnownSecrets {
  repeats: RepeatFinder;
  /** The paths of the files that were renamed from or to a secret name. */
  renamedFiles: string[];
}

const stateOf = createMemo<{ known?: Promise<KnownSecrets> }>();

/** The secrets of every change that the run has reviewed, which includes its fixes. */
export function knownSecrets(run: Run): Promise<KnownSecrets> {
  return (stateOf(run.objects, run.id, () => ({})).known ??= gather(run));
}

/** Adds the secrets of a change whose snapshot is not stored yet. */
export function learnSecrets(run: Run, change: Change): Promise<KnownSecrets> {
  return (stateOf(run.objects, run.id, () => ({})).known = gather(run, change));
}

async function gather(run: Run, added?: Change): Promise<KnownSecrets> {
  const { objects } = run;
  const [snapshots, placed] = await Promise.all([readSnapshots(run), readPlacedValues(run)]);
  const texts: string[][] = [];
  const paths: string[][] = [];
  const renamed: string[][] = [];
  for (const change of [...snapshots.map((each) => each.change), ...(added ? [added] : [])]) {
    const [around, secretFiles] = await Promise.all([
      textsAround(objects, change),
      readSecretFiles(objects, change),
    ]);
    // No tree holds these files. A patch's are gone with this process, and the user may edit the rest.
    if (change === added && change.uncommitted) {
      await storePlaces(run, change.trees, await valuesIn(textsOf(secretFiles)));
    }
    texts.push(textsOf(secretFiles), around.texts);
    paths.push(around.paths);
    renamed.push(await renamedSecrets(objects, change.trees));
  }
  const values = [...placed, ...(await valuesIn(texts.flat()))];
  return {
    repeats: repeatFinder(withoutPaths(values, paths.flat())),
    renamedFiles: renamed.flat(),
  };
}

/** The readable texts that may reveal the change's secrets, and all paths of its head. */
async function textsAround(
  objects: Objects,
  change: Change,
): Promise<{ texts: string[]; paths: string[] }> {
  const trees = openTrees(objects, change.trees);
  const [sources, paths] = await Promise.all([readChanged(trees, change.files), trees.new.list()]);
  const written = sources.map(({ after = "" }) => after);
  const others =
    paths.length <= MAX_SCANNED_FILES
      ? paths.filter((path) => !isBinaryAsset(path))
      : await sharingValues(trees.new, written);
  return { texts: [...textsOf(sources), ...(await trees.new.read(others)).values()], paths };
}

function textsOf(files: (ChangedSource | SecretFile)[]): string[] {
  return files.flatMap(({ before = "", after = "" }) => [String(before), String(after)]);
}

async function valuesIn(texts: string[]): Promise<string[]> {
  const values: string[][] = [];
  for (const text of unique(texts)) values.push(await secretValues(text));
  return values.flat();
}

/**
 * Finds the files that share a random-looking value with `texts`. One of them may assign it to a
 * name that shows it to be a secret.
 */
async function sharingValues(tree: Tree, texts: string[]): Promise<string[]> {
  // Files with few values go first, so that a lockfile's thousands do not use up the limit.
  const values = texts
    .map((text) => generatedValues(text).map(({ start, end }) => text.slice(start, end)))
    .sort((a, b) => a.length - b.length);
  const patterns = unique(values.flat()).slice(0, MAX_SEARCHED_VALUES);
  const { hits } = await tree.search({ patterns, match: "word", limit: MAX_SEARCH_HITS });
  return unique(hits.map(({ path }) => path));
}

/** Drops the values that occur in a path, because a masked path would no longer name its file. */
function withoutPaths(values: string[], paths: string[]): string[] {
  const listing = paths.join("\n");
  const repeats = repeatFinder(values)(listing);
  const inPaths = new Set(repeats.map(({ start, end }) => listing.slice(start, end)));
  return values.filter((value) => !inPaths.has(value));
}
