// Reads and writes the files that `learn` keeps in a repository's `.inquest` folder.
import { lstatSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { NewFile } from "../../core/memory.js";
import type { Repository } from "../../git/repository.js";
import { decode } from "../../support/encoding.js";
import { codeOf, UsageError } from "../../support/errors.js";
import { replaceUserFile } from "../../support/files.js";

/** Reads a file from the working tree. Returns `undefined` if it does not exist. */
export async function readProjectFile(
  repository: Repository,
  path: string,
): Promise<string | undefined> {
  try {
    const decoded = decode(await readFile(withoutLinks(repository, path)));
    if (decoded) return decoded.text;
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
  throw new UsageError(`${path} is not text.`, "Restore it with git, or remove it.");
}

export async function writeProjectFile(
  repository: Repository,
  { path, text }: NewFile,
): Promise<void> {
  await replaceUserFile(withoutLinks(repository, path), text);
}

/** Returns the absolute path. Symbolic links are refused, as they can point anywhere on disk. */
function withoutLinks({ root }: Repository, path: string): string {
  for (let part = path; part !== "."; part = dirname(part)) {
    if (lstatSync(join(root, part), { throwIfNoEntry: false })?.isSymbolicLink()) {
      const problem = `${part} is a symbolic link, and nothing is written through one.`;
      throw new UsageError(problem, "Put the real file or folder in its place.");
    }
  }
  return join(root, path);
}
