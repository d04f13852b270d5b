import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { makeFolder } from "../store/files.js";
import { writeDurably } from "./disk.js";
import type { Site } from "./site.js";

const PRIVATE_FILE = 0o600;

/** Keeps content that the working tree no longer has, where nothing prunes it. Gives its path. */
export async function rescue({ store }: Site, path: string, bytes: Buffer): Promise<string> {
  const version = createHash("sha256").update(bytes).digest("hex").slice(0, 12);
  const copy = join(store, "rescued", version, path);
  await makeFolder(dirname(copy));
  await writeDurably(copy, bytes, PRIVATE_FILE);
  return copy;
}
