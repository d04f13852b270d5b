import { type BigIntStats, lstatSync } from "node:fs";
import { codeOf } from "../support/errors.js";
import { fieldBytes } from "./parse.js";
import type { Repository } from "./repository.js";

/** A path from the root, as the file system names it. */
export function onDisk({ root }: Repository, path: string): Buffer {
  return Buffer.concat([Buffer.from(`${root}/`), fieldBytes(path)]);
}

/** Never follows a link. Gives nothing for a path that has gone since git listed it. */
export function statOnDisk(repository: Repository, path: string): BigIntStats | undefined {
  try {
    return lstatSync(onDisk(repository, path), { bigint: true });
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}
