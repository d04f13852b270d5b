// The secrets of a run, which are masked wherever they are repeated. No value is ever stored.
import { secretValues } from "../../analysis/secrets/mask.js";
import { type RepeatFinder, repeatFinder } from "../../analysis/secrets/repeats.js";
import { generatedValues } from "../../analysis/secrets/values.js";
import type { Change } from "../../core/change.js";
import { unique } from "../../core/lists.js";
import type { Tree } from "../../core/trees.js";
import { createMemo } from "../../git/memo.js";
import type { Objects } from "../../git/objects.js";
import { readSecretFiles } from "../../git/secret-contents.js";
import { openTrees } from "../../git/trees.js";
import { readRecord } from "../store/records.js";
import type { Run } from "../store/runs.js";
import { readChanged } from "./sources.js";

/** A tree with more files takes too long to scan, and is searched for the change's values. */
const MAX_SCANNED_FILES = 500;
const MAX_SEARCHED_VALUES = 100;
const MAX_SEARCH_HITS = 1000;

const remembered = createMemo<Promise<RepeatFinder>>();

/** `change` is needed only while the run has no snapshot yet. */
export function knownSecrets(run: Run, change?: Change): Promise<RepeatFinder> {
  return remembered(run.objects, run.id, async () => {
    const reviewed = change ?? (await readRecord(run, "snapshot"))?.change;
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
    paths.length <= MAX_SCANNED_FILES ? paths : await sharingValues(trees.new, written);
  const texts = [
    ...[...sources, ...secretFiles].flatMap(({ before = "", after = "" }) => [before, after]),
    ...(await trees.new.read(others)).values(),
  ];
  const values: string[][] = [];
  for (const text of unique(texts.map(String))) values.push(await secretValues(text));
  return withoutPaths(values.flat(), paths);
}

/** The files that hold a generated value of these texts, since one may give it a telling name. */
async function sharingValues(tree: Tree, texts: string[]): Promise<string[]> {
  // A lockfile holds thousands, and must not crowd out the one in a source file.
  const values = texts
    .map((text) => generatedValues(text).map(({ start, end }) => text.slice(start, end)))
    .sort((a, b) => a.length - b.length);
  const patterns = unique(values.flat()).slice(0, MAX_SEARCHED_VALUES);
  const { hits } = await tree.search({ patterns, match: "word", limit: MAX_SEARCH_HITS });
  return unique(hits.map(({ path }) => path));
}

/** Paths are shown as they are, and one with a mask in it would name no file. */
function withoutPaths(values: string[], paths: string[]): string[] {
  const listing = paths.join("\n");
  const repeats = repeatFinder(values)(listing);
  const inPaths = new Set(repeats.map(({ start, end }) => listing.slice(start, end)));
  return values.filter((value) => !inPaths.has(value));
}
