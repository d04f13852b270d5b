// Reads changed secret files for the one check that needs their bytes. Nothing is stored.
import { readFile } from "node:fs/promises";
import type { Change, SecretFile } from "../core/change.js";
import { LIMITS } from "../core/limits.js";
import { readObjects } from "./cat-file.js";
import { onDisk, statOnDisk } from "./disk.js";
import { listTree } from "./listing.js";
import type { Objects } from "./objects.js";
import { MODES, type TreeEntry } from "./parse.js";
import { readStatus } from "./status.js";
import { isEncryptingFilter, withheldKind } from "./working-tree.js";

/** The secret files of a patch, by path. They exist nowhere else, so they are kept in memory. */
const fromPatch = new WeakMap<Objects, Map<string, Buffer | undefined>>();

/** Keeps the contents of a patch's secret files in memory. Call it before deleting their blobs. */
export async function rememberPatched(
  objects: Objects,
  files: readonly { path: string; id: string }[],
): Promise<void> {
  const contents = new Map<string, Buffer | undefined>();
  for (const { path, id } of files) contents.set(path, await readBlob(objects, id));
  fromPatch.set(objects, contents);
}

/** Skips deleted files, symlinks and files that git will encrypt, since those leak nothing. */
export async function readSecretFiles(objects: Objects, change: Change): Promise<SecretFile[]> {
  const changed = change.files.filter(
    ({ kind, status }) => kind === "secret" && status !== "deleted",
  );
  if (changed.length === 0) return [];
  const [base, head, status] = await Promise.all([
    listTree(objects, change.trees.old),
    listTree(objects, change.trees.new),
    change.uncommitted ? readStatus(objects.repository) : [],
  ]);
  const filters = new Map(status.map(({ path, filter }) => [path, filter]));

  const files: SecretFile[] = [];
  for (const { path, oldPath } of changed) {
    if (head.get(path)?.mode === MODES.symlink) continue;
    const before = await readEntry(objects, base.get(oldPath ?? path));
    let after = await readEntry(objects, head.get(path));
    const isWithheld = after && withheldKind(after.toString()) === "secret";
    if (isWithheld && change.kind === "patch") after = fromPatch.get(objects)?.get(path);
    else if (isWithheld && change.uncommitted) {
      const stats = statOnDisk(objects.repository, path);
      if (!stats?.isFile() || isEncryptingFilter(filters.get(path))) continue;
      const fits = stats.size <= LIMITS.fileBytes;
      after = fits ? await readFile(onDisk(objects.repository, path)) : undefined;
    }
    files.push({ path, oldPath, before, after });
  }
  return files;
}

async function readEntry(
  objects: Objects,
  entry: TreeEntry | undefined,
): Promise<Buffer | undefined> {
  return entry && readBlob(objects, entry.id);
}

/** Returns `undefined` for a blob that is missing or over the size limit. */
async function readBlob(objects: Objects, id: string): Promise<Buffer | undefined> {
  const [reading] = readObjects(objects, [id], LIMITS.fileBytes);
  return (await reading)?.body;
}
