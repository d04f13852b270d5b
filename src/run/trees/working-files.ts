// Reads the working tree's files for commands that have no run, such as `init` and `doctor`.
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { FileSource } from "../../core/change.js";
import { type Objects, openObjects } from "../../git/objects.js";
import type { Repository } from "../../git/repository.js";
import { freezeScope } from "../../git/scopes/scope.js";
import { trustedFiles } from "../../git/trusted-settings.js";
import { remove } from "../../store/files.js";

/** Calls `work` with the working tree's files as a review would see them. Nothing is stored. */
export async function withWorkingFiles<T>(
  repository: Repository,
  work: (files: FileSource, objects: Objects) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "inquest-objects-"));
  try {
    const objects = await openObjects(repository, folder);
    const change = await freezeScope(objects, { kind: "uncommitted" }, []);
    return await work((await trustedFiles(objects, change, true)).files, objects);
  } finally {
    await remove(folder);
  }
}
