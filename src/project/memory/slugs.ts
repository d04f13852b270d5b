// Models name one pattern in several ways. These tell which names are one, and which may be.
import { compareText, unique } from "../../core/lists.js";

const FILLER_WORDS = new Set(["a", "an", "the", "of", "in", "on", "for", "to"]);
/** The share of their words that two names must have in common to be pointed out. */
const LEAST_SHARED = 0.6;

/** The same for names that differ only in spelling: word order, separators, case and endings. */
export function slugKey(slug: string): string {
  return stemsOf(slug).join("-") || slug;
}

export function areNearDuplicates(a: string, b: string): boolean {
  if (a === b) return false;
  const [first, second] = [stemsOf(a), stemsOf(b)];
  const shared = first.filter((stem) => second.includes(stem)).length;
  return shared / unique([...first, ...second]).length >= LEAST_SHARED;
}

/** Each slug that is like a better established one. `slugs` has the best established first. */
export function nearDuplicates(slugs: readonly string[]): { slug: string; like: string }[] {
  return slugs.flatMap((slug, index) => {
    const like = slugs.slice(0, index).find((other) => areNearDuplicates(slug, other));
    return like ? [{ slug, like }] : [];
  });
}

function stemsOf(slug: string): string[] {
  const words = slug.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const stems = words
    .filter((word) => !FILLER_WORDS.has(word))
    .map((word) => word.replace(/(?<=.{3})(?:ing|ed|es|e|(?<!s)s)$/, ""));
  return unique(stems).sort(compareText);
}
