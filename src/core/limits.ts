import { isNotebookPath } from "./path-kinds.js";

const MB = 1024 * 1024;

/** The stated limits. Each has a message that names it, and a row in docs/limits.md. */
export const LIMITS = {
  fileBytes: 5 * MB,
  /** With its outputs. Its code counts against `fileBytes`. */
  notebookBytes: 100 * MB,
  changedFiles: 20_000,
  diffBytes: 200 * MB,
  configBytes: 1 * MB,
  answerBytes: 4 * MB,
  answerValues: 100_000,
} as const;

/** The most that a file may take on the disk and still be opened. */
export function maxBytesOf(path: string): number {
  return isNotebookPath(path) ? LIMITS.notebookBytes : LIMITS.fileBytes;
}

export function megabytes(bytes: number): string {
  return `${Number((bytes / MB).toFixed(1))} MB`;
}
