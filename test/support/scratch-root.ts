import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Vitest's global set-up: one folder holds all that the tests write, and goes when they end. */
export default function setUp() {
  if (process.env.INQUEST_TEST_ROOT) return undefined;
  const root = realpathSync(mkdtempSync(join(tmpdir(), "inquest-test-")));
  process.env.INQUEST_TEST_ROOT = root;
  return () => rmSync(root, { recursive: true, force: true });
}
