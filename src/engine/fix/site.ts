import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { hash } from "../../core/hash.js";
import type { Invocation } from "../../core/options.js";
import type { Repository } from "../../git/repository.js";
import { makeFolder } from "../store/files.js";
import { writePrivately } from "./disk.js";

/** A working tree that may be edited, with its store. Every workplace is one. */
export interface Site {
  repository: Repository;
  store: string;
  invocation: Pick<Invocation, "signal" | "onProgress">;
}

/** Linked worktrees share a store, and each has its own lock and journal in it. */
export function folderOf({ store, repository }: Site): string {
  return join(store, "fixing", hash(repository.root));
}

/** Keeps content that the working tree no longer has, where nothing prunes it. Gives its path. */
export async function rescue({ store }: Site, path: string, bytes: Buffer): Promise<string> {
  const version = createHash("sha256").update(bytes).digest("hex").slice(0, 12);
  const copy = join(store, "rescued", version, path);
  await makeFolder(dirname(copy));
  await writePrivately(copy, bytes);
  return copy;
}

export function announce({ invocation }: Site, message: string): void {
  invocation.onProgress?.({ type: "step", message });
}

export function warn({ invocation }: Site, message: string): void {
  invocation.onProgress?.({ type: "warning", message });
}
