import type { SearchHit, SearchQuery } from "../core/change.js";
import { isNotebookPath } from "../core/path-kinds.js";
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
import { complaintOf } from "./spawn.js";

/** `--text`, because attributes or one NUL byte would make git skip a source file. */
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
/** A search that prints more, or takes longer, is cut off and says so. */
const GREP_LIMITS = { maxBytes: 32 * 1024 * 1024, timeoutMs: 60_000 };
/** An expression has a limit to its size. */
const WORDS_PER_EXPRESSION = 400;
/** `<tree>:<file number>␀<line number>␀<text>`, for each matching line. */
const MATCH = /(?:^|\n)[0-9a-f]+:(\d+)\0(\d+)\0([^\n]*)/g; // oxlint-disable-line no-control-regex

const codeBlobs = createMemo<string>();

/** Git finds the lines. Their files are then read, to drop binaries and to decode the text. */
export async function searchListed(
  objects: Objects,
  listing: Listing,
  query: SearchQuery,
): Promise<{ hits: SearchHit[]; truncated: boolean }> {
  const all = [...listing.keys()];
  const paths = all.filter(selector(query.paths ?? [], all)).filter(query.sieve?.path ?? Boolean);
  const { places, wasCut } = await grep(objects, listing, paths, query);
  const byPath = groupBy(places, ({ path }) => path);
  const hits: SearchHit[] = [];
  for (const batch of chunk([...byPath.keys()], query.limit + 1)) {
    for (const [path, text] of await readListed(objects, listing, batch)) {
      const lines = splitLines(text);
      for (const { line } of byPath.get(path) ?? []) {
        hits.push({ path, line, text: lines[line - 1] ?? "" });
      }
      if (hits.length > query.limit) return { hits: hits.slice(0, query.limit), truncated: true };
    }
  }
  return { hits, truncated: wasCut };
}

async function grep(
  objects: Objects,
  listing: Listing,
  paths: string[],
  query: SearchQuery,
): Promise<{ places: Omit<SearchHit, "text">[]; wasCut: boolean }> {
  const patterns = query.patterns.flatMap(splitLines).filter((pattern) => pattern !== "");
  if (patterns.length === 0 || paths.length === 0) return { places: [], wasCut: false };
  const blobs = await searchedBlobs(objects, listing, paths);
  const result = await runGrep(objects, numberedTree(objects, blobs), { ...query, patterns });
  const places = [...result.stdout.toString().matchAll(MATCH)]
    .filter(([, , , text = ""]) => query.sieve?.line(text) ?? true)
    .map(([, file, line]) => ({ path: paths[Number(file)] ?? "", line: Number(line) }));
  return { places, wasCut: result.stopped !== undefined };
}

/** Git is given a notebook's code in place of its JSON, so that no output is ever a hit. */
async function searchedBlobs(
  objects: Objects,
  listing: Listing,
  paths: string[],
): Promise<string[]> {
  const code = await readListed(objects, listing, paths.filter(isNotebookPath));
  return paths.map((path) => {
    const id = listing.get(path)?.id ?? "";
    if (!isNotebookPath(path)) return id;
    return codeBlobs(objects, id, () =>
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

  // Git reads each file once for each pattern, so many words are far quicker as one expression.
  // A git that was built without Perl's expressions refuses it, and gets the words one by one.
  if (query.match === "word" && query.patterns.length > 1) {
    const result = await attempt(["-P"], wordExpressions(query.patterns));
    if (hasAnswered(result)) return result;
  }
  const result = await attempt(MATCH_FLAGS[query.match], query.patterns);
  if (hasAnswered(result)) return result;
  if (query.match !== "regex") throw gitFailure(common, result);
  throw new UsageError(
    `The pattern cannot be searched for: ${complaintOf(result)}`,
    "Write it as a POSIX extended regular expression.",
  );
}

function hasAnswered({ code, stopped }: ProcessResult): boolean {
  return code === 0 || code === 1 || stopped !== undefined;
}

/** Perl expressions that together match what `-F -w` would. */
function wordExpressions(words: readonly string[]): string[] {
  const batches = chunk(unique(words).sort(compareText), WORDS_PER_EXPRESSION);
  return batches.map((batch) => String.raw`(?<!\w)${anyOf(batch)}(?!\w)`);
}

/** Words that start alike share a branch, so that one character rules most of them out. */
function anyOf(words: string[]): string {
  const literal = (text: string): string => text.replace(/[^\w\P{ASCII}]/gu, "\\$&");
  if (words.length === 1) return literal(words[0] ?? "");
  const byFirst = groupBy(words, ([first = ""]) => first);
  const branches = [...byFirst].map(
    ([first, same]) => literal(first) + anyOf(same.map((word) => word.slice(first.length))),
  );
  return branches.length > 1 ? `(?:${branches.join("|")})` : branches.join("");
}
