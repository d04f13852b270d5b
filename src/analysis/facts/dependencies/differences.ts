import { compareText, groupBy, unique } from "../../../core/lists.js";
import type { DependencyFact } from "../../../core/map.js";
import type { Changed } from "./changed-files.js";
import type { Declaration, LockedPackage, Lockfile, Manifest } from "./model.js";
import { LOCAL } from "./sources.js";

/** How a fact names the source of a package that names none. */
export const REGISTRY = "the registry";

type Difference = Pick<DependencyFact, "change" | "from" | "to">;

export function manifestChanges(file: Changed<Manifest>): DependencyFact[] {
  const { before, after, source } = file;
  const place = { ecosystem: file.ecosystem.name, file: source.path };
  const changes = byName(before.declarations, after.declarations).flatMap(({ name, was, is }) => {
    const direct = (is.length > 0 ? is : was).some(({ indirect }) => !indirect);
    return declarationDifferences(was, is).map((each) => ({ ...place, name, ...each, direct }));
  });
  const isStated = before.licence !== undefined && after.licence !== undefined;
  const ownLicence = isStated ? differ("licence", before.licence, after.licence) : [];
  const name = after.name ?? source.path;
  return [...changes, ...ownLicence.map((each) => ({ ...place, name, ...each, direct: true }))];
}

/** `direct` holds the names that the project's own manifests ask for. */
export function lockChanges(file: Changed<Lockfile>, direct: Set<string>): DependencyFact[] {
  const place = { ecosystem: file.ecosystem.name, file: file.source.path };
  return byName(file.before.packages, file.after.packages)
    .filter(({ was, is }) => [...was, ...is].some(({ source }) => source !== LOCAL))
    .flatMap(({ name, was, is }) =>
      packageDifferences(was, is).map((each) => ({
        ...place,
        name,
        ...each,
        direct: direct.has(name),
      })),
    );
}

function declarationDifferences(was: Declaration[], is: Declaration[]): Difference[] {
  const from = listed(was.map(({ range }) => range));
  const to = listed(is.map(({ range }) => range));
  if (was.length === 0) return [{ change: "added", to: to ?? is[0]?.source }];
  if (is.length === 0) return [{ change: "removed", from }];
  const scopes = (all: Declaration[]): string | undefined => listed(all.map(({ scope }) => scope));
  const isInherited = [...was, ...is].some(({ inherited }) => inherited);
  return [
    ...differ("bumped", from, to),
    ...differ("rescoped", scopes(was), scopes(is)),
    ...(isInherited ? [] : sourceDifference(was, is)),
  ];
}

function packageDifferences(was: LockedPackage[], is: LockedPackage[]): Difference[] {
  const from = listed(was.map(({ version }) => version));
  const to = listed(is.map(({ version }) => version));
  if (was.length === 0) return [{ change: "added", to }];
  if (is.length === 0) return [{ change: "removed", from }];
  return [
    ...differ("bumped", from, to),
    ...licenceDifference(was, is),
    ...sourceDifference(was, is),
  ];
}

/** A licence that the lockfile only starts or stops recording has not changed. */
function licenceDifference(was: LockedPackage[], is: LockedPackage[]): Difference[] {
  const known = new Set(was.map(({ version }) => version));
  const before = was.map(({ licence }) => licence);
  const from = listed(before);
  const fresh = is.filter((each) => !before.includes(each.licence));
  const isRecorded = !before.includes(undefined);
  const relicensed = fresh.filter(({ version }) => isRecorded || !known.has(version));
  const to = listed(relicensed.map(({ licence }) => licence));
  return from === undefined || to === undefined ? [] : [{ change: "licence", from, to }];
}

function sourceDifference(was: { source?: string }[], is: { source?: string }[]): Difference[] {
  const before = was.map(({ source }) => source ?? REGISTRY);
  const fresh = is.map(({ source }) => source ?? REGISTRY).filter((each) => !before.includes(each));
  return fresh.length === 0 ? [] : [{ change: "source", from: listed(before), to: listed(fresh) }];
}

function differ(change: Difference["change"], from?: string, to?: string): Difference[] {
  return from === to ? [] : [{ change, from, to }];
}

function listed(values: (string | undefined)[]): string | undefined {
  const present = values.flatMap((value) => value || []);
  return unique(present).toSorted(compareText).join(", ") || undefined;
}

function byName<T extends { name: string }>(
  before: T[],
  after: T[],
): { name: string; was: T[]; is: T[] }[] {
  const old = groupBy(before, ({ name }) => name);
  const current = groupBy(after, ({ name }) => name);
  return unique([...current.keys(), ...old.keys()]).map((name) => ({
    name,
    was: old.get(name) ?? [],
    is: current.get(name) ?? [],
  }));
}
