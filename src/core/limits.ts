// The size limits on files, changes, config and answers.
import { isNotebookPath } from "./path-kinds.js";

const MB = 1024 * 1024;

/** Each limit has an error message that names it, and a row in docs/limits.md. */
export const LIMITS = {
  fileBytes: 5 * MB,
  /** The size of a notebook with its outputs. Its code alone must also fit in `fileBytes`. */
  notebookBytes: 100 * MB,
  changedFiles: 20_000,
  diffBytes: 200 * MB,
  configBytes: 1 * MB,
  answerBytes: 4 * MB,
  answerValues: 100_000,
} as const;

/** The largest size at which the file at `path` is still read. */
export function maxBytesOf(path: string): number {
  return isNotebookPath(path) ? LIMITS.notebookBytes : LIMITS.fileBytes;
}

export function megabytes(bytes: number): string {
  return `${Number((bytes / MB).toFixed(1))} MB`;
}
