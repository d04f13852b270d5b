// Searches the head tree for names as plain text, in the files that could refer to them.
import { posix } from "node:path";
import type { SearchHit, Tree } from "../../core/change.js";
import { extensionsOfLanguage, extensionsWhere } from "../../core/file-types.js";
import { groupBy, unique } from "../../support/lists.js";
import { escapeRegExp, extensionOf } from "../../support/text.js";
import { languageOf, LANGUAGES } from "../languages/index.js";
import { wordsIn } from "../syntax/nodes.js";
import { declaredOn } from "../syntax/outline.js";

const MAX_HITS = 60_000;
/**
 * When a search reaches its limit, it is run again without the words that have this share of it.
 */
const COMMON_WORD_SHARE = 0.05;
/** Longer lines are minified code or data. */
const MAX_LINE_CHARS = 1000;
/** The extensions of configuration files that refer to classes and functions by name. */
const WIRING_EXTENSIONS = [
  "yml",
  "yaml",
  "xml",
  "toml",
  "properties",
  "ini",
  "cfg",
  "factories",
  "imports",
];
/** The extensions of components, whose scripts can use the names of JavaScript modules. */
const COMPONENT_EXTENSIONS = extensionsWhere((type) => type.embedsScript);

/** Returns a file's language family. Files of one family can use each other's names. */
export function familyOf(path: string): string {
  const extension = extensionOf(path);
  return (
    languageOf(path)?.family ??
    (COMPONENT_EXTENSIONS.includes(extension) ? "javascript" : extension)
  );
}

/** Whether the file `user` is able to refer to the name `word` that `file` declares. */
export function canName(user: string, word: string, file: string): boolean {
  if (familyOf(user) !== familyOf(file)) return false;
  const isPrivate = languageOf(file)?.folderPrivate?.test(word);
  return !isPrivate || posix.dirname(user) === posix.dirname(file);
}

export function isWiringFile(path: string): boolean {
  return WIRING_EXTENSIONS.includes(extensionOf(path));
}

/** The lines of the head tree on which given words occur, found by a plain text search. */
export class Mentions {
  /** The words whose search reached its limit, so that only some of their lines are known. */
  readonly incomplete = new Set<string>();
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
      ...COMPONENT_EXTENSIONS,
      ...WIRING_EXTENSIONS,
    ]);
  }

  of(word: string): SearchHit[] {
    return this.#hits.get(word) ?? [];
  }

  byFile(word: string): Map<string, SearchHit[]> {
    return groupBy(this.of(word), (hit) => hit.path);
  }

  /** Lists the lines that seem to declare a word, in the files whose names `user` can refer to. */
  declaring(word: string, user: string): SearchHit[] {
    return (this.#hits.get(word) ?? this.#declarations.get(word) ?? []).filter(
      ({ path, text }) => declares(text, word) && canName(user, word, path),
    );
  }

  /**
   * Searches at once for all the words that have not been searched for yet. For the `declared`
   * words only declarations are kept, since a method such as `toEqual` may be called on any number
   * of lines.
   */
  async search(words: string[], declared: string[] = []): Promise<void> {
    const fresh = unique(words).filter((word) => /^\S+$/.test(word) && !this.#hits.has(word));
    if (await this.#collect(fresh, declared)) return;

    // Hits come in path order, so a common word would hide the later places of all the others.
    const others = fresh.filter((word) => this.of(word).length < MAX_HITS * COMMON_WORD_SHARE);
    const isWhole = others.length < fresh.length && (await this.#collect(others, declared));
    const whole = new Set(isWhole ? others : []);
    for (const word of fresh) if (!whole.has(word)) this.incomplete.add(word);
  }

  /** Runs one search and stores its hits. Returns false if it stopped at the limit. */
  async #collect(words: string[], declared: string[]): Promise<boolean> {
    const patterns = [...words, ...declared];
    if (patterns.length === 0) return true;
    const anyWord = new RegExp(words.map(escapeRegExp).join("|") || "(?!)");
    const prefilter = {
      path: (path: string) => this.#extensions.has(extensionOf(path)),
      line: (text: string) =>
        text.length <= MAX_LINE_CHARS &&
        (anyWord.test(text) || declared.some((word) => declares(text, word))),
    };
    const query = { patterns, match: "word", prefilter, limit: MAX_HITS } as const;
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
  // Most lines are calls, and ruling them out here is cheaper than calling `declaredOn`.
  const isCall = text.includes(`.${word}(`) && !text.includes("function ");
  return !isCall && text.includes(word) && declaredOn(text)?.word === word;
}
