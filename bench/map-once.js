// Builds the map and runs the checks once, and prints what that cost as JSON. A process of its own
// makes the peak memory the analysis's, and counts the loading of the grammars as a review does.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { analyse } from "../dist/checks/run.js";
import { readHistory } from "../dist/git/history.js";
import { readInterimFiles } from "../dist/git/interim-files.js";
import { openObjects } from "../dist/git/objects.js";
import { openRepository } from "../dist/git/repository.js";
import { freezeScope } from "../dist/git/scopes/scope.js";
import { readSecretFiles } from "../dist/git/secret-contents.js";
import { openTrees } from "../dist/git/trees.js";
import { decideFileSet } from "../dist/run/snapshot/file-set.js";
import { readChanged } from "../dist/run/trees/sources.js";
import { timed } from "./map-timing.js";

async function measure(cwd, range, directory) {
  const { env } = process;
  const objects = await openObjects(await openRepository({ cwd, env }), directory);
  const change = await freezeScope(objects, { kind: "range", range }, []);
  const trees = openTrees(objects, change.trees, change.baseCommit);
  const sources = await readChanged(trees, change.files);
  const fileSet = await decideFileSet(objects, change, sources, trees.old);
  const reviewed = sources.filter(({ path }) => fileSet.reviewed.includes(path));

  const input = {
    change,
    sources,
    reviewed,
    trees,
    texts: [],
    advisories: false,
    env,
    readSecretFiles: () => readSecretFiles(objects, change),
    readInterimFiles: () => readInterimFiles(objects, change),
  };
  const analysis = await timed(() =>
    analyse(input, readHistory(objects, change, fileSet.reviewed)),
  );

  const { map, checks } = analysis.result;
  const failed = checks.find(({ status }) => status === "error");
  if (failed) throw new Error(`${failed.id} failed: ${failed.detail}`);
  return {
    analysis: analysis.cost,
    megabytes: process.resourceUsage().maxRSS / 1024,
    tree: change.trees.new,
    files: (await trees.new.list()).length,
    changedFiles: change.files.length,
    hits: checks.flatMap(({ hits }) => hits).length,
    symbols: map.symbols.items.map(({ name }) => name),
  };
}

const [cwd, range] = process.argv.slice(2);
const directory = mkdtempSync(join(tmpdir(), "inquest-bench-objects-"));
try {
  console.log(JSON.stringify(await measure(cwd, range, directory)));
} finally {
  rmSync(directory, { recursive: true, force: true });
}
