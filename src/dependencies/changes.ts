// Works out which dependencies a change adds, removes, bumps, relicenses or takes from elsewhere.
import { posix } from "node:path";
import type { AnalysisInput } from "../core/analysis-input.js";
import type { DependencyFact } from "../core/map.js";
import { compareText, groupBy, unique, uniqueBy } from "../support/lists.js";
import { foldersAbove, listSome } from "../support/text.js";
import { type Changed, type ChangedFiles, readChangedFiles } from "./changed-files.js";
import { findLocksteps, type Lockstep } from "./lockstep.js";
import type { DeclaredDependency, LockedPackage, Lockfile, Manifest } from "./model.js";
import { LOCAL } from "./parse.js";
import { createReaders, lockKind, type Readers } from "./reader.js";

export interface DependencyFacts extends ChangedFiles {
  /** Sorted so that the changes most worth a reviewer's attention come first. */
  changes: DependencyFact[];
  notes: string[];
  locksteps: Lockstep[];
  /** Shared with the checks that also read unchanged files, so that nothing is parsed twice. */
  readers: Readers;
}

const RANKED_CHANGES: DependencyFact["change"][] = [
  "source",
  "licence",
  "added",
  "bumped",
  "removed",
  "rescoped",
];

const MAX_LICENCES = 5;

/** The source that is shown for a package whose entry names no source. */
export const REGISTRY = "the registry";

type Difference = Pick<DependencyFact, "change" | "from" | "to">;

/** Reads the changed manifests and lockfiles. A file that cannot be parsed becomes a note. */
export async function dependencyFacts(input: AnalysisInput): Promise<DependencyFacts> {
  const readers = createReaders(input.trees);
  const files = await readChangedFiles(input.sources, readers);
  const declared = files.manifests.flatMap(manifestChanges);
  const locked = await Promise.all(
    files.lockfiles.map((file) => furtherChanges(file, declared, readers)),
  );
  const changes = [...declared, ...locked.flat()];
  const locksteps = await findLocksteps(input, files.manifests, readers);
  return {
    ...files,
    changes: changes.toSorted(byRank),
    notes: [...files.unread, ...files.lockfiles.flatMap(licenceNotes), ...lockstepNotes(locksteps)],
    locksteps,
    readers,
  };
}

/** A lockfile's changes, without those that only repeat what its manifests say. */
async function furtherChanges(
  file: Changed<Lockfile>,
  declared: DependencyFact[],
  readers: Readers,
): Promise<DependencyFact[]> {
  const folder = posix.dirname(file.source.path);
  const known = new Set(
    declared.filter((fact) => foldersAbove(fact.file).includes(folder)).map(keyOf),
  );
  const changes = lockChanges(file, await directNames(file, readers));
  return changes.filter((fact) => !known.has(keyOf(fact)));
}

/**
 * Identifies a change. Versions are left out, as a manifest and a lockfile write them differently.
 */
function keyOf({ ecosystem, name, change, to }: DependencyFact): string {
  const comparesTarget = change === "source" || change === "licence";
  return JSON.stringify([ecosystem, name, change, comparesTarget ? to : ""]);
}

async function directNames(file: Changed<Lockfile>, readers: Readers): Promise<Set<string>> {
  const members = [file.before, file.after].flatMap((lock) => lock.members ?? []);
  const requested = members.flatMap(({ requests }) => [...requests.keys()]);
  if (requested.length > 0) return new Set(requested);
  const { path } = file.source;
  const beside = posix.join(posix.dirname(path), lockKind(path)?.format.manifest ?? "");
  const manifest = (await readers.manifests.read("new", [beside])).get(beside)?.value;
  return new Set(manifest?.declarations.map(({ name }) => name));
}

function byRank(a: DependencyFact, b: DependencyFact): number {
  const isRoutine = ({ direct, change }: DependencyFact): number =>
    Number(!direct && change !== "source" && change !== "licence");
  return (
    isRoutine(a) - isRoutine(b) ||
    RANKED_CHANGES.indexOf(a.change) - RANKED_CHANGES.indexOf(b.change) ||
    compareText(a.name, b.name) ||
    compareText(a.file, b.file)
  );
}

function lockstepNotes(locksteps: Lockstep[]): string[] {
  const shared = unique(
    locksteps.map(({ dependency, from, values }) => {
      return `${values.length} packages at ${dependency ?? "version"} ${from}`;
    }),
  );
  return shared.length === 0 ? [] : [`At the base, in lockstep: ${listSome(shared)}.`];
}

function manifestChanges(file: Changed<Manifest>): DependencyFact[] {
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
function lockChanges(file: Changed<Lockfile>, direct: Set<string>): DependencyFact[] {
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

function declarationDifferences(was: DeclaredDependency[], is: DeclaredDependency[]): Difference[] {
  const from = listed(was.map(({ range }) => range));
  const to = listed(is.map(({ range }) => range));
  if (was.length === 0) return [{ change: "added", to: to ?? is[0]?.source }];
  if (is.length === 0) return [{ change: "removed", from }];
  const scopes = (all: DeclaredDependency[]): string | undefined =>
    listed(all.map(({ scope }) => scope));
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

/** Names the licences that new packages bring into a lockfile which did not have them before. */
function licenceNotes({ source, before, after }: Changed<Lockfile>): string[] {
  const licences = new Set(before.packages.flatMap(({ licence }) => licence ?? []));
  if (licences.size === 0) return [];
  const names = new Set(before.packages.map(({ name }) => name));
  const added = uniqueBy(after.packages, ({ name }) => name).filter(({ name }) => !names.has(name));
  const fresh = [...groupBy(added, ({ licence }) => licence)]
    .filter(([licence]) => licence !== undefined && !licences.has(licence))
    .map(([licence, packages]) => `${licence} (${listSome(packages.map(({ name }) => name))})`)
    .toSorted(compareText);
  if (fresh.length === 0) return [];
  return [`Licences that are new to ${source.path}: ${listSome(fresh, MAX_LICENCES)}.`];
}
