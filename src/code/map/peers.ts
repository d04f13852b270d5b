import { posix } from "node:path";
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource } from "../../core/change.js";
import type { PeerFact } from "../../core/map.js";
import { isSamplePath, isTestPath } from "../../core/path-kinds.js";
import { compareText, groupBy, unique } from "../../support/lists.js";
import { type FileName, isCode, parseFileName } from "./roles.js";

const PEERS_PER_FILE = 2;
/** Of the files that share a word with a new one, this many on each side of it are compared. */
const NEIGHBOURS = 20;
/** Stems are similar when they have this share of their words in common. */
const SIMILAR_STEM = 0.5;
/** Words that mark an interface or its implementation: `IStore`, `StoreImpl`, `base_store`. */
const ROLE_MARKERS = new Set(["i", "impl", "interface", "abstract", "base", "default"]);
/** The entry to a folder, whose peers are the entries to the folders beside it. */
const ENTRY_WORD = /^(index|main|mod|lib|init)$/;
/** Files that end in these words have no common shape to follow. */
const SHAPELESS_WORD = /^(types?|utils?|helpers?|constants|common|info|doc|d)$/;

/** The existing files that each new file most likely takes after, larger new files first. */
export async function findPeers(subject: AnalysisInput): Promise<PeerFact[]> {
  const added = subject.reviewed
    .filter((source) => source.status === "added")
    .toSorted((a, b) => b.added - a.added)
    .flatMap((source) => comparableName(source.path));
  if (added.length === 0) return [];

  const extensions = new Set(added.map((name) => `.${name.extension}`));
  const existing = survivors(await subject.trees.old.list(), subject.sources)
    .filter((path) => extensions.has(posix.extname(path).toLowerCase()))
    .toSorted(compareText)
    .flatMap(comparableName);
  const index = indexByWord(existing);
  return added
    .map((name) => ({ file: name.path, peers: closest(name, index) }))
    .filter(({ peers }) => peers.length > 0);
}

/** The base's files that the head still has, under the names that they have there. */
function survivors(paths: string[], sources: ChangedSource[]): string[] {
  const changes = new Map(sources.map((source) => [source.oldPath ?? source.path, source]));
  return paths
    .filter((path) => changes.get(path)?.status !== "deleted")
    .map((path) => changes.get(path)?.path ?? path);
}

function comparableName(path: string): FileName[] {
  const name = parseFileName(path);
  if (!isCode(name) || isTestPath(path) || isSamplePath(path)) return [];
  if (SHAPELESS_WORD.test(name.words.at(-1) ?? "")) return [];
  return [{ ...name, words: name.words.filter((word) => !ROLE_MARKERS.has(word)) }];
}

function keysOf(name: FileName): string[] {
  return unique([...name.words, name.words.join(" ")]).map((word) => `${word}.${name.extension}`);
}

/** Each list keeps the order of `names`. */
function indexByWord(names: FileName[]): Map<string, FileName[]> {
  const entries = names.flatMap((name) => keysOf(name).map((key) => ({ key, name })));
  const groups = groupBy(entries, ({ key }) => key);
  return new Map([...groups].map(([key, group]) => [key, group.map(({ name }) => name)]));
}

function closest(name: FileName, index: Map<string, FileName[]>): string[] {
  const candidates = keysOf(name).flatMap((key) => around(index.get(key) ?? [], name.path));
  return unique(candidates)
    .map((other) => ({ other, likeness: likeness(name, other) }))
    .filter((each) => each.likeness > 0)
    .map(({ other, likeness }) => ({ path: other.path, score: likeness + nearness(name, other) }))
    .toSorted((a, b) => b.score - a.score || compareText(a.path, b.path))
    .slice(0, PEERS_PER_FILE)
    .map(({ path }) => path);
}

/** The entries that a sorted list has next to a path, which are the nearest in the tree. */
function around(sorted: FileName[], path: string): FileName[] {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if ((sorted[middle]?.path ?? "") < path) low = middle + 1;
    else high = middle;
  }
  return sorted.slice(Math.max(0, low - NEIGHBOURS), low + NEIGHBOURS);
}

/** How alike two names are: 0 if they are unrelated, and up to 2. */
function likeness(a: FileName, b: FileName): number {
  if (ENTRY_WORD.test(a.words.join()) || ENTRY_WORD.test(b.words.join())) {
    const areCousins = posix.dirname(a.folder) === posix.dirname(b.folder);
    return areCousins && a.words.join() === b.words.join() ? 1 : 0;
  }
  const shared = unique(a.words).filter((word) => b.words.includes(word));
  const overlap = shared.length / unique([...a.words, ...b.words]).length;
  if (a.words.at(-1) === b.words.at(-1)) return 1 + overlap;
  return overlap >= SIMILAR_STEM ? overlap : 0;
}

/** 1 in the same folder, and less with each step from one folder to the other. */
function nearness(a: FileName, b: FileName): number {
  const first = a.folder.split("/");
  const second = b.folder.split("/");
  const fork = first.findIndex((segment, depth) => segment !== second[depth]);
  const common = fork === -1 ? first.length : fork;
  return 1 / (1 + first.length + second.length - 2 * common);
}
