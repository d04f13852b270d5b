import type { Change, Scope } from "../core/change.js";
import { describeFiles } from "./diff.js";
import { type Difference, differences, namesOf } from "./differences.js";
import { listTree } from "./listing.js";
import type { Objects } from "./objects.js";
import { fetchMissing } from "./partial-clone.js";
import { keepPrivateCopies } from "./private-copies.js";
import { readHead } from "./revisions.js";
import { auditScope } from "./scopes/audit.js";
import { autoScope } from "./scopes/auto.js";
import { branchScope } from "./scopes/branch.js";
import { commitScope } from "./scopes/commits.js";
import type { Frozen, Start } from "./scopes/frozen.js";
import { patchScope } from "./scopes/patch.js";
import { rangeScope } from "./scopes/range.js";
import { sinceScope } from "./scopes/since.js";
import { stagedScope, uncommittedScope, unstagedScope } from "./scopes/uncommitted.js";
import { fromRoot, globFromRoot, selector } from "./selection.js";
import { readStatus } from "./status.js";

type LocalScope = Exclude<Scope, { kind: "pr" }>;

/** Turns a scope into two trees and the files in which they differ. `paths` narrows the files. */
export async function freezeScope(
  objects: Objects,
  scope: LocalScope,
  paths: string[],
): Promise<Change> {
  const { repository } = objects;
  const globs = paths.map((glob) => globFromRoot(repository, glob));
  const frozen = await freeze({ objects, head: await readHead(objects), paths: globs }, scope);
  const fetched = await fetchMissing(objects, frozen.trees);

  const audited = scope.kind === "tree" ? (scope.paths ?? []) : [];
  const inScope = select(
    await differences(objects, frozen.trees, { renames: true }),
    audited.map((name) => fromRoot(repository, name)),
  );
  const existing = globs.length > 0 ? [...(await listTree(objects, frozen.trees.new)).keys()] : [];
  const kept = new Set(select(inScope, globs, existing));
  const change: Change = {
    ...frozen,
    notes: [...frozen.notes, ...fetched],
    files: await describeFiles(objects, [...kept]),
    leftOut: inScope.filter((file) => !kept.has(file)).map(({ path }) => path),
  };
  if (change.uncommitted && kept.size > 0) await keepPrivateCopies(objects, change);
  return change;
}

async function freeze(start: Start, scope: LocalScope): Promise<Frozen> {
  switch (scope.kind) {
    case "auto":
      return autoScope(start);
    case "uncommitted":
      return uncommittedScope(start, await readStatus(start.objects.repository));
    case "staged":
      return stagedScope(start);
    case "unstaged":
      return unstagedScope(start);
    case "commit":
      return commitScope(start, scope.revisions);
    case "range":
      return rangeScope(start, scope.range);
    case "branch":
      return branchScope(start, scope);
    case "since":
      return sinceScope(start, scope.ref);
    case "tree":
      return auditScope(start, scope.paths ?? []);
    case "patch":
      return patchScope(start, scope.patch);
  }
}

/** A rename is selected by either of its names. */
function select(found: Difference[], names: string[], existing: string[] = []): Difference[] {
  const isSelected = selector(names, [...existing, ...found.flatMap(namesOf)]);
  return found.filter((file) => namesOf(file).some(isSelected));
}
