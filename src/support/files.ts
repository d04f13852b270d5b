// A file that is written here appears whole or not at all. write-file-atomic does not promise
// that: on a full disk it takes a short write for success, and puts the stump in place.
import { randomUUID } from "node:crypto";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { rename, rm, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";

interface WriteOptions {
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

/** The absolute path of a file that ships with the package, such as `prompts`. */
export function packagePath(relative: string): string {
  return fileURLToPath(new URL(`../../${relative}`, import.meta.url));
}

export function packageVersion(): string {
  const manifest = readFileSync(packagePath("package.json"), "utf8");
  return (JSON.parse(manifest) as { version: string }).version;
}
