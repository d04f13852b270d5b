import { unique } from "../../core/lists.js";
import { containsMask, MASK } from "../../core/mask.js";
import { splitLines } from "../../core/text.js";
import type { SearchHit, SearchQuery, Tree, Trees } from "../../core/trees.js";
import { escapeRegExp } from "../syntax/words.js";

type Mask = (text: string) => Promise<string>;

/** The trees as a model may see them: nothing that they answer depends on a secret's value. */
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

function maskedTree(tree: Tree, mask: Mask): Tree {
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

/** A hidden hit must not use up the limit or set `truncated`, as either would confirm a guess. */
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

/** Stands for a mask while matching. No literal holds it, and it is no edge of a word. */
const HOLE = "\0";
const PRINTABLE = /^[ -~]+$/;

/** Whether the line would have been a hit whatever stood behind its masks. */
function matchesBesideMask(line: string, query: SearchQuery): boolean {
  const literals = query.match === "regex" ? query.patterns.flatMap(literalsOf) : query.patterns;
  const visible = line.replaceAll(MASK, HOLE);
  return literals
    .filter((literal) => PRINTABLE.test(literal))
    .map(escapeRegExp)
    .map((source) => (query.match === "word" ? `(?<![\\w\\0])${source}(?![\\w\\0])` : source))
    .some((source) => new RegExp(source, query.ignoreCase ? "i" : "").test(visible));
}

/**
 * The alternatives of a regular expression that are plain text. Any other could be built to match
 * the masked line always, and the real one only for a right guess.
 */
function literalsOf(regex: string): string[] {
  const mayNestAlternatives = /[([]|\\\|/.test(regex);
  if (mayNestAlternatives) return [];
  return regex.split("|").filter((alternative) => escapeRegExp(alternative) === alternative);
}
