import { UsageError } from "../core/errors.js";
import { LIMITS, megabytes } from "../core/limits.js";
import { count } from "../core/text.js";

const REMEDY = "Narrow it with --path <glob> or a smaller scope, or add stray files to .gitignore.";

export function checkFileCount(files: number): void {
  if (files <= LIMITS.changedFiles) return;
  const limit = count(LIMITS.changedFiles, "file");
  throw new UsageError(`The change has ${count(files, "file")}; the limit is ${limit}.`, REMEDY);
}

export function checkDiffSize(bytes: number): void {
  if (bytes <= LIMITS.diffBytes) return;
  const limit = megabytes(LIMITS.diffBytes);
  throw new UsageError(`The change's diff is over the limit of ${limit}.`, REMEDY);
}
