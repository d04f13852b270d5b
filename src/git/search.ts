// Searches the files of a git tree with `git grep`.
import type { SearchHit, SearchQuery } from "../core/change.js";
import { isBinaryAsset, isNotebookPath } from "../core/path-kinds.js";
import { UsageError } from "../support/errors.js";
import { chunk, compareText, groupBy, unique } from "../support/lists.js";
import type { ProcessResult } from "../support/process.js";
import { splitLines } from "../support/text.js";
import { type Listing, readListed } from "./listing.js";
import {
  createMemo,
  gitFailure,
  numberedTree,
  type Objects,
  tryGit,
  writeObject,
} from "./objects.js";
import { asLines } from "./parse.js";
import { selector } from "./selection.js";
import { gitErrorText } from "./spawn.js";

/** Without `--text`, an attribute or a single NUL byte would make git skip a source file. */
const GREP = [
  "grep",
  "--text",
  "-z",
  "-n",
  "--no-column",
  "--no-color",
  "--no-textconv",
  "-f",
  "-",
];
const MATCH_FLAGS = { word: ["-F", "-w"], text: ["-F"], regex: ["-E"] };
/** A search that prints more or takes longer is stopped, and its result is marked truncated. */
const GREP_LIMITS = { maxBytes: 32 * 1024 * 1024, timeoutMs: 60_000 };
/** Words are batched because the size of a regular expression is limited. */
const WORDS_PER_EXPRESSION = 400;
/** `<tree>:<file number>␀<line number>␀<text>`, for each matching line. */
const MATCH = /[0-9a-f]+:(\d+)\0(\d+)\0([^\n]*)\n/gy; // oxlint-disable-line no-control-regex
/** Such a line reads the same in every encoding that git can search. */
const PLAIN_LINE = /^[\t -~]*$/;

const cachedCodeBlob = createMemo<string>();

/**
 * Git finds the matching lines. Reading their files drops binaries and decodes the text properly,
 * but it is slow, so lines of plain ASCII are taken as they are.
 */
export async function searchListed(
  objects: Objects,
  listing: Listing,
  query: SearchQuery,
): Promise<{ hits: SearchHit[]; truncated: boolean }> {
  const all = [...listing.keys()];
  const isSelected = selector(query.paths ?? [], all);
  const isWanted = query.prefilter?.path ?? Boolean;
  const paths = all.filter((path) => isWanted(path) && !isBinaryAsset(path) && isSelected(path));
  const { printed, wasTruncated } = await grep(objects, listing, paths, query);
  // The lines of a file that cannot be read must not use up the limit.
  const needsReading = ([, lines]: [string, SearchHit[]]): boolean =>
    printed.length > query.limit || lines.some(({ text }) => !PLAIN_LINE.test(text));
  const hits: SearchHit[] = [];
  for (const batch of chunk([...groupBy(printed, ({ path }) => path)], query.limit + 1)) {
    const toRead = new Set(batch.filter(needsReading).map(([path]) => path));
    const texts = await readListed(objects, listing, [...toRead]);
    for (const [path, lines] of batch) {
      for (const hit of toRead.has(path) ? decoded(lines, texts.get(path)) : lines) hits.push(hit);
      if (hits.length > query.limit) return { hits: hits.slice(0, query.limit), truncated: true };
    }
  }
  return { hits, truncated: wasTruncated };
}

function decoded(hits: SearchHit[], text: string | undefined): SearchHit[] {
  if (text === undefined) return [];
  const lines = splitLines(text);
  return hits.map((hit) => ({ ...hit, text: lines[hit.line - 1] ?? "" }));
}

async function grep(
  objects: Objects,
  listing: Listing,
  paths: string[],
  query: SearchQuery,
): Promise<{ printed: SearchHit[]; wasTruncated: boolean }> {
  const patterns = query.patterns.flatMap(splitLines).filter((pattern) => pattern !== "");
  if (patterns.length === 0 || paths.length === 0) return { printed: [], wasTruncated: false };
  const blobs = await searchedBlobs(objects, listing, paths);
  const result = await runGrep(objects, numberedTree(objects, blobs), { ...query, patterns });
  const printed: SearchHit[] = [];
  for (const [, file, line, ending = ""] of result.stdout.toString().matchAll(MATCH)) {
    const text = ending.endsWith("\r") ? ending.slice(0, -1) : ending;
    if (query.prefilter?.line(text) ?? true) {
      printed.push({ path: paths[Number(file)] ?? "", line: Number(line), text });
    }
  }
  return { printed, wasTruncated: result.stopped !== undefined };
}

/** The blob to search for each path. A notebook is replaced by its code, so outputs never match. */
async function searchedBlobs(
  objects: Objects,
  listing: Listing,
  paths: string[],
): Promise<string[]> {
  const code = await readListed(objects, listing, paths.filter(isNotebookPath));
  return paths.map((path) => {
    const id = listing.get(path)?.id ?? "";
    if (!isNotebookPath(path)) return id;
    return cachedCodeBlob(objects, id, () =>
      writeObject(objects, "blob", Buffer.from(code.get(path) ?? "")),
    );
  });
}

async function runGrep(objects: Objects, tree: string, query: SearchQuery): Promise<ProcessResult> {
  const common = [...GREP, ...(query.ignoreCase ? ["-i"] : [])];
  const attempt = (flags: string[], patterns: readonly string[]): Promise<ProcessResult> =>
    tryGit(objects, [...common, ...flags, tree, "--"], {
      ...GREP_LIMITS,
      input: asLines(patterns),
    });

  // Git scans each file once per pattern, so many words are much faster as one expression. A git
  // built without Perl regular expressions rejects it, and then we pass the words separately.
  if (query.match === "word" && query.patterns.length > 1) {
    const result = await attempt(["-P"], wordExpressions(query.patterns));
    if (didSearch(result)) return result;
  }
  const result = await attempt(MATCH_FLAGS[query.match], query.patterns);
  if (didSearch(result)) return result;
  if (query.match !== "regex") throw gitFailure(common, result);
  throw new UsageError(
    `The pattern cannot be searched for: ${gitErrorText(result)}`,
    "Write it as a POSIX extended regular expression.",
  );
}

function didSearch({ code, stopped }: ProcessResult): boolean {
  return code === 0 || code === 1 || stopped !== undefined;
}

/** Perl expressions that together match what `-F -w` would. */
function wordExpressions(words: readonly string[]): string[] {
  const batches = chunk(unique(words).sort(compareText), WORDS_PER_EXPRESSION);
  return batches.map((batch) => String.raw`(?<!\w)${anyOf(batch)}(?!\w)`);
}

/**
 * Builds an alternation in which words with a common prefix share a branch, so that one character
 * rules most of them out.
 */
function anyOf(words: string[]): string {
  const literal = (text: string): string => text.replace(/[^\w\P{ASCII}]/gu, "\\$&");
  if (words.length === 1) return literal(words[0] ?? "");
  const byFirst = groupBy(words, ([first = ""]) => first);
  const branches = [...byFirst].map(
    ([first, same]) => literal(first) + anyOf(same.map((word) => word.slice(first.length))),
  );
  return branches.length > 1 ? `(?:${branches.join("|")})` : branches.join("");
}
