// Finds the team's write-ups of solved problems, in `docs/solutions/`, that relate to a change.
import { posix } from "node:path";
import type { FileSource } from "../core/change.js";
import type { ChangeMap } from "../core/map.js";
import type { Memory } from "../core/memory.js";
import { compareText, sumOf, unique } from "../support/lists.js";
import { truncate } from "../support/text.js";

const SOLUTION_PATH = /^docs\/solutions\/(?!(?:.*\/)?readme\.md$).+\.md$/i;
const MAX_FILES_READ = 500;
const MAX_SOLUTIONS = 3;
const MAX_SOLUTION_CHARS = 3000;
/** Names that are too common to show that a write-up is about this change. */
const COMMON_NAME = /^(?:index|main|mod|lib|src|app|utils?|types?|tests?|init|readme|package)$/;
/**
 * A name of two words, such as `retryPayment` or `retry_payment`, does not occur in prose by
 * chance.
 */
const COMPOUND_NAME = /[a-z][A-Z]|[A-Za-z]_[A-Za-z]/;
const TOPIC_FIELD = /^(?:tags|modules?|components?):.*(?:\r?\n\s*- .*)*/gim;

/**
 * The write-ups that mention a changed file or symbol, or list it as a topic. The best match comes
 * first.
 */
export async function matchingSolutions(
  files: FileSource,
  map: ChangeMap,
): Promise<Memory["solutions"]> {
  const paths = (await files.list())
    .filter((path) => SOLUTION_PATH.test(path))
    .slice(0, MAX_FILES_READ);
  if (paths.length === 0) return [];
  const terms = searchTermsOf(map);
  return [...(await files.read(paths))]
    .map(([path, text]) => ({ path, text, score: scoreOf(text, terms) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || compareText(a.path, b.path))
    .slice(0, MAX_SOLUTIONS)
    .map(({ path, text }) => ({ path, text: truncate(text.trim(), MAX_SOLUTION_CHARS) }));
}

interface SearchTerms {
  /** Names that count anywhere in a write-up. */
  names: Set<string>;
  /** Words that count only in a write-up's `tags`, `module` or `component` field. */
  topics: Set<string>;
}

function searchTermsOf({ files, symbols }: ChangeMap): SearchTerms {
  const paths = files.map(({ path }) => path);
  const stemOf = (name: string): string => name.toLowerCase().replace(/\..*|^_+|_+$/g, "");
  const isDistinctive = (name: string): boolean => !COMMON_NAME.test(stemOf(name));
  const fileNames = paths.map((path) => posix.basename(path)).filter((name) => name.includes("."));
  const symbolNames = symbols.items.map(({ name }) => name.split(".").at(-1) ?? name);
  return {
    names: new Set([
      ...paths.filter((path) => path.includes("/")),
      ...fileNames.filter(isDistinctive),
      ...symbolNames.filter((name) => COMPOUND_NAME.test(name)),
    ]),
    topics: new Set(paths.flatMap((path) => path.split("/").filter(isDistinctive).map(stemOf))),
  };
}

function scoreOf(text: string, { names, topics }: SearchTerms): number {
  const mentions = unique([...(text.match(/[\w./@-]*\w/g) ?? []), ...(text.match(/\w+/g) ?? [])]);
  const topicText = (text.match(TOPIC_FIELD) ?? []).join("\n").replace(/^\w+:/gm, "");
  const tags = unique(topicText.toLowerCase().match(/\w[\w-]*/g) ?? []);
  return (
    sumOf(mentions, (mention) => (names.has(mention) ? 2 : 0)) +
    sumOf(tags, (tag) => (topics.has(tag) ? 1 : 0))
  );
}
