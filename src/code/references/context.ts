// The state and small helpers that the steps of the reference analysis share.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { Side } from "../../core/change.js";
import type { CodeLocation } from "../../core/map.js";
import { chunk } from "../../support/lists.js";
import { truncate } from "../../support/text.js";
import type { Codebase } from "../resolve/codebase.js";
import type { Resolver } from "../resolve/resolver.js";
import type { FileChange } from "./file-changes.js";
import { Mentions } from "./mentions.js";

/** The inputs and caches that each step of the analysis uses. */
export interface ReferenceContext {
  input: AnalysisInput;
  codebases: Record<Side, Codebase>;
  resolvers: Record<Side, Resolver>;
  /** The changed source files that were parsed, by path. */
  changes: Map<string, FileChange>;
  mentions: Mentions;
}

/** A batch is large enough to share the cost of a git read, and small enough to bound memory. */
const BATCH_SIZE = 32;
const MAX_SITE_CHARS = 160;

/** Maps over files a batch at a time, in order. */
export async function inBatches<T, R>(
  items: readonly T[],
  signal: AbortSignal | undefined,
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  for (const batch of chunk(items, BATCH_SIZE)) {
    signal?.throwIfAborted();
    results.push(...(await Promise.all(batch.map(work))));
  }
  return results;
}

export function siteOf(file: string, line: number, text: string, byName = false): CodeLocation {
  return { file, line, text: truncate(text.trim(), MAX_SITE_CHARS), ...(byName && { byName }) };
}

/** Sorts by score, highest first. Items with equal scores keep their order. */
export function ranked<T>(items: Iterable<T>, scoreOf: (item: T) => number): T[] {
  const scored = [...items].map((item) => ({ item, score: scoreOf(item) }));
  return scored.sort((a, b) => b.score - a.score).map(({ item }) => item);
}
