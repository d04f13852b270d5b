import { posix } from "node:path";
import { groupBy, unique } from "../../../core/lists.js";
import { isSamplePath, isTestPath } from "../../../core/path-kinds.js";
import type { Subject } from "../../subject.js";
import type { Changed } from "./changed-files.js";
import type { Manifest } from "./model.js";
import { manifestKind, type Readers } from "./reader.js";

/** Two manifests that agree are a coincidence. */
const FEWEST_IN_STEP = 3;
const MOST_MANIFESTS = 2_000;

/** A value that all the manifests of a monorepo shared at the base, and that the change moves. */
export interface Lockstep {
  /** The dependency whose range they shared. Absent if they shared their own version. */
  dependency?: string;
  from: string;
  /** Each manifest's value at the head. */
  values: { path: string; value: string }[];
}

interface Package {
  path: string;
  before?: Manifest;
  after?: Manifest;
}

export async function findLocksteps(
  subject: Subject,
  changed: Changed<Manifest>[],
  readers: Readers,
): Promise<Lockstep[]> {
  const moving = changed.filter((file) => isOwn(file.source.path) && movedValues(file).length > 0);
  const locksteps: Lockstep[] = [];
  for (const [name, files] of groupBy(moving, ({ source }) => posix.basename(source.path))) {
    const packages = await packagesNamed(name, subject, readers);
    const moved = unique(files.flatMap(movedValues));
    locksteps.push(...moved.flatMap((dependency) => lockstepOf(packages, dependency)));
  }
  return locksteps;
}

/** The head's manifests of one file name, other than those of tests and samples. */
export async function ownManifests(name: string, subject: Subject): Promise<string[]> {
  const paths = await subject.trees.new.list();
  return paths.filter((path) => posix.basename(path) === name && isOwn(path));
}

function isOwn(path: string): boolean {
  return manifestKind(path) !== undefined && !isTestPath(path) && !isSamplePath(path);
}

async function packagesNamed(name: string, subject: Subject, readers: Readers): Promise<Package[]> {
  const paths = await ownManifests(name, subject);
  if (paths.length < FEWEST_IN_STEP || paths.length > MOST_MANIFESTS) return [];
  const [before, after] = await Promise.all([
    readers.manifests.read("old", paths),
    readers.manifests.read("new", paths),
  ]);
  return paths.map((path) => ({
    path,
    before: before.get(path)?.value,
    after: after.get(path)?.value,
  }));
}

/** The dependencies whose range a file changes, and `undefined` if it changes its own version. */
function movedValues({ before, after }: Changed<Manifest>): (string | undefined)[] {
  return [undefined, ...before.declarations.map(({ name }) => name)].filter((dependency) => {
    const [from, to] = [valueOf(before, dependency), valueOf(after, dependency)];
    return from !== undefined && to !== undefined && from !== to;
  });
}

function valueOf(manifest: Manifest | undefined, dependency?: string): string | undefined {
  if (dependency === undefined) return manifest?.unpublished ? undefined : manifest?.version;
  const declared = manifest?.declarations.find(
    ({ name, provided, indirect }) => name === dependency && !provided && !indirect,
  );
  return declared?.range && !declared.inherited ? declared.range : undefined;
}

function lockstepOf(packages: Package[], dependency?: string): Lockstep[] {
  const sides = packages.flatMap(({ path, before, after }) => {
    const [from, value] = [valueOf(before, dependency), valueOf(after, dependency)];
    return from === undefined || value === undefined ? [] : [{ path, from, value }];
  });
  const [from, ...others] = unique(sides.map((each) => each.from));
  if (from === undefined || others.length > 0 || sides.length < FEWEST_IN_STEP) return [];
  return [{ dependency, from, values: sides.map(({ path, value }) => ({ path, value })) }];
}
