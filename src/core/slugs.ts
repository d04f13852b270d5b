// Compares slugs, since models spell the name of one pattern in several ways.
import { compareText, unique } from "../support/lists.js";
import { lowerCaseWords } from "../support/text.js";

/** Given to a minor finding whose finder named no pattern. */
export const NO_SLUG = "unnamed";

const FILLER_WORDS = new Set(["a", "an", "the", "of", "in", "on", "for", "to"]);
const ENDING = /(?<=.{3})(?:ing|ed|es|e|(?<!s)s)$/;
/** The share of words that two slugs must have in common to be reported as near duplicates. */
const MIN_SHARED_WORDS = 0.6;

/** A key that ignores spelling differences: word order, separators, case and word endings. */
export function slugKey(slug: string): string {
  return stemsOf(slug).join("-") || slug;
}

/** Pairs each slug with an earlier one that resembles it. Pass the most established slugs first. */
export function nearDuplicates(slugs: readonly string[]): { slug: string; like: string }[] {
  const names = unique(slugs).map((slug) => ({ slug, stems: stemsOf(slug) }));
  return names.flatMap(({ slug, stems }, index) => {
    const like = names.slice(0, index).find((other) => areAlike(stems, other.stems));
    return like ? [{ slug, like: like.slug }] : [];
  });
}

function areAlike(first: string[], second: string[]): boolean {
  const shared = first.filter((stem) => second.includes(stem)).length;
  return shared / (first.length + second.length - shared) >= MIN_SHARED_WORDS;
}

function stemsOf(slug: string): string[] {
  const words = lowerCaseWords(slug).filter((word) => !FILLER_WORDS.has(word));
  return unique(words.map((word) => word.replace(ENDING, ""))).sort(compareText);
}
