import { posix } from "node:path";
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { SearchHit, Side, Tree } from "../../core/change.js";
import { extensionsOfLanguage, extensionsWhere } from "../../core/file-types.js";
import type { CodeLocation } from "../../core/map.js";
import { chunk, groupBy, unique } from "../../support/lists.js";
import { escapeRegExp, extensionOf, truncate } from "../../support/text.js";
import { languageOf, LANGUAGES } from "../languages/index.js";
import type { Codebase } from "../resolve/codebase.js";
import type { Resolver } from "../resolve/resolver.js";
import { wordsIn } from "../syntax/nodes.js";
import { declaredOn } from "../syntax/outline.js";
import type { FileChange } from "./file-changes.js";

/** What each step of gathering the facts works with. */
export interface ReferenceContext {
  subject: AnalysisInput;
  codebases: Record<Side, Codebase>;
  resolvers: Record<Side, Resolver>;
  /** The changed source files that were parsed, by path. */
  changes: Map<string, FileChange>;
  mentions: Mentions;
}

/** Enough to share the cost of reading from git, and few enough that syntax trees do not pile up. */
const FILES_AT_ONCE = 32;
const MAX_SITE_CHARS = 160;

/** Maps over files a batch at a time, in order. */
export async function inBatches<T, R>(
  items: readonly T[],
  signal: AbortSignal | undefined,
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  for (const batch of chunk(items, FILES_AT_ONCE)) {
    signal?.throwIfAborted();
    results.push(...(await Promise.all(batch.map(work))));
  }
  return results;
}

export function siteOf(file: string, line: number, text: string, byName = false): CodeLocation {
  return { file, line, text: truncate(text.trim(), MAX_SITE_CHARS), ...(byName && { byName }) };
}

/** A stable sort with the highest score first. */
export function ranked<T>(items: Iterable<T>, scoreOf: (item: T) => number): T[] {
  const scored = [...items].map((item) => ({ item, score: scoreOf(item) }));
  return scored.sort((a, b) => b.score - a.score).map(({ item }) => item);
}

const MAX_HITS = 60_000;
/** A word with this share of a search's hits is dropped when the search is cut short. */
const CROWDING_SHARE = 0.05;
/** Longer lines are minified code or data. */
const MAX_LINE_CHARS = 1000;
/** Files in which code is registered by name. */
const WIRING = ["yml", "yaml", "xml", "toml", "properties", "ini", "cfg", "factories", "imports"];
/** The extensions of components, whose scripts can use the names of JavaScript modules. */
const COMPONENTS = extensionsWhere((type) => type.embedsScript);

/** Files of one family can use each other's names. */
export function familyOf(path: string): string {
  const extension = extensionOf(path);
  return languageOf(path)?.family ?? (COMPONENTS.includes(extension) ? "javascript" : extension);
}

/** Whether `user` could write a name that `file` declares, and mean that declaration. */
export function canName(user: string, word: string, file: string): boolean {
  if (familyOf(user) !== familyOf(file)) return false;
  const isPrivate = languageOf(file)?.folderPrivate?.test(word);
  return !isPrivate || posix.dirname(user) === posix.dirname(file);
}

export function isWiringFile(path: string): boolean {
  return WIRING.includes(extensionOf(path));
}

/** Where words stand in the head tree, as plain text. */
export class Mentions {
  /** Words that were so common that only some of their places are known. */
  readonly crowded = new Set<string>();
  readonly #hits = new Map<string, SearchHit[]>();
  readonly #declarations = new Map<string, SearchHit[]>();
  readonly #tree: Tree;
  readonly #extensions: Set<string>;

  /** Only files that can use the names of the `changed` ones are searched. */
  constructor(tree: Tree, changed: string[]) {
    const families = new Set(changed.map(familyOf));
    const related = LANGUAGES.filter((language) => families.has(language.family));
    this.#tree = tree;
    this.#extensions = new Set([
      ...related.flatMap((language) => extensionsOfLanguage(language.name)),
      ...changed.map(extensionOf),
      ...COMPONENTS,
      ...WIRING,
    ]);
  }

  of(word: string): SearchHit[] {
    return this.#hits.get(word) ?? [];
  }

  byFile(word: string): Map<string, SearchHit[]> {
    return groupBy(this.of(word), (hit) => hit.path);
  }

  /** The lines that seem to declare a word, in files that `user` could take it from. */
  declaring(word: string, user: string): SearchHit[] {
    return (this.#hits.get(word) ?? this.#declarations.get(word) ?? []).filter(
      ({ path, text }) => declares(text, word) && canName(user, word, path),
    );
  }

  /**
   * One search for all the words that have not been searched for yet. Of the `declared` ones only
   * the declarations are kept, as a method such as `toEqual` may stand on any number of lines.
   */
  async search(words: string[], declared: string[] = []): Promise<void> {
    const fresh = unique(words).filter((word) => /^\S+$/.test(word) && !this.#hits.has(word));
    if (await this.#collect(fresh, declared)) return;

    // Hits come in path order, so a common word would hide the later places of all the others.
    const others = fresh.filter((word) => this.of(word).length < MAX_HITS * CROWDING_SHARE);
    const isWhole = others.length < fresh.length && (await this.#collect(others, declared));
    const whole = new Set(isWhole ? others : []);
    for (const word of fresh) if (!whole.has(word)) this.crowded.add(word);
  }

  /** Whether the search ran to its end. */
  async #collect(words: string[], declared: string[]): Promise<boolean> {
    const patterns = [...words, ...declared];
    if (patterns.length === 0) return true;
    const anyWord = new RegExp(words.map(escapeRegExp).join("|") || "(?!)");
    const sieve = {
      path: (path: string) => this.#extensions.has(extensionOf(path)),
      line: (text: string) =>
        text.length <= MAX_LINE_CHARS &&
        (anyWord.test(text) || declared.some((word) => declares(text, word))),
    };
    const query = { patterns, match: "word", sieve, limit: MAX_HITS } as const;
    const { hits, truncated } = await this.#tree.search(query);
    const found = byWord(hits, patterns);
    for (const word of words) this.#hits.set(word, found.get(word) ?? []);
    for (const word of declared) this.#declarations.set(word, found.get(word) ?? []);
    return !truncated;
  }
}

function byWord(hits: SearchHit[], words: string[]): Map<string, SearchHit[]> {
  const found = new Map(words.map((word): [string, SearchHit[]] => [word, []]));
  // A file's name, such as `cart-item`, may be more than one word.
  const phrases = words.filter((word) => wordsIn(word)[0] !== word);
  for (const hit of hits) {
    const present = [...wordsIn(hit.text), ...phrases.filter((each) => hit.text.includes(each))];
    for (const word of new Set(present)) found.get(word)?.push(hit);
  }
  return found;
}

function declares(text: string, word: string): boolean {
  // Most lines are calls, which are ruled out here at less cost than `declaredOn` has.
  const isCall = text.includes(`.${word}(`) && !text.includes("function ");
  return !isCall && text.includes(word) && declaredOn(text)?.word === word;
}
