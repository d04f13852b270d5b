import { posix } from "node:path";
import type { ChangedSource, Side } from "../../../core/change.js";
import type { Hit, Position } from "../../../core/check.js";
import { groupBy, unique } from "../../../core/lists.js";
import { isTestPath } from "../../../core/path-kinds.js";
import { listSome } from "../../../core/text.js";
import { ownManifests } from "../../facts/dependencies/lockstep.js";
import { lockKind, manifestKind } from "../../facts/dependencies/reader.js";
import { foldersAbove } from "../../paths.js";
import type { Check, CheckContext } from "../check.js";
import { comparisonWith, type Disagreement, type Lock } from "./disagreements.js";
import { locate } from "./locate.js";

const MOST_PROBLEMS = 10;

export const staleLockfile: Check = {
  id: "DEP-01",
  title: "Manifest and lockfile disagree",
  owner: "dependencies",
  category: "dependency",
  async run(context) {
    const hits: Hit[] = [];
    for (const [lockPath, manifests] of await pairsToCompare(context)) {
      hits.push(...(await compare(context, lockPath, manifests)));
    }
    return hits;
  },
};

/** Each lockfile with its nearest manifests, where one or the other has changed. */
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
  const byManifest = groupBy(locks, (path) =>
    posix.join(posix.dirname(path), lockKind(path)?.format.manifest ?? ""),
  );
  const names = new Set([...byManifest.keys()].map((path) => posix.basename(path)));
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
      ({ lock, manifest }) => (changed.has(lock) || changed.has(manifest)) && !isShared(lock),
    );
  const groups = [...groupBy(pairs, ({ lock }) => lock)];
  return new Map(groups.map(([lock, group]) => [lock, group.map(({ manifest }) => manifest)]));
}

/** Reports what disagrees at the head and did not at the base. */
async function compare(context: CheckContext, lockPath: string, paths: string[]): Promise<Hit[]> {
  const { manifests } = context.dependencies.readers;
  const [oldLock, lock, before, after] = await Promise.all([
    readLock(context, "old", lockPath),
    readLock(context, "new", lockPath),
    manifests.read("old", paths),
    manifests.read("new", paths),
  ]);
  if (!lock) return uncompared(context, lockPath, paths);

  const atBase = oldLock && comparisonWith(oldLock);
  const atHead = comparisonWith(lock);
  const sources = new Map(context.sources.map((source) => [source.path, source]));
  return [...after].flatMap(([path, { value: manifest }]) => {
    const earlier = before.get(path)?.value;
    const known = new Set(earlier && atBase?.(path, earlier).map(({ name }) => name));
    const found = manifest ? atHead(path, manifest, earlier) : [];
    const fresh = found.filter(({ name }) => !known.has(name));
    const source = sources.get(path) ?? sources.get(lockPath);
    return source ? finding(path, lock, source, fresh) : [];
  });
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
  const rootPath = posix.join(posix.dirname(path), kind.format.manifest);
  const others = content.requests ? await ownManifests(kind.format.manifest, context) : [];
  const read = await manifests.read(side, unique([rootPath, ...others]));
  const siblings = new Set(others.flatMap((other) => read.get(other)?.value?.name ?? []));
  return { ...kind, path, content, root: read.get(rootPath)?.value, siblings };
}

function finding(path: string, lock: Lock, source: ChangedSource, found: Disagreement[]): Hit[] {
  const [first, ...also] = found.slice(0, MOST_PROBLEMS).map((each) => placeOf(each, source));
  if (!first) return [];
  const problems = found.map(({ problem }) => problem);
  return [
    {
      kind: "finding",
      severity: "medium",
      ...first,
      also,
      summary: `${posix.basename(lock.path)} is out of date: ${listSome(problems, 1)}`,
      why: `${path} and ${lock.path} disagree: ${listSome(problems, MOST_PROBLEMS)}.`,
      impact: "An install that holds to the lockfile fails, or gives other packages than declared.",
      fix: `Run \`${lock.format.refresh}\` and commit ${lock.path}.`,
    },
  ];
}

/** A line of whichever file changed: at the head if it has the name, and otherwise at the base. */
function placeOf({ name, range }: Disagreement, source: ChangedSource): Position {
  const { path, before = "", after = "" } = source;
  const isGone = before.includes(name) && !after.includes(name);
  return isGone ? { ...locate(path, before, name), side: "old" } : locate(path, after, name, range);
}

/** A lockfile that cannot be read is not known to agree. */
function uncompared(context: CheckContext, lockPath: string, paths: string[]): Hit[] {
  const { changes, manifests } = context.dependencies;
  return manifests.flatMap(({ source: { path, after } }): Hit[] => {
    const change = paths.includes(path) && changes.find(({ file }) => file === path);
    if (!change || after === undefined) return [];
    const summary = `Dependencies changed, and ${lockPath} is too large or malformed to compare`;
    return [{ kind: "lead", ...locate(path, after, change.name), summary }];
  });
}
