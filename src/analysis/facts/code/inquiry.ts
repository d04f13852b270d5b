import type { Side } from "../../../core/change.js";
import { chunk } from "../../../core/lists.js";
import type { Site } from "../../../core/map.js";
import { truncate } from "../../../core/text.js";
import type { Codebase } from "../../imports/codebase.js";
import type { Resolver } from "../../imports/resolver.js";
import type { Subject } from "../../subject.js";
import type { FileChange } from "./file-changes.js";
import type { Mentions } from "./mentions.js";

/** What each step of gathering the facts works with. */
export interface Inquiry {
  subject: Subject;
  codebases: Record<Side, Codebase>;
  resolvers: Record<Side, Resolver>;
  /** The changed source files that were parsed, by path. */
  changes: Map<string, FileChange>;
  mentions: Mentions;
}

/** Enough to share the cost of reading from git, and few enough that syntax trees do not pile up. */
const FILES_AT_ONCE = 32;
const MOST_SITE_CHARS = 160;

/** Maps over files a batch at a time, in order. */
export async function inBatches<T, R>(
  items: readonly T[],
  signal: AbortSignal | undefined,
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  for (const batch of chunk(items, FILES_AT_ONCE)) {
    signal?.throwIfAborted();
    results.push(...(await Promise.all(batch.map(work))));
  }
  return results;
}

export function siteOf(file: string, line: number, text: string, byName = false): Site {
  return { file, line, text: truncate(text.trim(), MOST_SITE_CHARS), ...(byName && { byName }) };
}

/** A stable sort with the highest score first. */
export function ranked<T>(items: Iterable<T>, scoreOf: (item: T) => number): T[] {
  const scored = [...items].map((item) => ({ item, score: scoreOf(item) }));
  return scored.sort((a, b) => b.score - a.score).map(({ item }) => item);
}
