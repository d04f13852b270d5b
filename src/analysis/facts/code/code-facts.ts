import { unique, uniqueBy } from "../../../core/lists.js";
import { type ChangeMap, cap } from "../../../core/map.js";
import type { Span } from "../../../core/outline.js";
import { isTestPath } from "../../../core/path-kinds.js";
import type { SearchHit } from "../../../core/trees.js";
import type { Subject } from "../../subject.js";
import { isDistinctive } from "../../syntax/words.js";
import { filesWith } from "./candidates.js";
import { consumersOf } from "./consumers.js";
import { calleesOf, definitionsOf, unplacedWords } from "./definitions.js";
import { type ChangedSymbol, type FileChange, lastName, mayBreakUsers } from "./file-changes.js";
import { extendedFields } from "./inline-unions.js";
import { type Inquiry, inBatches, ranked } from "./inquiry.js";
import { isWiringFile } from "./mentions.js";
import { unparsedNotes, untracedNotes } from "./notes.js";
import { openInquiry } from "./open-inquiry.js";
import { type Predicate, predicateFact, predicateOf } from "./predicates.js";
import type { Reference } from "./references.js";
import { symbolFact } from "./symbol-facts.js";
import { type Trace, trace } from "./trace.js";
import { type Users, usersFinder } from "./users.js";
import {
  extendedTypes,
  siteWords,
  type TestedLabel,
  testedLabels,
  typeOfLabel,
  type VariantType,
} from "./variant-types.js";
import {
  MOST_LISTED_SYMBOLS,
  MOST_URGENT_NAMES,
  rankSymbols,
  searchWords,
  type Wanted,
  wantedNames,
} from "./wanted.js";

export interface CodeFacts extends Pick<ChangeMap, "symbols" | "definitions" | "predicates"> {
  /** Up to three touched symbols of each file. */
  touched: Map<string, string[]>;
  outlines: Map<string, readonly Span[]>;
  /** How many other files use each changed file. */
  consumers: Map<string, number>;
  /** The changed source files that were read as text. */
  unparsed: string[];
  notes: string[];
  /** What the reference checks judge. It is not capped for display. */
  evidence: Evidence;
}

export interface Evidence {
  inquiry: Inquiry;
  symbols: ChangedSymbol[];
  references: Reference[];
  usersOf(symbol: ChangedSymbol): Users;
  predicates: Predicate[];
}

const MOST_TOUCHED = 3;
const MOST_DEFINITIONS = 20;
const MOST_LISTED_PREDICATES = 6;
const MOST_TYPES = { extended: 20, tested: 4 };
/** The files whose new calls and new tests are followed. */
const MOST_FOLLOWED_FILES = 30;

