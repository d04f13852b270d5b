// Opens what the read-only tools of a task can see.
import { outlineOf } from "../../code/syntax/outline.js";
import type { BrowsableCode } from "../../core/browsable.js";
import type { TreeIds } from "../../core/change.js";
import { describeFiles } from "../../git/diff.js";
import { differences, namesOf } from "../../git/differences.js";
import { hunkText } from "../../review/briefs/text.js";
import { buildHunks } from "../../review/plan/hunks.js";
import { maskedTree } from "../../secrets/mask.js";
import type { ActiveRun } from "../../store/runs.js";
import { splitLines } from "../../support/text.js";
import { maskedView, maskForRun } from "./mask.js";
import { readChanged } from "./sources.js";

const PATCH_CONTEXT = { lines: 3 };

export function browsableCode(run: ActiveRun, ids: TreeIds): BrowsableCode {
  const trees = maskedView(run, ids, run.snapshot.change.baseCommit);
  return {
    ...trees,
    outline: outlineOf,
    async patch(path) {
      const all = await differences(run.objects, ids, { renames: true });
      const own = all.filter((difference) => namesOf(difference).includes(path));
      const [source] = await readChanged(trees, await describeFiles(run.objects, own));
      if (source?.before === undefined && source?.after === undefined) return [];
      return splitLines(buildHunks(source, PATCH_CONTEXT).map(hunkText).join("\n…\n"));
    },
    async installed(name) {
      const { openInstalled } = await import("./installed.js");
      const { change } = run.snapshot;
      const tree = await openInstalled(name, {
        root: run.repository.root,
        env: run.invocation.env,
        project: trees.new,
        // A fork could otherwise name a private module that another project left in the cache.
        versions: run.manifest.pullRequest?.fork ? maskedView(run, change.trees).old : trees.new,
        changed: change.files.map(({ path }) => path),
      });
      return tree && maskedTree(tree, (text) => maskForRun(text, run));
    },
  };
}
