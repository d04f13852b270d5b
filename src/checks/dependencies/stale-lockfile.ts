// DEP-01: compares each changed manifest or lockfile with its counterpart.
import { posix } from "node:path";
import type { ChangedSource, Side } from "../../core/change.js";
import type { Hit, Position } from "../../core/check.js";
import { LIMITS, megabytes } from "../../core/limits.js";
import { isTestPath } from "../../core/path-kinds.js";
import { ownManifests } from "../../dependencies/lockstep.js";
import { FOREIGN_FOLDER, lockKind, manifestKind } from "../../dependencies/reader.js";
import {
  hasLockfileName,
  unsupportedLockfilesFor,
} from "../../dependencies/unsupported-lockfiles.js";
import { groupBy, unique } from "../../support/lists.js";
import { foldersAbove, listSome } from "../../support/text.js";
import type { Check, CheckContext } from "../check.js";
import { locateDependency } from "./locate.js";
import { comparisonWith, type Disagreement, type Lock } from "./lockfile-comparison.js";

const MAX_PROBLEMS = 10;

export const staleLockfile: Check = {
  id: "DEP-01",
  title: "Manifest and lockfile disagree",
  owner: "dependencies",
  category: "dependency",
  async run(context) {
    const pairs = await pairsToCompare(context);
    const hits: Hit[] = [];
    const unread: string[] = [];
    for (const [lockPath, manifests] of pairs) {
      const compared = await compare(context, lockPath, manifests);
      hits.push(...compared.hits);
      unread.push(...compared.unread);
    }
    const reasons = [...(await unsupportedLockfiles(context, pairs)), ...unread];
    if (reasons.length === 0) return hits;
    const detail = listSome(unique(reasons));
    // An unsupported lockfile never has a finding, so it casts no doubt on the pairs' result.
    const hasResult =
      (pairs.size > 0 && unread.length === 0) || hits.some(({ kind }) => kind === "finding");
    return hasResult ? { hits, detail } : { hits, detail, status: "not-run" };
  },
};

interface Compared {
  hits: Hit[];
  /** One message for each file that could not be read, and so could not be compared. */
  unread: string[];
}

/** Returns a message for each unsupported lockfile that changed, or whose manifest changed. */
async function unsupportedLockfiles(
  { sources, trees }: CheckContext,
  pairs: Map<string, string[]>,
): Promise<string[]> {
  const changed = sources
    .map(({ path }) => path)
    .filter((path) => !isTestPath(path) && !FOREIGN_FOLDER.test(path));
  const locks = changed.filter((path) => hasLockfileName(path) && !lockKind(path));
  const manifests = changed.filter((path) => unsupportedLockfilesFor(path).length > 0);
  if (locks.length === 0 && manifests.length === 0) return [];

  const present = new Set(await trees.new.list());
  const nearestTo = (manifest: string): string[] => {
    const names = unsupportedLockfilesFor(manifest);
    const supported = [...pairs].filter(([, paths]) => paths.includes(manifest));
    for (const folder of foldersAbove(manifest)) {
      const found = names.map((name) => posix.join(folder, name)).filter((at) => present.has(at));
      if (found.length > 0 || supported.some(([lock]) => posix.dirname(lock) === folder)) {
        return found;
      }
    }
    return [];
  };
  return [...locks.filter((path) => present.has(path)), ...manifests.flatMap(nearestTo)].map(
    (path) => `${path} is a kind of lockfile that is not read`,
  );
}

/**
 * Maps each lockfile to the manifests that it is nearest to, where either of them changed, or the
 * workspace that joins them did.
 */
async function pairsToCompare(context: CheckContext): Promise<Map<string, string[]>> {
  const paths = context.sources.map(({ path }) => path);
  const changed = new Set(paths.filter((path) => manifestKind(path) ?? lockKind(path)));
  if (changed.size === 0) return new Map();

  const tree = await context.trees.new.list();
  const present = new Set(tree);
  const isShared = (lock: string): boolean => {
    const marker = lockKind(lock)?.format.sharedThrough;
    return !!marker && foldersAbove(lock).some((each) => present.has(posix.join(each, marker)));
  };
  const locks = tree.filter((path) => lockKind(path) && !isTestPath(path));
  const byManifest = groupBy(locks, manifestBeside);
  const names = new Set([...byManifest.keys()].map((path) => posix.basename(path)));
  const affected = new Set(
    locks.filter((lock) => changed.has(lock) || workspaceEdit(context, lock)),
  );
  const pairs = tree
    .filter((path) => names.has(posix.basename(path)) && manifestKind(path) && !isTestPath(path))
    .flatMap((manifest) => {
      const roots = foldersAbove(manifest).map((each) =>
        posix.join(each, posix.basename(manifest)),
      );
      const nearest = roots.map((root) => byManifest.get(root)).find(Boolean) ?? [];
      return nearest.map((lock) => ({ lock, manifest }));
    })
    .filter(
      ({ lock, manifest }) => (affected.has(lock) || changed.has(manifest)) && !isShared(lock),
    );
  const groups = [...groupBy(pairs, ({ lock }) => lock)];
  return new Map(groups.map(([lock, group]) => [lock, group.map(({ manifest }) => manifest)]));
}

function manifestBeside(lockPath: string): string {
  return posix.join(posix.dirname(lockPath), lockKind(lockPath)?.format.manifest ?? "");
}

