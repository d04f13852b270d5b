import { UsageError } from "../core/errors.js";
import { chunk, groupBy } from "../core/lists.js";
import { splitLines } from "../core/text.js";
import type { SearchHit, SearchQuery } from "../core/trees.js";
import { asLines } from "./batch.js";
import { type Listing, readListed } from "./listing.js";
import { numberedTree, type Objects } from "./objects.js";
import { gitFailure, tryGit } from "./run.js";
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
/** `<tree>:<file number>␀<line number>␀`, before the text of each matching line. */
const MATCH = /(?:^|\n)[0-9a-f]+:(\d+)\0(\d+)\0/g; // oxlint-disable-line no-control-regex

/** Git finds the lines. Their files are then read, to drop binaries and to decode the text. */
export async function searchListed(
  objects: Objects,
  listing: Listing,
  query: SearchQuery,
): Promise<{ hits: SearchHit[]; truncated: boolean }> {
  const all = [...listing.keys()];
  const paths = all.filter(selector(query.paths ?? [], all));
  const { places, wasCut } = await grep(objects, listing, paths, query);
  const byPath = groupBy(places, ({ path }) => path);
  const hits: SearchHit[] = [];
  for (const batch of chunk([...byPath.keys()], query.limit + 1)) {
    for (const [path, text] of await readListed(objects, listing, batch)) {
      const lines = splitLines(text);
      for (const { line } of byPath.get(path) ?? [])
        hits.push({ path, line, text: lines[line - 1] ?? "" });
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
  const blobs = paths.map((path) => listing.get(path)?.id ?? "");
  const flags = [...MATCH_FLAGS[query.match], ...(query.ignoreCase ? ["-i"] : [])];
  const args = [...GREP, ...flags, numberedTree(objects, blobs), "--"];
  const result = await tryGit(objects, args, { ...GREP_LIMITS, input: asLines(patterns) });
  const hasAnswered = result.code === 0 || result.code === 1 || result.stopped !== undefined;
  if (!hasAnswered && query.match === "regex") {
    throw new UsageError(
      `The pattern cannot be searched for: ${complaintOf(result)}`,
      "Write it as a POSIX extended regular expression.",
    );
  }
  if (!hasAnswered) throw gitFailure(args, result);
  const places = [...result.stdout.toString("latin1").matchAll(MATCH)].map(([, file, line]) => ({
    path: paths[Number(file)] ?? "",
    line: Number(line),
  }));
  return { places, wasCut: result.stopped !== undefined };
}
