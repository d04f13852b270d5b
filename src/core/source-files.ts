// Tells source from data and assets by a file's name.
import { posix } from "node:path";
import { fileTypeOf } from "./file-types.js";

const NAMES = new Set(["dockerfile", "gemfile", "jenkinsfile", "makefile", "rakefile"]);

const LOCKFILES = new Set(["pnpm-lock.yaml", "pylock.toml", ".terraform.lock.hcl"]);

/** Whether a file has the name of source, and not of data or an asset. */
export function isSourceFile(path: string): boolean {
  const name = posix.basename(path).toLowerCase();
  if (LOCKFILES.has(name)) return false;
  return NAMES.has(name) || fileTypeOf(posix.extname(name).slice(1))?.source === true;
}
