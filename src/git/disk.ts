// Locates and stats working tree files, including those whose names are not UTF-8.
import { type BigIntStats, lstatSync } from "node:fs";
import { codeOf } from "../support/errors.js";
import { fieldBytes } from "./parse.js";
import type { Repository } from "./repository.js";

/** The absolute path, in bytes, of a path that is relative to the repository's root. */
export function onDisk({ root }: Repository, path: string): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), fieldBytes(path)]);
}

/** Does not follow symlinks. Returns `undefined` if the path has gone since git listed it. */
export function statOnDisk(repository: Repository, path: string): BigIntStats | undefined {
  try {
    return lstatSync(onDisk(repository, path), { bigint: true });
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}
