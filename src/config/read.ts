// Reads settings and rule files as normalised text, from a repository or from the user's disk.
import { readFile, stat } from "node:fs/promises";
import { stripVTControlCharacters } from "node:util";
import type { FileSource } from "../core/change.js";
import { decode } from "../support/encoding.js";
import { codeOf, messageOf } from "../support/errors.js";
import { count } from "../support/text.js";
import { LIMITS, megabytes } from "../core/limits.js";
import { SettingError } from "./yaml.js";

const LIMIT = `the limit of ${megabytes(LIMITS.configBytes)} for a config or rule file`;

/** A repository's files, read as settings: with `\n` line ends, and within the size limit. */
export interface SettingFiles {
  paths: ReadonlySet<string>;
  /** Throws a `SettingError` if the file cannot be read as text or is too large. */
  read(path: string): Promise<string>;
}

/**
 * `shouldPrefetch` picks the files that will probably be read, so that they are fetched in one
 * batch.
 */
export async function openSettingFiles(
  source: FileSource,
  shouldPrefetch: (path: string) => boolean = () => false,
): Promise<SettingFiles> {
  const listed = await source.list();
  const batch = listed.filter(shouldPrefetch);
  const fetched = batch.length > 0 ? await source.read(batch) : new Map<string, string>();

  async function read(path: string): Promise<string> {
    const text = fetched.get(path) ?? (await source.read([path])).get(path);
    if (text === undefined) {
      const message = `this file is not plain text, has a secret file's name, or is over ${LIMIT}`;
      throw new SettingError({ file: path, line: 1, message }, "Save it as a smaller UTF-8 file.");
    }
    checkSize(path, Buffer.byteLength(text));
    return normalise(text);
  }
  return { paths: new Set(listed), read };
}

/** A settings or rule file on the user's own disk, or `undefined` where there is none. */
export async function readUserFile(path: string): Promise<string | undefined> {
  try {
    checkSize(path, (await stat(path)).size);
    const decoded = decode(await readFile(path));
    if (!decoded) throw new Error("it is not text");
    return normalise(decoded.text);
  } catch (error) {
    if (error instanceof SettingError) throw error;
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    const message = `this file cannot be read (${messageOf(error)})`;
    throw new SettingError(
      { file: path, line: 1, message },
      "Make it a text file that you may read.",
    );
  }
}

function checkSize(file: string, bytes: number): void {
  if (bytes <= LIMITS.configBytes) return;
  const message = `this file has ${count(bytes, "byte")}, which is over ${LIMIT}`;
  throw new SettingError({ file, line: 1, message }, "Shorten it or split it.");
}

/**
 * Removes a byte order mark and unifies line ends. Pasted text may also hold terminal colour codes,
 * or no-break spaces, which YAML does not treat as spaces.
 */
function normalise(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/^\uFEFF+/, "")
    .replace(/\r\r\n|\r\n?/g, "\n")
    .replace(/[\u00A0\u202F]/g, " ");
}