/** Parses the changed files, searches once for every name that matters, and parses the hits. */
export async function codeFacts(subject: Subject): Promise<CodeFacts> {
  const inquiry = await openInquiry(subject);
  const reviewed = new Set(subject.reviewed);
  const all = [...inquiry.changes.values()];
  const changes = all.filter(({ source }) => reviewed.has(source));
  const shown = rankSymbols(changes.flatMap((change) => change.symbols));
  const unseen = all.flatMap(({ source, symbols }) => (reviewed.has(source) ? [] : symbols));
  const symbols = [...shown, ...unseen.filter(mayBreakUsers)];
  const followed = ranked(changes, ({ source }) =>
    isTestPath(source.path) ? 0 : source.added,
  ).slice(0, MOST_FOLLOWED_FILES);

  const [named, callees, labels, extended] = await Promise.all([
    wantedNames(symbols, inquiry),
    calleesOf(subject.change.kind === "tree" ? [] : followed, inquiry),
    testedLabels(followed),
    allExtendedTypes(all, subject.signal),
  ]);
  const wanted = named.slice(0, MOST_URGENT_NAMES);
  const words = [
    ...searchWords(wanted, inquiry),
    ...(await variantTypes(extended, labels, inquiry)).flatMap(siteWords),
    ...labels.flatMap(({ user, qualifier }) => (user.links ? [] : (qualifier ?? []))),
  ];
  await inquiry.mentions.search(words, unplacedWords(callees));

  const traced = await trace(wanted, inquiry);
  const usersOf = usersFinder(traced.references);
  const predicates = await predicatesOf(await variantTypes(extended, labels, inquiry), inquiry);
  const listed = cap(shown, MOST_LISTED_SYMBOLS);
  const facts = listed.items.map((each) =>
    symbolFact(each, usersOf(each), unreadLines(each, traced, inquiry)),
  );
  const unchecked = [...traced.cut, ...namesPastLimits(named, extended, inquiry)];
  const unparsed = changes.filter(isUnparsed).map(({ source }) => source.path);
  return {
    symbols: { ...listed, items: facts },
    definitions: cap(await definitionsOf(callees, inquiry), MOST_DEFINITIONS),
    predicates: cap(predicates.map(predicateFact), MOST_LISTED_PREDICATES),
    touched: new Map(changes.map((change) => [change.source.path, touchedBy(change)])),
    outlines: new Map(changes.map(({ source, after }) => [source.path, after?.declarations ?? []])),
    consumers: consumersOf(inquiry, traced.importers, usersOf),
    unparsed,
    notes: [...(await unparsedNotes(unparsed)), ...untracedNotes(unique(unchecked))],
    evidence: { inquiry, symbols, references: traced.references, usersOf, predicates },
  };
}

/** Names whose users may be broken, and were not all looked for. */
function namesPastLimits(
  named: Wanted[],
  extended: VariantType[],
  { mentions }: Inquiry,
): string[] {
  const names = named.filter(
    ({ urgent, word }, at) => urgent && (at >= MOST_URGENT_NAMES || mentions.crowded.has(word)),
  );
  const types = extended.slice(MOST_TYPES.extended);
  return [...names.map(({ word }) => word), ...types.map(({ declaration }) => declaration.word)];
}

async function allExtendedTypes(
  changes: FileChange[],
  signal?: AbortSignal,
): Promise<VariantType[]> {
  const fields = await inBatches(changes, signal, extendedFields);
  return [...changes.flatMap(extendedTypes), ...fields.flat()];
}

/** Run before the search it finds what imports lead to, and after it also what names do. */
async function variantTypes(
  extended: VariantType[],
  labels: TestedLabel[],
  inquiry: Inquiry,
): Promise<VariantType[]> {
  const followed = extended.slice(0, MOST_TYPES.extended);
  const tested = await Promise.all(labels.map((label) => typeOfLabel(label, inquiry)));
  const all = uniqueBy([...followed, ...tested.flat()], (type) => type.declaration);
  return all.slice(0, followed.length + MOST_TYPES.tested);
}

async function predicatesOf(types: VariantType[], inquiry: Inquiry): Promise<Predicate[]> {
  const predicates: Predicate[] = [];
  for (const type of types) predicates.push(await predicateOf(type, inquiry));
  return predicates.filter(({ sites }) => sites.length > 0);
}

/** The lines that hold a symbol's name in files that may use it and were not parsed. */
function unreadLines(
  symbol: ChangedSymbol,
  { importers, read }: Trace,
  inquiry: Inquiry,
): SearchHit[] {
  const { word, file, isShared, declaration } = symbol;
  if (!isShared) return [];
  const owner = declaration.owner && lastName(declaration.owner);
  const likely = new Set(filesWith({ word, file, owner, urgent: false }, importers, inquiry));
  return inquiry.mentions
    .of(word)
    .filter(({ path }) =>
      isWiringFile(path) ? isDistinctive(word) : likely.has(path) && !read.has(path),
    );
}

function isUnparsed({ before, after }: FileChange): boolean {
  return (after ?? before)?.isPlain === true;
}

function touchedBy({ symbols }: FileChange): string[] {
  const largest = ranked(symbols, (symbol) => symbol.editedLines);
  return largest.slice(0, MOST_TOUCHED).map((symbol) => symbol.name);
}
