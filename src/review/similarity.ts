import { NO_SLUG } from "../core/slugs.js";

interface Worded {
  slug: string;
  summary: string;
}

const SAME_WORDING = 0.5;

/** Whether two claims name one pattern, or say much the same. */
export function isWordedAlike(a: Worded, b: Worded): boolean {
  const isOnePattern = a.slug === b.slug && a.slug !== NO_SLUG;
  return isOnePattern || similarity(a.summary, b.summary) >= SAME_WORDING;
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
