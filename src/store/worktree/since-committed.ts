// Detects whether the user has committed one of our edits, which must then not be reverted unasked.
import { gitLine, tryGit } from "../../git/objects.js";
import type { Repository } from "../../git/repository.js";
import { bytesOf, type FileContent } from "./disk.js";

/** One write to a file in the working tree. */
export interface FileWrite {
  path: string;
  before?: FileContent;
  after?: FileContent;
  /** The result of `blobAtHead` at the time of the write. Version 0.1.0 did not store it. */
  headBlob?: string;
}

const NO_FILE = "";

/** The id of the file's content in the current commit. */
export async function blobAtHead(repository: Repository, path: string): Promise<string> {
  const args = ["rev-parse", "--quiet", "--verify", `HEAD:${path}`];
  return (await tryGit(unabortable(repository), args)).stdout.toString().trim() || NO_FILE;
}

/**
 * Whether a commit made after these writes to one file may contain them, wholly or in part. A
 * commit of the file as it was before the writes does not count.
 */
export async function isSinceCommitted(
  repository: Repository,
  writes: readonly FileWrite[],
): Promise<boolean> {
  const [first] = writes;
  if (!first) return false;
  const { path, before, headBlob } = first;
  const now = await blobAtHead(repository, path);
  if (now === headBlob || now === (await blobOf(repository, path, before))) return false;
  if (headBlob !== undefined) return true;
  const written = await Promise.all(writes.map(({ after }) => blobOf(repository, path, after)));
  return written.includes(now);
}

/** `--path` makes git convert line endings as it would when committing the file. */
async function blobOf(
  repository: Repository,
  path: string,
  content?: FileContent,
): Promise<string> {
  if (!content) return NO_FILE;
  const args = ["hash-object", "--stdin", `--path=${path}`];
  return gitLine(unabortable(repository), args, { input: bytesOf(content) });
}

/** Drops the abort signal, because a rollback has to run after Ctrl-C too. */
function unabortable(repository: Repository): Repository {
  return { ...repository, signal: undefined };
}
