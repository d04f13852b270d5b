import { UsageError } from "../../core/errors.js";
import { listSome } from "../../core/text.js";
import { listTree } from "../listing.js";
import { emptyTree } from "../objects.js";
import { fromRoot, selector } from "../selection.js";
import { readStatus } from "../status.js";
import { type Frozen, headTree, onHead, type Start } from "./frozen.js";
import { workingTree } from "./uncommitted.js";

/** The new tree is whole whatever `typed` names, so that callers elsewhere can be found. */
export async function auditScope(start: Start, typed: readonly string[]): Promise<Frozen> {
  const { objects } = start;
  const names = typed.map((name) => fromRoot(objects.repository, name));
  const status = await readStatus(objects.repository);
  const tree = await workingTree(names.length > 0 ? { ...start, paths: names } : start, status);
  const files = [...(await listTree(objects, tree)).keys()];
  const unmatched = names.find((name) => !files.some(selector([name], files)));
  if (unmatched !== undefined) {
    throw new UsageError(
      `No file of the repository matches "${unmatched}".`,
      "Give --tree files, folders or globs from the current folder. Ignored files are never read.",
    );
  }
  const shown = names.map((name) => name || ".");
  return {
    ...onHead(start),
    kind: "tree",
    description: names.length > 0 ? `whole files in ${listSome(shown)}` : "every file, whole",
    notes: [],
    trees: { old: emptyTree(objects), new: tree },
    baseCommit: undefined,
    uncommitted: tree !== headTree(start),
  };
}
