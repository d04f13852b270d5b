// Finds the files of the working tree that this process's output is redirected to.
import { fstatSync } from "node:fs";
import { statOnDisk } from "../disk.js";
import type { Repository } from "../repository.js";

const STDOUT_AND_STDERR = [1, 2];

/** The file of `inquest > review.txt` is no work of the user's, and it grows during the run. */
export function ownOutputAmong(repository: Repository, paths: readonly string[]): string[] {
  const outputs = STDOUT_AND_STDERR.map((descriptor) => fstatSync(descriptor, { bigint: true }))
    // Some file systems give every file the number 0.
    .filter((stats) => stats.isFile() && stats.ino !== 0n);
  if (outputs.length === 0) return [];
  return paths.filter((path) => {
    const stats = statOnDisk(repository, path);
    return outputs.some(({ dev, ino }) => stats?.dev === dev && stats.ino === ino);
  });
}
