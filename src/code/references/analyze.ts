// Runs the reference analysis: which symbols changed, who uses them, and what new code calls.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource, SearchHit, Span } from "../../core/change.js";
import { cap, type ChangeMap } from "../../core/map.js";
import { isTestPath } from "../../core/path-kinds.js";
import { groupBy, unique, uniqueBy } from "../../support/lists.js";
import { listSome } from "../../support/text.js";
import { languageNameOf, languageOf, moduleSystemOf } from "../languages/index.js";
import { openCodebases } from "../resolve/codebase.js";
import { Resolver } from "../resolve/resolver.js";
import { hasWord, isDistinctive } from "../syntax/nodes.js";
import { hasGrammar } from "../syntax/parse.js";
import { inBatches, ranked, type ReferenceContext } from "./context.js";
import { calleesOf, definitionsOf, unresolvedWords } from "./definitions.js";
import {
  type ChangedSymbol,
  type FileChange,
  fileChangeOf,
  lastName,
  mayBreakUsers,
} from "./file-changes.js";
import { importWordOf, isGone } from "./importers.js";
import { isWiringFile, Mentions } from "./mentions.js";
import { type Predicate, predicateFact, predicateOf } from "./predicates.js";
import type { Reference } from "./references.js";
import {
  isAsset,
  MAX_LISTED_SYMBOLS,
  MAX_SEARCH_TERMS,
  rankSymbols,
  type SearchTerm,
  searchWords,
  searchTermsOf,
} from "./search-terms.js";
import { consumersOf, symbolFact, type Users, usersFinder } from "./symbols.js";
import { filesWith, type Trace, trace } from "./trace.js";
import {
  extendedFields,
  extendedTypes,
  siteWords,
  type TestedLabel,
  testedLabels,
  typeOfLabel,
  type VariantType,
} from "./variants.js";

export interface CodeFacts extends Pick<ChangeMap, "symbols" | "definitions" | "predicates"> {
  /** The three most edited symbols of each file. */
  touched: Map<string, string[]>;
  outlines: Map<string, readonly Span[]>;
  /** How many other files use each changed file. */
  consumers: Map<string, number>;
  /** The changed source files that were read as text. */
  unparsed: string[];
  notes: string[];
  /** The input of the reference checks. Unlike the fields above, it is not capped for display. */
  evidence: Evidence;
}

export interface Evidence {
  context: ReferenceContext;
  symbols: ChangedSymbol[];
  references: Reference[];
  usersOf(symbol: ChangedSymbol): Users;
  predicates: Predicate[];
}

const MAX_TOUCHED = 3;
const MAX_DEFINITIONS = 20;
const MAX_LISTED_PREDICATES = 6;
const MAX_TYPES = { extended: 20, tested: 4 };
/** New calls and new comparisons are followed in at most this many files. */
const MAX_FOLLOWED_FILES = 30;

const MAX_EXCLUDED_FILES = 10;

/** Parses the changed files, searches once for every name that matters, and parses the hits. */
export async function codeFacts(input: AnalysisInput): Promise<CodeFacts> {
  const context = await openReferenceContext(input);
  const reviewed = new Set(input.reviewed);
  const all = [...context.changes.values()];
  const changes = all.filter(({ source }) => reviewed.has(source));
  const shown = rankSymbols(changes.flatMap((change) => change.symbols));
  const unseen = all.flatMap(({ source, symbols }) => (reviewed.has(source) ? [] : symbols));
  const symbols = [...shown, ...unseen.filter(mayBreakUsers)];
  const followed = ranked(changes, ({ source }) =>
    isTestPath(source.path) ? 0 : source.added,
  ).slice(0, MAX_FOLLOWED_FILES);

  const [named, callees, labels, extended] = await Promise.all([
    searchTermsOf(symbols, context),
    calleesOf(input.change.kind === "tree" ? [] : followed, context),
    testedLabels(followed),
    allExtendedTypes(all, input.signal),
  ]);
  const terms = named.slice(0, MAX_SEARCH_TERMS);
  const words = [
    ...searchWords(terms, context),
    ...(await variantTypes(extended, labels, context)).flatMap(siteWords),
    ...labels.flatMap(({ user, qualifier }) => (user.links ? [] : (qualifier ?? []))),
  ];
  await context.mentions.search(words, unresolvedWords(callees));

  const traced = await trace(terms, context);
  const usersOf = usersFinder(traced.references);
  const predicates = await predicatesOf(await variantTypes(extended, labels, context), context);
  const listed = cap(shown, MAX_LISTED_SYMBOLS);
  const facts = await Promise.all(
    listed.items.map(async (each) => {
      const unread = await withoutTestsOfOthers(unreadLines(each, traced, context), each, context);
      return symbolFact(each, usersOf(each), unread);
    }),
  );
  const unchecked = [...traced.incomplete, ...namesPastLimits(named, extended, context)];
  const unparsed = changes.filter(isUnparsed).map(({ source }) => source.path);
  return {
    symbols: { ...listed, items: facts },
    definitions: cap(await definitionsOf(callees, context), MAX_DEFINITIONS),
    predicates: cap(predicates.map(predicateFact), MAX_LISTED_PREDICATES),
    touched: new Map(changes.map((change) => [change.source.path, touchedBy(change)])),
    outlines: new Map(changes.map(({ source, after }) => [source.path, after?.declarations ?? []])),
    consumers: consumersOf(context, traced.importers, usersOf),
    unparsed,
    notes: [...unparsedNotes(unparsed), ...untracedNotes(unique(unchecked))],
    evidence: { context, symbols, references: traced.references, usersOf, predicates },
  };
}

