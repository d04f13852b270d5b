// The entry point for scopes: turns any local scope into a `Change`.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Change, Scope, TreeIds } from "../../core/change.js";
import { isSecretFile } from "../../secrets/secret-files.js";
import { UsageError } from "../../support/errors.js";
import { LIMITS, maxBytesOf } from "../../core/limits.js";
import { count, splitLines } from "../../support/text.js";
import { describeFiles } from "../diff.js";
import { type Difference, differences, namesOf } from "../differences.js";
import { listTree } from "../listing.js";
import { git, gitLine, loosePath, type Objects, tryGit } from "../objects.js";
import { asLines } from "../parse.js";
import { readHead } from "../revisions.js";
import { fromRoot, globFromRoot, selector } from "../selection.js";
import { gitErrorText } from "../spawn.js";
import { readStatus } from "../status.js";
import { auditScope } from "./audit.js";
import { branchScope } from "./branch.js";
import { commitScope } from "./commits.js";
import { autoScope } from "./default.js";
import type { FrozenScope, ScopeContext } from "./frozen.js";
import { patchScope } from "./patch.js";
import { rangeScope } from "./range.js";
import { sinceScope } from "./since.js";
import { stagedScope, uncommittedScope, unstagedScope } from "./uncommitted.js";

type LocalScope = Exclude<Scope, { kind: "pr" }>;

/** What the caller has read already, or alone can look up. */
export type KnownState = Partial<Pick<ScopeContext, "head" | "status" | "blockedBase">>;

const FETCH_BY_ID = [
  "--no-tags",
  "--no-write-fetch-head",
  "--recurse-submodules=no",
  "--filter=blob:none",
  "--stdin",
];

/** Turns a scope into two trees and the files in which they differ. `paths` narrows the files. */
export async function freezeScope(
  objects: Objects,
  scope: LocalScope,
  paths: string[],
  known: KnownState = {},
): Promise<Change> {
  const { repository } = objects;
  const globs = paths.map((glob) => globFromRoot(repository, glob));
  const { head = await readHead(objects), status = () => readStatus(repository) } = known;
  const frozen = await freeze({ ...known, objects, head, status, paths: globs }, scope);
  const fetched = await fetchMissing(objects, frozen.trees);

  const audited = scope.kind === "tree" ? (scope.paths ?? []) : [];
  const [found, listing] = await Promise.all([
    differences(objects, frozen.trees, { renames: true }),
    listTree(objects, frozen.trees.new),
    // Every review goes on to use both listings, which are cached.
    listTree(objects, frozen.trees.old),
  ]);
  const inScope = select(
    found,
    audited.map((name) => fromRoot(repository, name)),
  );
  const existing = globs.length > 0 ? [...listing.keys()] : [];
  const kept = new Set(select(inScope, globs, existing));
  const change: Change = {
    ...frozen,
    notes: [...frozen.notes, ...fetched],
    files: await describeFiles(objects, [...kept]),
    leftOut: inScope.filter((file) => !kept.has(file)).flatMap(namesOf),
  };
  if (change.uncommitted && kept.size > 0) await keepPrivateCopies(objects, change);
  return change;
}

async function freeze(context: ScopeContext, scope: LocalScope): Promise<FrozenScope> {
  switch (scope.kind) {
    case "auto":
      return autoScope(context);
    case "uncommitted":
      return uncommittedScope(context, await context.status());
    case "staged":
      return stagedScope(context);
    case "unstaged":
      return unstagedScope(context);
    case "commit":
      return commitScope(context, scope.revisions);
    case "range":
      return rangeScope(context, scope.range);
    case "branch":
      return branchScope(context, scope);
    case "since":
      return sinceScope(context, scope.ref);
    case "tree":
      return auditScope(context, scope.paths ?? []);
    case "patch":
      return patchScope(context, scope.patch);
  }
}

/** A rename is selected by either of its names. */
function select(found: Difference[], names: string[], existing: string[] = []): Difference[] {
  const isSelected = selector(names, [...existing, ...found.flatMap(namesOf)]);
  return found.filter((file) => namesOf(file).some(isSelected));
}

/**
 * Fetches the objects of both trees that a partial clone lacks, in one request, into the private
 * directory. Otherwise git would make a request for each file it searches. Returns notes for the
 * report.
 */
async function fetchMissing(objects: Objects, trees: TreeIds): Promise<string[]> {
  const remote = objects.repository.promisor;
  if (remote === undefined) return [];
  const list = ["rev-list", "--objects", "--quiet", "--missing=print", trees.old, trees.new];
  const rows = splitLines(await gitLine(objects, list));
  const missing = rows.filter((row) => row.startsWith("?")).map((row) => row.slice(1));
  if (missing.length === 0) return [];
  const result = await tryGit(objects, ["fetch", ...FETCH_BY_ID, "--", remote], {
    input: asLines(missing),
    settings: ["fetch.negotiationAlgorithm=noop"],
  });
  const files = count(missing.length, "file");
  if (result.code === 0) return [`Fetched ${files} that this partial clone lacks from ${remote}.`];
  throw new UsageError(
    `This partial clone lacks ${files}, and ${remote} did not send them: ${gitErrorText(result)}`,
    `Try again when \`git fetch ${remote}\` works, or review in a full clone.`,
  );
}

/**
 * Copies the change's uncommitted objects into the private directory. Staged content is stored in
 * the user's repository, where `git gc` could prune it while the run still needs it.
 */
async function keepPrivateCopies(objects: Objects, change: Change): Promise<void> {
  const committed = [change.headCommit, change.baseCommit].flatMap((id) =>
    id === undefined ? [] : [`^${id}^{tree}`],
  );
  const maxBytes = Math.max(LIMITS.fileBytes, ...change.files.map(({ path }) => maxBytesOf(path)));
  const flags = ["--objects", "--missing=allow-any", `--filter=blob:limit=${maxBytes + 1}`];
  const args = ["rev-list", ...flags, change.trees.old, change.trees.new, ...committed];
  const secrets = new Set(
    change.files.filter(({ kind }) => kind === "secret").map(({ path }) => path),
  );
  const toCopy = splitLines(await gitLine(objects, args)).flatMap((row) => {
    const [id = "", ...words] = row.split(" ");
    const path = words.join(" ");
    const isSecret = isSecretFile(path) || secrets.has(path);
    return isSecret || existsSync(loosePath(objects, id)) ? [] : [id];
  });
  if (toCopy.length === 0) return;
  const pack = ["pack-objects", "--quiet", "--window=0", join(objects.directory, "pack", "pack")];
  await git(objects, pack, { input: asLines(toCopy) });
}
