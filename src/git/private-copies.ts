import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Change } from "../core/change.js";
import { LIMITS, maxBytesOf } from "../core/limits.js";
import { isSecretFile } from "../core/secret-files.js";
import { splitLines } from "../core/text.js";
import { asLines } from "./batch.js";
import { loosePath, type Objects } from "./objects.js";
import { git, gitLine } from "./run.js";

/**
 * Copies the objects of a change that no commit holds. Staged content lies in the user's store,
 * from which `git gc` may prune it while the run still needs it.
 */
export async function keepPrivateCopies(objects: Objects, change: Change): Promise<void> {
  const committed = [change.headCommit, change.baseCommit].flatMap((id) =>
    id === undefined ? [] : [`^${id}^{tree}`],
  );
  const maxBytes = Math.max(LIMITS.fileBytes, ...change.files.map(({ path }) => maxBytesOf(path)));
  const flags = ["--objects", "--missing=allow-any", `--filter=blob:limit=${maxBytes + 1}`];
  const args = ["rev-list", ...flags, change.trees.old, change.trees.new, ...committed];
  const secrets = new Set(
    change.files.filter(({ kind }) => kind === "secret").map(({ path }) => path),
  );
  const borrowed = splitLines(await gitLine(objects, args)).flatMap((row) => {
    const [id = "", ...words] = row.split(" ");
    const path = words.join(" ");
    const isSecret = isSecretFile(path) || secrets.has(path);
    return isSecret || existsSync(loosePath(objects, id)) ? [] : [id];
  });
  if (borrowed.length === 0) return;
  const pack = ["pack-objects", "--quiet", "--window=0", join(objects.directory, "pack", "pack")];
  await git(objects, pack, { input: asLines(borrowed) });
}
