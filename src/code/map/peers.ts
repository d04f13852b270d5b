// Finds existing files with a name and code like a new file's, whose conventions it should follow.
import { posix } from "node:path";
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource } from "../../core/change.js";
import type { PeerFact } from "../../core/map.js";
import { isSamplePath, isTestPath } from "../../core/path-kinds.js";
import { compareText, groupBy, unique } from "../../support/lists.js";
import { splitLines } from "../../support/text.js";
import { type FileName, isCode, parseFileName } from "./file-name.js";

const MAX_PEERS_PER_FILE = 2;
/** The code of this many new files is compared, each with this many of the closest names. */
const MAX_COMPARED_FILES = 100;
const MAX_CANDIDATES = 6;
/** The share of the smaller file's identifiers that the other must have too. */
const MIN_SHARED_IDENTIFIERS = 0.3;
/** A file with fewer identifiers says too little, and is judged by its name. */
const MIN_IDENTIFIERS = 15;
const COMMENT_LINE = /^\s*(\/\/|\/?\*|#(?!include))/;
/**
 * To bound the work, only this many files before and after a new one, in path order, are compared
 * for each word of its name.
 */
const MAX_NEIGHBOURS = 20;
/** Two names are similar when they have at least this share of their words in common. */
const MIN_WORD_OVERLAP = 0.5;
/** These words only mark an interface or its implementation, as in `IStore` and `StoreImpl`. */
const ROLE_MARKERS = new Set(["i", "impl", "interface", "abstract", "base", "default"]);
/** Matches a folder's entry point, whose peers are the entry points of the sibling folders. */
const ENTRY_WORD = /^(index|main|mod|lib|init)$/;
/** Files whose names end in these words have no common structure to follow. */
const GENERIC_WORD = /^(types?|utils?|helpers?|constants|common|info|doc|d)$/;

/** Finds the existing files that each new file most resembles. Larger new files come first. */
export async function findPeers(input: AnalysisInput): Promise<PeerFact[]> {
  const added = input.reviewed
    .filter((source) => source.status === "added")
    .toSorted((a, b) => b.added - a.added)
    .flatMap((source) => comparableName(source.path));
  if (added.length === 0) return [];

  const extensions = new Set(added.map((name) => `.${name.extension}`));
  // An audit shows its files as added, and compares them with each other too.
  const tree = input.change.kind === "tree" ? input.trees.new : input.trees.old;
  const existing = remainingFiles(await tree.list(), await input.trees.new.list(), input.sources)
    .filter((path) => extensions.has(posix.extname(path).toLowerCase()))
    .toSorted(compareText)
    .flatMap(comparableName);
  const index = indexByWord(existing);
  const named = added.map((name) => ({ file: name.path, peers: closest(name, index) }));
  const compared = named.filter(({ peers }) => peers.length > 0).slice(0, MAX_COMPARED_FILES);
  const texts = await input.trees.new.read(
    unique(compared.flatMap(({ file, peers }) => [file, ...peers])),
  );
  const names = new Map([...texts].map(([path, text]) => [path, identifiersOf(text)]));
  return compared
    .map(({ file, peers }) => ({
      file,
      peers: peers
        .filter((peer) => isAlike(names.get(file), names.get(peer)))
        .slice(0, MAX_PEERS_PER_FILE),
    }))
    .filter(({ peers }) => peers.length > 0);
}

function identifiersOf(text: string): Set<string> {
  const code = splitLines(text).filter((line) => !COMMENT_LINE.test(line));
  return new Set(code.join("\n").match(/[A-Za-z_]\w{3,}/g));
}

/** Files that do the same kind of job use the same imports, types and members. */
function isAlike(own = new Set<string>(), other = new Set<string>()): boolean {
  const fewer = Math.min(own.size, other.size);
  const shared = [...own].filter((name) => other.has(name)).length;
  return fewer < MIN_IDENTIFIERS || shared >= fewer * MIN_SHARED_IDENTIFIERS;
}

/** Lists the base's files that still exist in the head, under their paths in the head. */
function remainingFiles(base: string[], head: string[], sources: ChangedSource[]): string[] {
  const renamed = new Map(sources.map(({ oldPath, path }) => [oldPath, path]));
  const inHead = new Set(head);
  return base.map((path) => renamed.get(path) ?? path).filter((path) => inHead.has(path));
}

function comparableName(path: string): FileName[] {
  const name = parseFileName(path);
  if (!isCode(name) || isTestPath(path) || isSamplePath(path)) return [];
  if (GENERIC_WORD.test(name.words.at(-1) ?? "")) return [];
  return [{ ...name, words: name.words.filter((word) => !ROLE_MARKERS.has(word)) }];
}

function keysOf(name: FileName): string[] {
  return unique([...name.words, name.words.join(" ")]).map((word) => `${word}.${name.extension}`);
}

/** Groups the files by each word of their names. Each group keeps the order of `names`. */
function indexByWord(names: FileName[]): Map<string, FileName[]> {
  const entries = names.flatMap((name) => keysOf(name).map((key) => ({ key, name })));
  const groups = groupBy(entries, ({ key }) => key);
  return new Map([...groups].map(([key, group]) => [key, group.map(({ name }) => name)]));
}

function closest(name: FileName, index: Map<string, FileName[]>): string[] {
  const candidates = keysOf(name).flatMap((key) => around(index.get(key) ?? [], name.path));
  return unique(candidates)
    .filter(({ path }) => path !== name.path)
    .map((other) => ({ other, likeness: likeness(name, other) }))
    .filter((each) => each.likeness > 0)
    .map(({ other, likeness }) => ({ path: other.path, score: likeness + nearness(name, other) }))
    .toSorted((a, b) => b.score - a.score || compareText(a.path, b.path))
    .slice(0, MAX_CANDIDATES)
    .map(({ path }) => path);
}

/** Returns the entries around a path in a sorted list, which are the nearest in the folder tree. */
function around(sorted: FileName[], path: string): FileName[] {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if ((sorted[middle]?.path ?? "") < path) low = middle + 1;
    else high = middle;
  }
  return sorted.slice(Math.max(0, low - MAX_NEIGHBOURS), low + MAX_NEIGHBOURS);
}

/** Scores how similar two names are, from 0 for unrelated names up to 2. */
function likeness(a: FileName, b: FileName): number {
  if (ENTRY_WORD.test(a.words.join()) || ENTRY_WORD.test(b.words.join())) {
    const inSiblingFolders = posix.dirname(a.folder) === posix.dirname(b.folder);
    return inSiblingFolders && a.words.join() === b.words.join() ? 1 : 0;
  }
  const shared = unique(a.words).filter((word) => b.words.includes(word));
  const overlap = shared.length / unique([...a.words, ...b.words]).length;
  if (a.words.at(-1) === b.words.at(-1)) return 1 + overlap;
  return overlap >= MIN_WORD_OVERLAP ? overlap : 0;
}

/** Scores 1 for the same folder, and less for each step from one folder to the other. */
function nearness(a: FileName, b: FileName): number {
  const first = a.folder.split("/");
  const second = b.folder.split("/");
  const fork = first.findIndex((segment, depth) => segment !== second[depth]);
  const common = fork === -1 ? first.length : fork;
  return 1 / (1 + first.length + second.length - 2 * common);
}
