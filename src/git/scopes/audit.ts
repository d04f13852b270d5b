// The `--tree` scope: whole files, compared with an empty tree.
import { UsageError } from "../../support/errors.js";
import { listSome } from "../../support/text.js";
import { listTree } from "../listing.js";
import { emptyTree } from "../objects.js";
import { fromRoot, selector } from "../selection.js";
import { type FrozenScope, headTree, onHead, type ScopeContext } from "./frozen.js";
import { workingTree } from "./uncommitted.js";

/** The new tree has every file even if `typed` names only some, so their callers can be found. */
export async function auditScope(
  context: ScopeContext,
  typed: readonly string[],
): Promise<FrozenScope> {
  const { objects } = context;
  const names = typed.map((name) => fromRoot(objects.repository, name));
  const status = await context.status();
  const tree = await workingTree(names.length > 0 ? { ...context, paths: names } : context, status);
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
    ...onHead(context),
    kind: "tree",
    description: names.length > 0 ? `whole files in ${listSome(shown)}` : "every file, whole",
    notes: [],
    trees: { old: emptyTree(objects), new: tree },
    baseCommit: undefined,
    uncommitted: tree !== headTree(context),
  };
}
