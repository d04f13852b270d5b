import { groupBy, unique } from "../../../core/lists.js";
import type { SearchHit, Tree } from "../../../core/trees.js";
import { extensionOf, LANGUAGES, languageOf } from "../../syntax/languages/index.js";
import { wordsIn } from "../../syntax/words.js";

const MOST_HITS = 60_000;
/** A word with this share of a search's hits is dropped when the search is cut short. */
const CROWDING_SHARE = 0.05;
/** Longer lines are minified code or data. */
const MOST_LINE_CHARS = 1000;
/** Files in which code is registered by name. */
const WIRING = ["yml", "yaml", "xml", "toml", "properties", "ini", "cfg", "factories", "imports"];
/** Files that hold another language's code. */
const COMPONENTS = ["vue", "svelte", "astro"];

/** Files of one family can use each other's names. */
export function familyOf(path: string): string {
  const extension = extensionOf(path);
  return languageOf(path)?.family ?? (COMPONENTS.includes(extension) ? "javascript" : extension);
}

export function isWiringFile(path: string): boolean {
  return WIRING.includes(extensionOf(path));
}

/** Where words stand in the head tree, as plain text. */
export class Mentions {
  /** Words that were so common that only some of their places are known. */
  readonly crowded = new Set<string>();
  readonly #hits = new Map<string, SearchHit[]>();
  readonly #tree: Tree;
  readonly #paths: string[];

  /** Only files that can use the names of the `changed` ones are searched. */
  constructor(tree: Tree, changed: string[]) {
    const families = new Set(changed.map(familyOf));
    const related = LANGUAGES.filter((language) => families.has(language.family));
    const extensions = [
      ...related.flatMap((language) => language.extensions),
      ...changed.map(extensionOf),
      ...COMPONENTS,
      ...WIRING,
    ];
    this.#tree = tree;
    this.#paths = [
      `**/*.{${unique(extensions)
        .filter((each) => /^\w+$/.test(each))
        .join()}}`,
    ];
  }

  has(word: string): boolean {
    return this.#hits.has(word);
  }

  of(word: string): SearchHit[] {
    return this.#hits.get(word) ?? [];
  }

  byFile(word: string): Map<string, SearchHit[]> {
    return groupBy(this.of(word), (hit) => hit.path);
  }

  /** One search for all the words that have not been searched for yet. */
  async search(words: string[]): Promise<void> {
    const fresh = unique(words).filter((word) => /^\S+$/.test(word) && !this.has(word));
    if (fresh.length === 0 || (await this.#collect(fresh))) return;

    // Hits come in path order, so a common word would hide the later places of all the others.
    const others = fresh.filter((word) => this.of(word).length < MOST_HITS * CROWDING_SHARE);
    const isWhole = others.length < fresh.length && (await this.#collect(others));
    const whole = new Set(isWhole ? others : []);
    for (const word of fresh) if (!whole.has(word)) this.crowded.add(word);
  }

  /** Whether the search ran to its end. */
  async #collect(words: string[]): Promise<boolean> {
    const query = { patterns: words, match: "word", paths: this.#paths, limit: MOST_HITS } as const;
    const { hits, truncated } = await this.#tree.search(query);
    const found = new Map(words.map((word): [string, SearchHit[]] => [word, []]));
    // A file's name, such as `cart-item`, may be more than one word.
    const phrases = words.filter((word) => wordsIn(word)[0] !== word);
    for (const hit of hits.filter(({ text }) => text.length <= MOST_LINE_CHARS)) {
      const present = [...wordsIn(hit.text), ...phrases.filter((each) => hit.text.includes(each))];
      for (const word of new Set(present)) found.get(word)?.push(hit);
    }
    for (const [word, places] of found) this.#hits.set(word, places);
    return !truncated;
  }
}
