// How alike two claims are in their wording.
import { truncate } from "../support/text.js";
import { NO_SLUG } from "./slugs.js";

interface Worded {
  slug: string;
  summary: string;
}

const SAME_WORDING = 0.5;
const MIN_REPEAT_SIMILARITY = 0.8;

/** Whether two claims name one pattern, or say much the same. */
export function isWordedAlike(a: Worded, b: Worded): boolean {
  const isOnePattern = a.slug === b.slug && a.slug !== NO_SLUG;
  return isOnePattern || similarity(a.summary, b.summary) >= SAME_WORDING;
}

/**
 * Whether a claim so plainly repeats a stored one that no verifier need compare them. One slug can
 * name two faults, so it is not enough. A stored summary may have been cut short.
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
