// What can be said against a path before the disk is looked at.
import { posix } from "node:path";
import { isSecretFile } from "../core/secret-files.js";

/** Code points that HFS+ leaves out when it compares names. */
const IGNORED_BY_HFS = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
/** `.git` as any file system may read it: in any case, by its short name, or with a tail. */
const GIT_FOLDER = /^(\.git|git~\d+)[. ]*(:.*)?$/i;
/** A proof's name goes into a shell line, so it has nothing that a shell or a runner would read. */
const PLAIN_PATH = /^[\w.][\w.-]*(\/[\w.@][\w.@-]*)*$/;

export function tidyPath(path: string): string {
  return posix.normalize(path);
}

/** Why a tidied path may never be written. */
export function pathFault(path: string): string | undefined {
  const names = path.split("/");
  if (/^(\/|[a-z]:)/i.test(path) || names.includes("..")) {
    return `${path} is outside the repository`;
  }
  const isOdd = /[\\\p{Cc}]/u.test(path) || names.some((name) => name === "" || name === ".");
  if (isOdd) return `${JSON.stringify(path)} is not a file's path`;
  if (names.some((name) => GIT_FOLDER.test(name.replace(IGNORED_BY_HFS, "")))) {
    return `${path} belongs to git`;
  }
  return isSecretFile(path) ? `${path} is a secret file` : undefined;
}

export function isPlainPath(path: string): boolean {
  return PLAIN_PATH.test(path);
}
