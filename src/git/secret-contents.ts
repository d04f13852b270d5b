// Reads changed secret files for the one check that needs their bytes. Nothing is stored.
import { readFile } from "node:fs/promises";
import type { Change, SecretFile } from "../core/change.js";
import { LIMITS } from "../core/limits.js";
import { readObjects } from "./cat-file.js";
import { onDisk, statOnDisk } from "./disk.js";
import { listTree } from "./listing.js";
import type { Objects } from "./objects.js";
import { MODES } from "./parse.js";
import { readStatus } from "./status.js";
import { isEncryptingFilter, withheldKind } from "./working-tree.js";

type Contents = Pick<SecretFile, "after" | "isTooLarge">;

/** The secret files of a patch, by path. They exist nowhere else, so they are kept in memory. */
const fromPatch = new WeakMap<Objects, Map<string, Contents>>();

/** Keeps the contents of a patch's secret files in memory. Call it before deleting their blobs. */
export async function rememberPatched(
  objects: Objects,
  files: readonly { path: string; id: string }[],
): Promise<void> {
  const contents = new Map<string, Contents>();
  for (const file of files) contents.set(file.path, await readBlob(objects, file));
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
    const { after: before } = await readBlob(objects, base.get(oldPath ?? path));
    let contents = await readBlob(objects, head.get(path));
    const isWithheld = withheldKind(String(contents.after)) === "secret";
    if (isWithheld && change.kind === "patch") contents = fromPatch.get(objects)?.get(path) ?? {};
    else if (isWithheld && change.uncommitted) {
      const stats = statOnDisk(objects.repository, path);
      if (!stats?.isFile() || isEncryptingFilter(filters.get(path))) continue;
      const fits = stats.size <= LIMITS.fileBytes;
      contents = fits
        ? { after: await readFile(onDisk(objects.repository, path)) }
        : { isTooLarge: true };
    }
    files.push({ path, oldPath, before, ...contents });
  }
  return files;
}

async function readBlob(objects: Objects, entry: { id: string } | undefined): Promise<Contents> {
  const [reading] = readObjects(objects, entry ? [entry.id] : [], LIMITS.fileBytes);
  const blob = await reading;
  return { after: blob?.body, isTooLarge: blob && !blob.body };
}
