// Finds versions that all packages of a monorepo shared before the change and that it now alters.
import { posix } from "node:path";
import type { AnalysisInput } from "../core/analysis-input.js";
import { isSamplePath, isTestPath } from "../core/path-kinds.js";
import { groupBy, unique } from "../support/lists.js";
import type { Changed } from "./changed-files.js";
import type { Manifest } from "./model.js";
import { manifestKind, type Readers } from "./reader.js";

/** Two manifests can agree by coincidence, so a lockstep needs at least three. */
const MIN_LOCKSTEP_PACKAGES = 3;
const MAX_MANIFESTS = 2_000;

/** A value that all the manifests of a monorepo shared at the base, and that the change moves. */
export interface Lockstep {
  /** The dependency whose range they shared. Absent if they shared their own version. */
  dependency?: string;
  from: string;
  /** Each manifest's value at the head. */
  values: { path: string; value: string }[];
}

/** Maps each dependency to its range. The key `undefined` holds the package's own version. */
type Values = Map<string | undefined, string>;

interface Package {
  path: string;
  before: Values;
  after: Values;
}

export async function findLocksteps(
  input: AnalysisInput,
  changed: Changed<Manifest>[],
  readers: Readers,
): Promise<Lockstep[]> {
  const moving = changed.filter((file) => isOwn(file.source.path) && movedValues(file).length > 0);
  const locksteps: Lockstep[] = [];
  for (const [name, files] of groupBy(moving, ({ source }) => posix.basename(source.path))) {
    const packages = await packagesNamed(name, input, readers);
    const moved = unique(files.flatMap(movedValues));
    locksteps.push(...moved.flatMap((dependency) => lockstepOf(packages, dependency)));
  }
  return locksteps;
}

/** Lists the head's manifests with this file name, except those of tests and samples. */
export async function ownManifests(name: string, input: AnalysisInput): Promise<string[]> {
  const paths = await input.trees.new.list();
  return paths.filter((path) => posix.basename(path) === name && isOwn(path));
}

function isOwn(path: string): boolean {
  return manifestKind(path) !== undefined && !isTestPath(path) && !isSamplePath(path);
}

async function packagesNamed(
  name: string,
  input: AnalysisInput,
  readers: Readers,
): Promise<Package[]> {
  const paths = await ownManifests(name, input);
  if (paths.length < MIN_LOCKSTEP_PACKAGES || paths.length > MAX_MANIFESTS) return [];
  const [before, after] = await Promise.all([
    readers.manifests.read("old", paths),
    readers.manifests.read("new", paths),
  ]);
  return paths.map((path) => ({
    path,
    before: valuesOf(before.get(path)?.value),
    after: valuesOf(after.get(path)?.value),
  }));
}

function movedValues({ before, after }: Changed<Manifest>): (string | undefined)[] {
  const current = valuesOf(after);
  return [...valuesOf(before)]
    .filter(([key, from]) => (current.get(key) ?? from) !== from)
    .map(([key]) => key);
}

function valuesOf(manifest?: Manifest): Values {
  const stated = (manifest?.declarations ?? []).filter(
    ({ range, provided, indirect, inherited }) => range && !provided && !indirect && !inherited,
  );
  const values: Values = new Map(stated.map(({ name, range }) => [name, range]));
  if (manifest?.version && !manifest.unpublished) values.set(undefined, manifest.version);
  return values;
}

function lockstepOf(packages: Package[], dependency?: string): Lockstep[] {
  const sides = packages.flatMap(({ path, before, after }) => {
    const [from, value] = [before.get(dependency), after.get(dependency)];
    return from === undefined || value === undefined ? [] : [{ path, from, value }];
  });
  const [from, ...others] = unique(sides.map((each) => each.from));
  if (from === undefined || others.length > 0 || sides.length < MIN_LOCKSTEP_PACKAGES) return [];
  return [{ dependency, from, values: sides.map(({ path, value }) => ({ path, value })) }];
}
