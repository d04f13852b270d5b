// Models name one pattern in several ways. These tell which names are one, and which may be.
import { compareText, unique } from "../support/lists.js";
import { lowerCaseWords } from "../support/text.js";

/** Given to a minor finding whose finder named no pattern. */
export const NO_SLUG = "unnamed";

const FILLER_WORDS = new Set(["a", "an", "the", "of", "in", "on", "for", "to"]);
const ENDING = /(?<=.{3})(?:ing|ed|es|e|(?<!s)s)$/;
/** The share of their words that two names must have in common to be pointed out. */
const MIN_SHARED = 0.6;

/** The same for names that differ only in spelling: word order, separators, case and endings. */
export function slugKey(slug: string): string {
  return stemsOf(slug).join("-") || slug;
}

/** Each slug that is like a better established one. `slugs` has the best established first. */
export function nearDuplicates(slugs: readonly string[]): { slug: string; like: string }[] {
  const names = unique(slugs).map((slug) => ({ slug, stems: stemsOf(slug) }));
  return names.flatMap(({ slug, stems }, index) => {
    const like = names.slice(0, index).find((other) => areAlike(stems, other.stems));
    return like ? [{ slug, like: like.slug }] : [];
  });
}

function areAlike(first: string[], second: string[]): boolean {
  const shared = first.filter((stem) => second.includes(stem)).length;
  return shared / (first.length + second.length - shared) >= MIN_SHARED;
}

function stemsOf(slug: string): string[] {
  const words = lowerCaseWords(slug).filter((word) => !FILLER_WORDS.has(word));
  return unique(words.map((word) => word.replace(ENDING, ""))).sort(compareText);
}
