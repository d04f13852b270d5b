// Lists the ways in which a manifest disagrees with its lockfile.
import { posix } from "node:path";
import type {
  DeclaredDependency,
  Ecosystem,
  Lockfile,
  LockFormat,
  Manifest,
  Requests,
} from "../../dependencies/model.js";
import { LOCAL } from "../../dependencies/parse.js";
import { globMatcher } from "../../support/glob.js";
import { groupBy, unique } from "../../support/lists.js";
import { listSome } from "../../support/text.js";

/** A parsed lockfile from one tree, with what is needed to compare manifests with it. */
export interface Lock {
  path: string;
  ecosystem: Ecosystem;
  format: LockFormat;
  content: Lockfile;
  /** The manifest beside it. */
  root?: Manifest;
  /** The names of the project's own packages, for a lockfile that does not list them. */
  siblings: Set<string>;
}

export interface Disagreement {
  name: string;
  /** Used with the name to find the entry's line in the manifest. */
  range: string;
  /** A phrase for the finding, such as "left-pad ^1.3.0 is not locked". */
  problem: string;
}

type Comparison = (path: string, manifest: Manifest, earlier?: Manifest) => Disagreement[];

/**
 * Returns a function that compares a manifest with this lockfile. A manifest that the lockfile does
 * not cover has no disagreements.
 */
export function comparisonWith(lock: Lock): Comparison {
  const { content, format, root } = lock;
  const members = content.members ?? [];
  const redirected = new Set([...(content.redirected ?? []), ...(root?.redirected ?? [])]);
  const isInWorkspace = workspaceMatcher(root?.workspace ?? []);
  const problemOf = dependencyTestFor(lock);

  return (path, manifest, earlier) => {
    const folder = posix.relative(`/${posix.dirname(lock.path)}`, `/${posix.dirname(path)}`) || ".";
    const member = members.find((each) =>
      each.folder === undefined ? each.name === manifest.name : each.folder === folder,
    );
    const isUnlisted = !member && content.members && format.listsWorkspace && isInWorkspace(folder);
    const isCovered = member || folder === "." || (content.requests && isInWorkspace(folder));
    if (!isCovered && !isUnlisted) return [];

    const isLocked = ({ name, scope, provided }: DeclaredDependency): boolean =>
      !provided &&
      !redirected.has(name) &&
      !lock.siblings.has(name) &&
      name !== manifest.name &&
      (format.scopes?.includes(scope) ?? true);
    const declared = groupBy(manifest.declarations.filter(isLocked), ({ name }) => name);
    const requests = member?.requests ?? content.requests;
    const stale = [...declared.values()].flatMap((same) => {
      const found = same.flatMap((each) => {
        const problem = problemOf(each, requests);
        return problem === undefined ? [] : [{ name: each.name, range: each.range, problem }];
      });
      // A name that is declared twice, as for two platforms, need only be locked for one.
      return found.length === same.length ? found.slice(0, 1) : [];
    });
    return [
      ...stale,
      ...(isUnlisted ? [{ name: "name", range: "", problem: `${folder} is not locked` }] : []),
      ...(member ? removedButLocked(manifest, earlier, member.requests) : []),
      ...(member?.name === undefined ? [] : staleOwnVersion(manifest, lock)),
    ];
  };
}

function workspaceMatcher(globs: string[]): (folder: string) => boolean {
  const matcherOf = (some: string[]): ((folder: string) => boolean) =>
    globMatcher(some.map((glob) => posix.join(glob.replace(/^!/, ""), ".")));
  const isIncluded = matcherOf(globs.filter((glob) => !glob.startsWith("!")));
  const isExcluded = matcherOf(globs.filter((glob) => glob.startsWith("!")));
  return (folder) => folder !== "." && isIncluded(folder) && !isExcluded(folder);
}

function dependencyTestFor(
  lock: Lock,
): (wanted: DeclaredDependency, requests?: Requests) => string | undefined {
  const { content, format, ecosystem } = lock;
  const packages = groupBy(content.packages, ({ name }) => name);
  const requested = new Set(content.members?.flatMap(({ requests }) => [...requests.keys()]));

  return ({ name, range, source, mayBeUnlocked }, requests) => {
    const wanted = `${name} ${range}`.trim();
    const versions = unique(packages.get(name)?.map(({ version }) => version) ?? []);
    if (source === LOCAL && !content.members) return undefined;
    if (mayBeUnlocked && !requested.has(name)) return undefined;
    const isListed = requests && !format.hoists ? requests.has(name) : versions.length > 0;
    if (!isListed && !requests?.has(name)) {
      return mayBeUnlocked ? undefined : `${wanted} is not locked`;
    }
    const ranges = requests?.get(name);
    if (format.repeatsRanges && ranges) {
      if (ranges.includes(range)) return undefined;
      return `${wanted} is locked as ${listSome(unique(ranges))}`;
    }
    const fits = versions.some((version) => !ecosystem.excludes?.(range, version));
    return fits || !isListed ? undefined : `${wanted} is locked at ${listSome(versions)}`;
  };
}

function removedButLocked(
  manifest: Manifest,
  earlier: Manifest | undefined,
  requests: Requests,
): Disagreement[] {
  const kept = new Set(manifest.declarations.map(({ name }) => name));
  return unique(earlier?.declarations.map(({ name }) => name) ?? [])
    .filter((name) => !kept.has(name) && requests.has(name))
    .map((name) => ({ name, range: "", problem: `${name} was removed but is still locked` }));
}

/** A lockfile that lists the project's own packages by name holds their versions too. */
function staleOwnVersion(
  { name, version }: Manifest,
  { content, ecosystem }: Lock,
): Disagreement[] {
  const locked = content.packages.find((each) => each.name === name && each.source === LOCAL);
  if (!locked || !version || !ecosystem.excludes?.(`=${version}`, locked.version)) return [];
  const problem = `its own version ${version} is locked at ${locked.version}`;
  return [{ name: "version", range: version, problem }];
}
