// A file that is written here appears whole or not at all. write-file-atomic does not promise
// that: on a full disk it takes a short write for success, and puts the stump in place.
import { randomUUID } from "node:crypto";
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";

export interface WriteOptions {
  mode?: number;
  /** Wait for the disk, so that not even a power cut leaves the file empty. */
  flush?: boolean;
}

export async function writeWhole(
  path: string,
  content: string,
  options: WriteOptions = {},
): Promise<void> {
  const draft = draftOf(path);
  try {
    await writeFile(draft, content, options);
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

export function writeWholeSync(path: string, content: Uint8Array): void {
  const draft = draftOf(path);
  try {
    writeFileSync(draft, content);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

export function draftOf(path: string): string {
  return `${path}.${randomUUID()}.draft`;
}
