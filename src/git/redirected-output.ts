// Finds the files of the working tree that this process's output is redirected to.
import { fstatSync } from "node:fs";
import { statOnDisk } from "./disk.js";
import type { Repository } from "./repository.js";

const STDOUT_AND_STDERR = [1, 2];

/**
 * Finds files such as the one in `inquest > review.txt`. It is not the user's work, and it grows
 * during the run, so it must not be reviewed.
 */
export function ownOutputAmong(repository: Repository, paths: readonly string[]): string[] {
  const outputs = STDOUT_AND_STDERR.map((descriptor) => fstatSync(descriptor, { bigint: true }))
    // Some file systems report inode 0 for every file, which would match them all.
    .filter((stats) => stats.isFile() && stats.ino !== 0n);
  if (outputs.length === 0) return [];
  return paths.filter((path) => {
    const stats = statOnDisk(repository, path);
    return outputs.some(({ dev, ino }) => stats?.dev === dev && stats.ino === ino);
  });
}
