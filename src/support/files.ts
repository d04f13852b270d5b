// Writes files atomically.
import { randomUUID } from "node:crypto";
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { chmod, mkdir, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";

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

/** A user's settings may be private, or a link to a shared file, so the mode and the link stay. */
export async function replaceUserFile(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const target = await realpath(path).catch(() => path);
  const stats = await stat(target).catch(() => undefined);
  await writeAtomically(target, text, { mode: stats?.mode, flush: true });
  // The umask has applied to the new file.
  if (stats) await chmod(target, stats.mode);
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
