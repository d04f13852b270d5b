// Finds a run's secret values, so that every repeat of them is masked. The values are never stored.
import type { Change, Tree } from "../../core/change.js";
import { isBinaryAsset } from "../../core/path-kinds.js";
import { createMemo, type Objects } from "../../git/objects.js";
import { readSecretFiles } from "../../git/secret-contents.js";
import { openTrees } from "../../git/trees.js";
import { secretValues } from "../../secrets/mask.js";
import { type RepeatFinder, repeatFinder } from "../../secrets/repeats.js";
import { generatedValues } from "../../secrets/values.js";
import type { Run } from "../../store/runs.js";
import { unique } from "../../support/lists.js";
import { readChanged } from "./sources.js";
import { snapshotFile } from "../../store/run-files.js";

/** A larger tree is too slow to scan whole, so it is only searched for the change's values. */
const MAX_SCANNED_FILES = 500;
const MAX_SEARCHED_VALUES = 100;
const MAX_SEARCH_HITS = 1000;

const remembered = createMemo<Promise<RepeatFinder>>();

/** `change` is needed only while the run has no snapshot yet. */
export function knownSecrets(run: Run, change?: Change): Promise<RepeatFinder> {
  return remembered(run.objects, run.id, async () => {
    const reviewed = change ?? (await snapshotFile.read(run))?.change;
    return repeatFinder(reviewed ? await secretsAround(run.objects, reviewed) : []);
  });
}

async function secretsAround(objects: Objects, change: Change): Promise<string[]> {
  const trees = openTrees(objects, change.trees);
  const [sources, secretFiles, paths] = await Promise.all([
    readChanged(trees, change.files),
    readSecretFiles(objects, change),
    trees.new.list(),
  ]);
  const written = sources.map(({ after = "" }) => after);
  const others =
    paths.length <= MAX_SCANNED_FILES
      ? paths.filter((path) => !isBinaryAsset(path))
      : await sharingValues(trees.new, written);
  const texts = [
    ...[...sources, ...secretFiles].flatMap(({ before = "", after = "" }) => [before, after]),
    ...(await trees.new.read(others)).values(),
  ];
  const values: string[][] = [];
  for (const text of unique(texts.map(String))) values.push(await secretValues(text));
  return withoutPaths(values.flat(), paths);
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