/** Lists the names whose uses may be broken, but which a limit kept from being fully searched. */
function namesPastLimits(
  named: SearchTerm[],
  extended: VariantType[],
  { mentions }: ReferenceContext,
): string[] {
  const names = named.filter(
    ({ mayBreak, word }, at) =>
      mayBreak && (at >= MAX_SEARCH_TERMS || mentions.incomplete.has(word)),
  );
  const types = extended.slice(MAX_TYPES.extended);
  return [...names.map(({ word }) => word), ...types.map(({ declaration }) => declaration.word)];
}

async function allExtendedTypes(
  changes: FileChange[],
  signal?: AbortSignal,
): Promise<VariantType[]> {
  const fields = await inBatches(changes, signal, extendedFields);
  return [...changes.flatMap(extendedTypes), ...fields.flat()];
}

/**
 * Lists the types that the change extends or tests. Before the search this finds only the types
 * that imports lead to. After it, it also finds those that match by name.
 */
async function variantTypes(
  extended: VariantType[],
  labels: TestedLabel[],
  context: ReferenceContext,
): Promise<VariantType[]> {
  const followed = extended.slice(0, MAX_TYPES.extended);
  const tested = await Promise.all(labels.map((label) => typeOfLabel(label, context)));
  const all = uniqueBy([...followed, ...tested.flat()], (type) => type.declaration);
  return all.slice(0, followed.length + MAX_TYPES.tested);
}

async function predicatesOf(types: VariantType[], context: ReferenceContext): Promise<Predicate[]> {
  const predicates: Predicate[] = [];
  for (const type of types) predicates.push(await predicateOf(type, context));
  return predicates.filter(({ sites }) => sites.length > 0);
}

/** Lists the lines that contain a symbol's name, in files that may use it but were not parsed. */
function unreadLines(
  symbol: ChangedSymbol,
  { importers, read }: Trace,
  context: ReferenceContext,
): SearchHit[] {
  const { word, file, isShared, declaration } = symbol;
  if (!isShared) return [];
  const owner = declaration.owner && lastName(declaration.owner);
  const likely = new Set(filesWith({ word, file, owner, mayBreak: false }, importers, context));
  return context.mentions
    .of(word)
    .filter(({ path }) =>
      isWiringFile(path) ? isDistinctive(word) : likely.has(path) && !read.has(path),
    );
}

/**
 * Where several modules declare a name, drops the tests that name another of them and not the
 * symbol's own. The map marks a caller that is a guess, but a listed test reads as a fact.
 */
async function withoutTestsOfOthers(
  hits: SearchHit[],
  { word, file, declaration }: ChangedSymbol,
  { mentions, codebases }: ReferenceContext,
): Promise<SearchHit[]> {
  const tests = unique(hits.map(({ path }) => path)).filter(isTestPath);
  if (declaration.level !== "module" || tests.length === 0) return hits;
  const others = mentions.declaring(word, file).filter(({ path }) => path !== file);
  if (others.length === 0) return hits;

  const ofOthers = new Set<string>();
  for (const test of tests) {
    const text = (await codebases.new.read(test)) ?? "";
    const names = (module: string): boolean => hasWord(text, importWordOf(module));
    if (!names(file) && others.some(({ path }) => names(path))) ofOthers.add(test);
  }
  return hits.filter(({ path }) => !ofOthers.has(path));
}

function isUnparsed({ before, after }: FileChange): boolean {
  return (after ?? before)?.isTextOnly === true;
}

function touchedBy({ symbols }: FileChange): string[] {
  const largest = ranked(symbols, (symbol) => symbol.editedLines);
  return largest.slice(0, MAX_TOUCHED).map((symbol) => symbol.name);
}

/** Parses both sides of the changed files. */
async function openReferenceContext(input: AnalysisInput): Promise<ReferenceContext> {
  const codebases = openCodebases(input);
  const sources = sourcesToParse(input);
  const changes = await inBatches(sources, input.signal, (each) => fileChangeOf(each, codebases));
  const paths = sources.flatMap(({ path, oldPath }) => [path, oldPath ?? path]);
  // Any script may import a deleted or renamed asset. This made-up path adds scripts to the search.
  if (input.sources.some((source) => isGone(source) && isAsset(source.path))) {
    paths.push("any.js");
  }
  return {
    input,
    codebases,
    resolvers: { old: new Resolver(codebases.old), new: new Resolver(codebases.new) },
    changes: new Map(changes.map((change) => [change.source.path, change])),
    mentions: new Mentions(input.trees.new, paths),
  };
}

/** Some excluded files are parsed too, since a change to generated code can break its callers. */
function sourcesToParse({ sources, reviewed }: AnalysisInput): ChangedSource[] {
  const isReviewed = new Set(reviewed);
  const excluded = sources.filter(
    (source) => !isReviewed.has(source) && source.status !== "added" && moduleSystemOf(source.path),
  );
  return [...reviewed, ...excluded.slice(0, MAX_EXCLUDED_FILES)].filter(
    ({ path, kind }) => kind === "text" && languageNameOf(path),
  );
}

/** Writes notes that say which files were read as text instead of being parsed, and why. */
function unparsedNotes(paths: string[]): string[] {
  return [...groupBy(paths, languageNameOf)].map(([name, same]) => {
    const language = languageOf(same[0] ?? "");
    if (language && hasGrammar(language)) {
      return `Too large to parse, or minified, so symbols and callers may be missing: ${listSome(same)}.`;
    }
    const effect = "symbols come from the text and callers are matched by name";
    const remedy = language ? ` Install ${language.package} to parse it.` : "";
    return `No grammar for ${name}, so ${effect}: ${listSome(same)}.${remedy}`;
  });
}

function untracedNotes(names: string[]): string[] {
  if (names.length === 0) return [];
  return [`Too many users to follow, so some were not checked, for ${listSome(names)}.`];
}
