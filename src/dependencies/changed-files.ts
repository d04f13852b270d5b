// Parses the base and head versions of each changed manifest and lockfile.
import type { ChangedSource } from "../core/change.js";
import { LIMITS, megabytes } from "../core/limits.js";
import type { Ecosystem, Lockfile, Manifest } from "./model.js";
import { type DependencyFileReader, lockKind, manifestKind, type Readers } from "./reader.js";

/** A changed manifest or lockfile. A side on which it does not exist is empty. */
export interface Changed<T> {
  source: ChangedSource;
  ecosystem: Ecosystem;
  before: T;
  after: T;
}

export interface ChangedFiles {
  manifests: Changed<Manifest>[];
  lockfiles: Changed<Lockfile>[];
  /** One message for each changed file that was too large or could not be parsed. */
  unread: string[];
}

export async function readChangedFiles(
  sources: ChangedSource[],
  readers: Readers,
): Promise<ChangedFiles> {
  const files: ChangedFiles = { manifests: [], lockfiles: [], unread: [] };
  for (const source of sources.filter(({ kind }) => kind === "text" || kind === "too-large")) {
    const manifest = manifestKind(source.path);
    const lock = lockKind(source.path);
    if (manifest) {
      const sides = await parseSides(source, readers.manifests, { declarations: [] });
      if (typeof sides === "string") files.unread.push(sides);
      else files.manifests.push({ source, ecosystem: manifest.ecosystem, ...sides });
    } else if (lock && !lock.format.checksumsOnly) {
      const sides = await parseSides(source, readers.lockfiles, { packages: [] });
      if (typeof sides === "string") files.unread.push(sides);
      else files.lockfiles.push({ source, ecosystem: lock.ecosystem, ...sides });
    }
  }
  return files;
}

/** Returns the parsed base and head, or a message that says why they could not be read. */
async function parseSides<T>(
  source: ChangedSource,
  reader: DependencyFileReader<T>,
  empty: T,
): Promise<{ before: T; after: T } | string> {
  const unread = `The dependencies in ${source.path} were not read`;
  if (source.kind === "too-large") return `${unread}: it is over ${megabytes(LIMITS.fileBytes)}.`;
  const [before, after] = await Promise.all(
    [source.before, source.after].map(async (text) =>
      text === undefined ? undefined : reader.parse(source.path, text),
    ),
  );
  if (after?.error) return `${unread}, as it could not be parsed: ${after.error}.`;
  if (before?.error) return `${unread}, as it could not be parsed at the base: ${before.error}.`;
  return { before: before?.value ?? empty, after: after?.value ?? empty };
}
