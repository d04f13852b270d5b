import { mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Vitest's global set-up: one folder holds all that the tests write, and goes when they end. */
export default function setUp() {
  if (process.env.INQUEST_TEST_ROOT) return undefined;
  const root = realpathSync(mkdtempSync(join(tmpdir(), "inquest-test-")));
  process.env.INQUEST_TEST_ROOT = root;
  // Not `rmSync`: vitest is stopping its workers meanwhile, and takes a long silence for a hang.
  return () => rm(root, { recursive: true, force: true });
}
