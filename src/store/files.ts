// Reads and writes the store's files atomically, so that a crash or a full disk leaves no partial file.
import { link, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { codeOf } from "../support/errors.js";
import { temporaryPathFor, writeAtomically } from "../support/files.js";

const PRIVATE_FILE = 0o600;
const PRIVATE_FOLDER = 0o700;

export async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true, mode: PRIVATE_FOLDER });
}

export async function writeText(path: string, text: string): Promise<void> {
  await makeFolder(dirname(path));
  await writeAtomically(path, text, { mode: PRIVATE_FILE });
}

export function writeJson(path: string, value: unknown): Promise<void> {
  return writeText(path, JSON.stringify(value));
}

/** Writes the file only if it does not exist yet, and returns whether it did. */
export async function writeJsonOnce(path: string, value: unknown): Promise<boolean> {
  const draft = temporaryPathFor(path);
  await makeFolder(dirname(path));
  try {
    await writeFile(draft, JSON.stringify(value), { mode: PRIVATE_FILE });
    await link(draft, path);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  } finally {
    await rm(draft, { force: true });
  }
}

/** Returns `undefined` for a file that is missing, or that a power cut left half written. */
export async function readJson<T>(path: string): Promise<T | undefined> {
  try {
    return JSON.parse(await readFile(path, "utf8")) as T;
  } catch (error) {
    if (isMissing(error) || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export async function listFolder(path: string): Promise<string[]> {
  try {
    return (await readdir(path)).sort();
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}

export function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true });
}

function isMissing(error: unknown): boolean {
  return codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR";
}
