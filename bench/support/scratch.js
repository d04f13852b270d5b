import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Lends an empty folder. */
export async function withFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), "inquest-bench-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Lends an environment with no key, no setting and nothing cached from an earlier review. */
export function withClearedEnvironment(work) {
  return withFolder((home) =>
    work({ PATH: process.env.PATH, HOME: home, INQUEST_STATE_DIR: join(home, "state") }),
  );
}
