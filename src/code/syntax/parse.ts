// Loads the installed grammars, and parses source files with ast-grep.
import type * as AstGrep from "@ast-grep/napi";
import { createRequire } from "node:module";
import { extensionsOfLanguage } from "../../core/file-types.js";
import { once } from "../../support/memo.js";
import { escapeRegExp } from "../../support/text.js";
import { languageOf, LANGUAGES } from "../languages/index.js";
import type { Language } from "./language.js";
import { linesOf, type SgNode, type SyntaxTree } from "./nodes.js";

/** A syntax tree takes about forty times as much memory as its text. */
const MAX_PARSED_CHARS = 1_000_000;
/**
 * A file whose lines are this long on average is minified. It is not parsed, because finding a
 * column takes time in proportion to the length of the line.
 */
const MAX_CHARS_PER_LINE = 1000;

export interface ParsedSource extends SyntaxTree {
  language: Language;
}

type Registration = Parameters<typeof AstGrep.registerDynamicLanguage>[0][string];

// These are native libraries, so they are loaded on first use.
const load = createRequire(import.meta.url);
const astGrep = once(() => load("@ast-grep/napi") as typeof AstGrep);

// ast-grep accepts only one registration per process, so all the grammars go into one call.
const packagedGrammars = once(() => {
  const registrations: Record<string, Registration> = {};
  for (const language of LANGUAGES) {
    const registration = language.package && registrationIn(language.package);
    if (registration) registrations[language.grammar] = registration;
  }
  astGrep().registerDynamicLanguage(registrations);
  return new Set(Object.keys(registrations));
});

function registrationIn(name: string): Registration | undefined {
  try {
    // Spreading the object runs the getter that finds this platform's library, which may throw.
    return { ...(load(name) as Registration) };
  } catch {
    // The grammar is not installed, or not built for this platform. The map's notes will say so.
    return undefined;
  }
}

export function hasGrammar(language: Language): boolean {
  return !language.package || packagedGrammars().has(language.grammar);
}

/** The ast-grep language for a name or an extension (`C++`, `cpp`, `ts`), if it is installed. */
export function grammarNamed(name: string): string | undefined {
  const wanted = name.toLowerCase();
  const language = LANGUAGES.find((each) =>
    [each.name, each.grammar, ...extensionsOfLanguage(each.name)].some(
      (known) => known.toLowerCase() === wanted,
    ),
  );
  return language && hasGrammar(language) ? language.grammar : undefined;
}

/** Returns undefined for a file that has no grammar, is minified, or is very large. */
export async function parseFile(path: string, text: string): Promise<ParsedSource | undefined> {
  const language = languageOf(path);
  if (!language || !isWorthParsing(text) || !hasGrammar(language)) return undefined;
  const root = (await astGrep().parseAsync(language.grammar, text)).root();
  const findIn = (node: SgNode, kinds: readonly string[], regex?: string): SgNode[] => {
    // Related languages share their rules, and ast-grep throws on a kind that the grammar lacks.
    const known = kinds.filter((kind) => astGrep().kind(language.grammar, kind) !== 0);
    if (known.length === 0) return [];
    return node.findAll({ rule: { any: known.map((kind) => ({ kind })), regex } });
  };
  return {
    language,
    text,
    root,
    find: (kinds, regex) => findIn(root, kinds, regex),
    findWithin: (kinds, isWanted) =>
      root.children().flatMap((node) => (isWanted(linesOf(node)) ? findIn(node, kinds) : [])),
  };
}

/** Builds a regular expression for `find` that matches exactly one of these names. */
export function exactly(names: Iterable<string>): string {
  return `^(?:${[...names].map(escapeRegExp).join("|")})$`;
}

function isWorthParsing(text: string): boolean {
  if (text.length > MAX_PARSED_CHARS) return false;
  return text.length <= MAX_CHARS_PER_LINE * (text.split("\n").length + 10);
}
