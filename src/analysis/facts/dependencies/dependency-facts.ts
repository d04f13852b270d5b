import { posix } from "node:path";
import { compareText, unique } from "../../../core/lists.js";
import type { DependencyFact } from "../../../core/map.js";
import { listSome } from "../../../core/text.js";
import { foldersAbove } from "../../paths.js";
import type { Subject } from "../../subject.js";
import { type Changed, type ChangedFiles, readChangedFiles } from "./changed-files.js";
import { lockChanges, manifestChanges } from "./differences.js";
import { licenceNotes } from "./licence-notes.js";
import { findLocksteps, type Lockstep } from "./lockstep.js";
import type { Lockfile } from "./model.js";
import { createReaders, lockKind, type Readers } from "./reader.js";

export interface DependencyFacts extends ChangedFiles {
  /** Most telling first. */
  changes: DependencyFact[];
  notes: string[];
  locksteps: Lockstep[];
  /** For checks that need files which did not change. */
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

/** What the changed manifests and lockfiles say. One that cannot be parsed becomes a note. */
export async function dependencyFacts(subject: Subject): Promise<DependencyFacts> {
  const readers = createReaders(subject.trees);
  const files = await readChangedFiles(subject.sources, readers);
  const declared = files.manifests.flatMap(manifestChanges);
  const locked = await Promise.all(
    files.lockfiles.map((file) => furtherChanges(file, declared, readers)),
  );
  const changes = [...declared, ...locked.flat()];
  const locksteps = await findLocksteps(subject, files.manifests, readers);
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

function keyOf({ ecosystem, name, change, to }: DependencyFact): string {
  const isTelling = change === "source" || change === "licence";
  return JSON.stringify([ecosystem, name, change, isTelling ? to : ""]);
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
