// Measures how alike two claims are in their wording.
import { truncate } from "../support/text.js";
import { NO_SLUG } from "./slugs.js";

interface Worded {
  slug: string;
  summary: string;
}

const MIN_ALIKE_SIMILARITY = 0.5;
const MIN_REPEAT_SIMILARITY = 0.8;

/** Whether two claims have the same slug, or similar summaries. */
export function isWordedAlike(a: Worded, b: Worded): boolean {
  const isOnePattern = a.slug === b.slug && a.slug !== NO_SLUG;
  return isOnePattern || similarity(a.summary, b.summary) >= MIN_ALIKE_SIMILARITY;
}

/**
 * Whether a claim repeats a stored one so clearly that no verifier needs to compare them. The same
 * slug is not enough, since two different bugs can share one. A stored summary may be truncated.
 */
export function repeats(claim: Worded, stored: Worded): boolean {
  const summary = stored.summary.endsWith("…")
    ? truncate(claim.summary, stored.summary.length)
    : claim.summary;
  if (summary === stored.summary) return true;
  return claim.slug === stored.slug && similarity(summary, stored.summary) >= MIN_REPEAT_SIMILARITY;
}

/** The share of their words that two texts have in common, from 0 to 1. */
export function similarity(a: string, b: string): number {
  const first = wordsOf(a);
  const second = wordsOf(b);
  const shared = [...first].filter((word) => second.has(word)).length;
  return shared === 0 ? 0 : shared / (first.size + second.size - shared);
}

function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/[\p{L}\p{N}_]+/gu));
}
