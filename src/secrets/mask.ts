// Masks text. It hides more than SEC-01 reports, since a needless mask costs less than a leak.
import type { SearchHit, SearchQuery, Tree, Trees } from "../core/change.js";
import { unique } from "../support/lists.js";
import { escapeRegExp, splitLines } from "../support/text.js";
import { findSecrets } from "./detect.js";
import type { TextRange } from "./secret.js";
import { valuesNearNames } from "./near-names.js";
import { MIN_VALUE_CHARS } from "./randomness.js";
import { withRecentResults } from "./recent.js";
import { type RepeatFinder, repeatFinder } from "./repeats.js";
import { containsMask, MASK } from "./secret-files.js";

type Mask = (text: string) => Promise<string>;

/** Replaces a mask while matching. No pattern contains it, and it is not a word boundary. */
const MASK_SENTINEL = "\0";
const PRINTABLE = /^[ -~]+$/;

const secretRanges = withRecentResults(async (text): Promise<readonly TextRange[]> => {
  const byFormat = (await findSecrets(text)).flatMap((secret) => secret.ranges);
  return [...byFormat, ...valuesNearNames(text)];
});

/**
 * Replaces each secret, and every other occurrence of its value, with a mask. `known` finds values
 * that were detected in other texts. Line numbers and all other text stay the same.
 */
export async function maskSecrets(text: string, known?: RepeatFinder): Promise<string> {
  if (text.length < MIN_VALUE_CHARS) return text;
  const found = await secretRanges(text);
  const repeats = repeatFinder(found.map(({ start, end }) => text.slice(start, end)))(text);
  const ranges = [...found, ...repeats, ...(known?.(text) ?? [])];
  let masked = "";
  let copiedTo = 0;
  for (const { start, end } of ranges.sort((a, b) => a.start - b.start)) {
    const overlapsLast = start < copiedTo;
    if (!overlapsLast) masked += text.slice(copiedTo, start) + MASK;
    copiedTo = Math.max(copiedTo, end);
  }
  return masked + text.slice(copiedTo);
}

/** The secret values that can be detected from this text alone. */
export async function secretValues(text: string): Promise<string[]> {
  return (await secretRanges(text)).map(({ start, end }) => text.slice(start, end));
}

/** Wraps the trees for a model, so that no read or search result depends on a secret's value. */
export function maskedTrees(trees: Trees, mask: Mask): Trees {
  return {
    old: maskedTree(trees.old, mask),
    new: maskedTree(trees.new, mask),
    async history(path, limit) {
      const commits = await trees.history(path, limit);
      return Promise.all(
        commits.map(async (commit) => ({ ...commit, subject: await mask(commit.subject) })),
      );
    },
  };
}

export function maskedTree(tree: Tree, mask: Mask): Tree {
  const read: Tree["read"] = async (paths) => {
    const masked = new Map<string, string>();
    for (const [path, text] of await tree.read(paths)) masked.set(path, await mask(text));
    return masked;
  };
  return {
    list: () => tree.list(),
    read,
    search: (query) => searchMasked(tree, read, query),
  };
}

/**
 * Searches and drops the hits that matched inside a secret. Those must not count towards the limit
 * or set `truncated`, since either would let a model confirm a guess at the secret.
 */
async function searchMasked(
  tree: Tree,
  readMasked: Tree["read"],
  query: SearchQuery,
): ReturnType<Tree["search"]> {
  for (let limit = query.limit + 1; ; limit *= 2) {
    const found = await tree.search({ ...query, limit });
    const visible = await visibleHits(readMasked, found.hits, query);
    const isFull = visible.length > query.limit;
    if (isFull || found.hits.length < limit) {
      return { hits: visible.slice(0, query.limit), truncated: isFull || found.truncated };
    }
  }
}

async function visibleHits(
  readMasked: Tree["read"],
  hits: SearchHit[],
  query: SearchQuery,
): Promise<SearchHit[]> {
  const texts = await readMasked(unique(hits.map((hit) => hit.path)));
  const lines = new Map([...texts].map(([path, text]) => [path, splitLines(text)]));
  return hits.flatMap((hit) => {
    const text = lines.get(hit.path)?.[hit.line - 1];
    if (text === undefined) return [];
    return !containsMask(text) || matchesBesideMask(text, query) ? [{ ...hit, text }] : [];
  });
}

/** Whether the line matches the query regardless of what its masks hide. */
function matchesBesideMask(line: string, query: SearchQuery): boolean {
  const literals = query.match === "regex" ? query.patterns.flatMap(literalsOf) : query.patterns;
  const visible = line.replaceAll(MASK, MASK_SENTINEL);
  return literals
    .filter((literal) => PRINTABLE.test(literal))
    .map(escapeRegExp)
    .map((source) => (query.match === "word" ? `(?<![\\w\\0])${source}(?![\\w\\0])` : source))
    .some((source) => new RegExp(source, query.ignoreCase ? "i" : "").test(visible));
}

/**
 * The alternatives of a regular expression that are plain text. Any other kind could be crafted to
 * match the masked line always, but the real line only when it guesses the secret.
 */
function literalsOf(regex: string): string[] {
  const mayNestAlternatives = /[([]|\\\|/.test(regex);
  if (mayNestAlternatives) return [];
  return regex.split("|").filter((alternative) => escapeRegExp(alternative) === alternative);
}

/** A copy of plain data with the secrets masked in every string. */
export async function maskStrings<T>(value: T, known?: RepeatFinder): Promise<T> {
  if (typeof value === "string") return (await maskSecrets(value, known)) as T;
  if (Array.isArray(value)) {
    return (await Promise.all(value.map((item: unknown) => maskStrings(item, known)))) as T;
  }
  if (typeof value !== "object" || value === null) return value;
  const values = await maskStrings<unknown[]>(Object.values(value), known);
  return Object.fromEntries(Object.keys(value).map((key, index) => [key, values[index]])) as T;
}
