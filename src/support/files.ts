// Writes files atomically.
import { randomUUID } from "node:crypto";
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";

interface WriteOptions {
  mode?: number;
  /** Wait for the disk, so that not even a power cut leaves the file empty. */
  flush?: boolean;
}

/**
 * Writes a file so that it appears whole or not at all. We do not use write-file-atomic, because on
 * a full disk it treats a short write as success and renames the truncated file into place.
 */
export async function writeAtomically(
  path: string,
  content: string,
  options: WriteOptions = {},
): Promise<void> {
  const draft = temporaryPathFor(path);
  try {
    await writeFile(draft, content, options);
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

export function writeAtomicallySync(path: string, content: Uint8Array): void {
  const draft = temporaryPathFor(path);
  try {
    writeFileSync(draft, content);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** A unique temporary path next to `path`, to write to and then rename. */
export function temporaryPathFor(path: string): string {
  return `${path}.${randomUUID()}.draft`;
}
