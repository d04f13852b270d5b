import { join } from "node:path";
import { hash } from "../../core/hash.js";
import type { Invocation } from "../../core/options.js";

/** A working tree that may be edited, with its store. Every workplace is one. */
export interface Site {
  repository: { root: string };
  store: string;
  invocation: Pick<Invocation, "signal" | "onProgress">;
}

/** Linked worktrees share a store, and each has its own lock and journal in it. */
export function folderOf({ store, repository }: Site): string {
  return join(store, "fixing", hash(repository.root));
}

export function announce({ invocation }: Site, message: string): void {
  invocation.onProgress?.({ type: "step", message });
}

export function warn({ invocation }: Site, message: string): void {
  invocation.onProgress?.({ type: "warning", message });
}