/** A workspace glob that the change adds to or removes from the manifest beside a lockfile. */
function workspaceEdit(
  { dependencies }: CheckContext,
  lockPath: string,
): { source: ChangedSource; glob: string } | undefined {
  const root = dependencies.manifests.find(
    ({ source }) => source.path === manifestBeside(lockPath),
  );
  const before = root?.before?.workspace ?? [];
  const after = root?.after.workspace ?? [];
  const glob = [...after, ...before].find((each) => before.includes(each) !== after.includes(each));
  return root && glob ? { source: root.source, glob } : undefined;
}

/** Reports what disagrees at the head and did not at the base. */
async function compare(
  context: CheckContext,
  lockPath: string,
  paths: string[],
): Promise<Compared> {
  const { lockfiles, manifests } = context.dependencies.readers;
  const [oldLock, lock, before, after] = await Promise.all([
    readLock(context, "old", lockPath),
    readLock(context, "new", lockPath),
    manifests.read("old", paths),
    manifests.read("new", paths),
  ]);
  if (!lock) {
    const parsed = (await lockfiles.read("new", [lockPath])).get(lockPath);
    return { hits: uncompared(context, lockPath, paths), unread: [whyUnread(lockPath, parsed)] };
  }

  const atBase = oldLock && comparisonWith(oldLock);
  const atHead = comparisonWith(lock);
  const sources = new Map(context.sources.map((source) => [source.path, source]));
  const compared = [...after].map(([path, { value: manifest }]) => {
    const earlier = before.get(path)?.value;
    const known = new Set(earlier && atBase?.(path, earlier).map(({ name }) => name));
    const found = manifest ? atHead(path, manifest, earlier) : [];
    const fresh = found.filter(({ name }) => !known.has(name));
    return { path, fresh, source: sources.get(path) ?? sources.get(lockPath) };
  });
  const hits = [
    ...compared.flatMap(({ path, fresh, source }) =>
      source ? finding(path, lock, source, fresh) : [],
    ),
    ...workspaceFinding(
      context,
      lock,
      compared.flatMap(({ fresh, source }) => (source ? [] : fresh)),
    ),
  ];
  const broken = paths.filter((path) => sources.has(path) && !after.get(path)?.value);
  return { hits, unread: broken.map((path) => whyUnread(path, after.get(path))) };
}

/** Reports unchanged packages that join a workspace together, at the glob that brings them in. */
function workspaceFinding(context: CheckContext, lock: Lock, found: Disagreement[]): Hit[] {
  const edit = workspaceEdit(context, lock.path);
  if (!edit || found.length === 0) return [];
  const problem = listSome(unique(found.map((each) => each.problem)));
  return finding(edit.source.path, lock, edit.source, [{ name: edit.glob, range: "", problem }]);
}

function whyUnread(path: string, parsed?: { error?: string }): string {
  if (parsed?.error) return `${path} could not be parsed: ${parsed.error}`;
  return `${path} is binary or over ${megabytes(LIMITS.fileBytes)}`;
}

async function readLock(
  context: CheckContext,
  side: Side,
  path: string,
): Promise<Lock | undefined> {
  const { lockfiles, manifests } = context.dependencies.readers;
  const kind = lockKind(path);
  const content = (await lockfiles.read(side, [path])).get(path)?.value;
  if (!kind || !content) return undefined;
  const rootPath = manifestBeside(path);
  const others = content.requests ? await ownManifests(kind.format.manifest, context) : [];
  const read = await manifests.read(side, unique([rootPath, ...others]));
  const siblings = new Set(others.flatMap((other) => read.get(other)?.value?.name ?? []));
  return { ...kind, path, content, root: read.get(rootPath)?.value, siblings };
}

function finding(path: string, lock: Lock, source: ChangedSource, found: Disagreement[]): Hit[] {
  const [first, ...also] = found.slice(0, MAX_PROBLEMS).map((each) => placeOf(each, source));
  if (!first) return [];
  const problems = found.map(({ problem }) => problem);
  return [
    {
      kind: "finding",
      severity: "medium",
      ...first,
      also,
      summary: `${posix.basename(lock.path)} is out of date: ${listSome(problems, 1)}`,
      why: `${path} and ${lock.path} disagree: ${listSome(problems, MAX_PROBLEMS)}.`,
      impact: "An install that holds to the lockfile fails, or gives other packages than declared.",
      fix: `Run \`${lock.format.refresh}\` and commit ${lock.path}.`,
    },
  ];
}

/** Locates the entry in the changed file: in the head, or in the base if it was removed. */
function placeOf({ name, range }: Disagreement, source: ChangedSource): Position {
  const { path, before = "", after = "" } = source;
  const isGone = before.includes(name) && !after.includes(name);
  return isGone
    ? { ...locateDependency(path, before, name), side: "old" }
    : locateDependency(path, after, name, range);
}

/** Returns a lead for each changed manifest whose lockfile could not be read. */
function uncompared(context: CheckContext, lockPath: string, paths: string[]): Hit[] {
  const { changes, manifests } = context.dependencies;
  return manifests.flatMap(({ source: { path, after } }): Hit[] => {
    const change = paths.includes(path) && changes.find(({ file }) => file === path);
    if (!change || after === undefined) return [];
    const summary = `Dependencies changed, and ${lockPath} could not be read to compare them`;
    return [{ kind: "lead", ...locateDependency(path, after, change.name), summary }];
  });
}
