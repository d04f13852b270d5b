// Keeps each finished step of an evaluation on the disk, so that a rerun does not pay for it again.

import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";

export async function remembered(path, compute) {
  if (!existsSync(path)) {
    writeFileSync(`${path}.draft`, JSON.stringify(await compute(), undefined, 2));
    renameSync(`${path}.draft`, path);
  }
  return JSON.parse(readFileSync(path, "utf8"));
}
