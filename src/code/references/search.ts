import { posix } from "node:path";
import { isTestPath } from "../../core/path-kinds.js";
import { unique } from "../../support/lists.js";
import { languageOf, moduleSystemOf } from "../languages/index.js";
import { hasWord, isDistinctive } from "../syntax/nodes.js";
import { canName, inBatches, ranked, type ReferenceContext } from "./context.js";
import { type ChangedSymbol, type FileChange, lastName, mayBreakUsers } from "./file-changes.js";
import { importersOf, importersWithin, importWordOf, isGone } from "./importers.js";
import { type Reference, referencesIn, renamedExports } from "./references.js";

/** A name whose users are looked for. */
export interface SearchTerm {
  word: string;
  /** The changed file that it belongs to. */
  file: string;
  /** The name of the type that it is a member of. */
  owner?: string;
  /** Its users may be broken, so all of them matter and not just a sample. */
  urgent: boolean;
  /** Only its own file and that file's importers are read for it, with no search. */
  nearOnly?: boolean;
}

export const MAX_LISTED_SYMBOLS = 40;
/** Each word makes the search slower. */
export const MAX_URGENT_NAMES = 600;
const MAX_UNMOVED_FILES = 100;
const CHANGE_WEIGHTS = { removed: 4, signature: 5, changed: 2, added: 1 };

/** What callers depend on comes first: shared before private, product before tests. */
export function rankSymbols(symbols: ChangedSymbol[]): ChangedSymbol[] {
  const bySize = ranked(symbols, (symbol) => symbol.editedLines);
  return ranked(bySize, (symbol) => {
    const isMinor = symbol.declaration.kind === "value" && symbol.declaration.level === "member";
    const weight = CHANGE_WEIGHTS[symbol.change] + (symbol.isShared ? 2 : 0) - (isMinor ? 2 : 0);
    return isTestPath(symbol.file) ? weight - 10 : weight;
  });
}

/** The names to trace, most pressing first. `symbols` is ranked. */
export async function wantedNames(
  symbols: ChangedSymbol[],
  context: ReferenceContext,
): Promise<SearchTerm[]> {
  const traced = symbols.filter((each, at) => at < MAX_LISTED_SYMBOLS || mayBreakUsers(each));
  const ofSymbols = traced.flatMap((symbol) => {
    const { file, declaration, isShared, word, aliases } = symbol;
    const urgent = mayBreakUsers(symbol);
    const owner = declaration.owner && lastName(declaration.owner);
    const isUnsought = !urgent && (isTestPath(file) || word.length < 3);
    const nearOnly = !isShared || isUnsought;
    return [word, ...aliases].map((each) => ({
      word: each,
      file,
      owner: declaration.isConstructor ? undefined : owner,
      urgent,
      nearOnly: nearOnly || each === "default",
    }));
  });
  const lost = await Promise.all(
    [...context.changes.values()].map((each) => lostBy(each, context)),
  );
  return ranked([...ofSymbols, ...lost.flat()], (each) => Number(each.urgent));
}

async function lostBy(change: FileChange, context: ReferenceContext): Promise<SearchTerm[]> {
  const { source, before, after, lost } = change;
  const system = moduleSystemOf(source.path);
  const isIncidental = (word: string): boolean =>
    system?.reexportsIncidentally?.(source.path) === true && !before?.named(word).length;

  const kept = new Set(after?.links?.forwards.map((each) => each.specifier));
  const dropped = before?.links?.forwards.filter((each) => !kept.has(each.specifier)) ?? [];
  const forwarded = dropped.map(async ({ specifier }) => {
    const module = await context.resolvers.old.module(specifier, before?.path ?? "");
    const [path] = module.state === "module" ? await module.files("") : [];
    const unit = path === undefined ? undefined : await context.codebases.old.unit(path);
    const own = unit?.declarations.filter((each) => each.level === "module") ?? [];
    const isExplicit = system?.explicitExports;
    return isExplicit ? [...(unit?.links?.exports?.keys() ?? [])] : own.map((each) => each.word);
  });
  return unique([...lost, ...(await Promise.all(forwarded)).flat()]).map((word) => ({
    word,
    file: source.path,
    urgent: true,
    nearOnly: word === "default" || isIncidental(word),
  }));
}

/** What to search for: the names, their owners where a name is common, and the files' own names. */
export function searchWords(
  wanted: SearchTerm[],
  { subject, changes }: ReferenceContext,
): string[] {
  const sought = wanted.filter((each) => !each.nearOnly);
  const owners = sought.flatMap(({ word, owner }) => (owner && !isDistinctive(word) ? owner : []));

  const pressing = new Set(wanted.filter((each) => each.urgent).map((each) => each.file));
  const gone = subject.sources.filter(
    (source) => isGone(source) && (moduleSystemOf(source.path) || isAsset(source.path)),
  );
  const stayed = [...changes.values()]
    .map(({ source }) => source)
    .filter(({ path, status }) => status === "modified" && moduleSystemOf(path))
    .filter(({ path }) => pressing.has(path) || !isTestPath(path));
  const files = [
    ...gone.slice(0, MAX_URGENT_NAMES),
    ...ranked(stayed, ({ path }) => Number(pressing.has(path))).slice(0, MAX_UNMOVED_FILES),
  ];
  const fileWords = files.map((source) => importWordOf(source.oldPath ?? source.path));
  return unique([...sought.map((each) => each.word), ...owners, ...fileWords]);
}

/** A file that a script may import although it is no script. */
export function isAsset(path: string): boolean {
  return /^\.(?:s?css|less|json|svg|png|jpe?g|webp|gif|wasm|vue|svelte)$/.test(posix.extname(path));
}

/** The files that are parsed for one name, and for all names together. */
const URGENT = { each: 150, all: 600 };
const SAMPLE = { each: 4, all: 40 };
/** A plain word in more files than this means many things, and counts only near its declaration. */
const COMMON_IN_FILES = 30;

export type Importers = Map<string, string[]>;

export interface Candidates {
  paths: string[];
  /** Urgent names that have users which were not read. */
  cut: string[];
}

/** The files that may use a name, likeliest first. */
export function filesWith(
  wanted: SearchTerm,
  importers: Importers,
  context: ReferenceContext,
): string[] {
  const { word, owner, file } = wanted;
  const { mentions, changes } = context;
  const hits = [...mentions.byFile(word).keys()].filter((path) => canName(path, word, file));
  const oldFile = changes.get(file)?.source.oldPath ?? file;
  const importing = new Set(importers.get(file));
  const naming = mentions.byFile(owner ?? importWordOf(oldFile));
  const nearness = (path: string): number =>
    Number(importing.has(path)) * 2 +
    Number(naming.has(path)) +
    Number(posix.dirname(path) === posix.dirname(oldFile));

  const isCommon = hits.length > COMMON_IN_FILES && !isDistinctive(word);
  const likely = hits.filter((path) => !isCommon || nearness(path) > 0);
  return ranked(likely, (path) => nearness(path) - Number(isTestPath(path)) / 2);
}

/** Chooses the files to parse: all that may be broken, within limits, and a sample of the rest. */
async function candidatesFor(
  wanted: SearchTerm[],
  importers: Importers,
  context: ReferenceContext,
): Promise<Candidates> {
  const lists = await Promise.all(
    wanted.map(async (each) => {
      const paths = each.nearOnly
        ? await importersWith(each, importers, context)
        : filesWith(each, importers, context);
      return { ...each, paths: paths.filter((path) => languageOf(path)) };
    }),
  );
  const moved = context.subject.sources.filter(isGone).map(({ path }) => ({
    word: path,
    paths: [path, ...(importers.get(path) ?? [])],
  }));

  const pressing = [...moved, ...lists.filter((each) => each.urgent)];
  const urgent = inTurn(pressing, URGENT);
  const sample = inTurn(
    lists.filter((each) => !each.urgent),
    SAMPLE,
  );
  const chosen = new Set([...wanted.map((each) => each.file), ...urgent, ...sample]);
  const cut = pressing.filter(({ paths }) => paths.some((path) => !chosen.has(path)));
  return { paths: [...chosen], cut: unique(cut.map((each) => each.word)) };
}

async function importersWith(
  { word, file, urgent }: SearchTerm,
  importers: Importers,
  { codebases }: ReferenceContext,
): Promise<string[]> {
  const paths = importers.get(file) ?? [];
  // A default import may take any name.
  if (word === "default") return paths;
  const texts = urgent ? await Promise.all(paths.map(codebases.new.read)) : [];
  return paths.filter((_, at) => hasWord(texts[at] ?? "", word));
}

/** Takes one path from each list in turn, so that no name uses up the others' share. */
function inTurn(lists: { paths: string[] }[], most: { each: number; all: number }): string[] {
  const chosen = new Set<string>();
  for (let turn = 0; turn < most.each && chosen.size < most.all; turn += 1) {
    for (const path of lists.flatMap(({ paths }) => paths[turn] ?? [])) chosen.add(path);
  }
  return [...chosen].slice(0, most.all);
}

export interface Trace {
  references: Reference[];
  importers: Importers;
  /** The files that were parsed for references. */
  read: Set<string>;
  /** Names whose users may be broken and were not all read. */
  cut: string[];
}

/** Finds the references to the wanted names, which have been searched for already. */
export async function trace(wanted: SearchTerm[], context: ReferenceContext): Promise<Trace> {
  const importers = await allImporters(context);
  const direct = await referencesTo(wanted, importers, context);

  const urgent = new Set(wanted.filter((each) => each.urgent).map((each) => each.word));
  const renamed = [...renamedExports(direct.references, urgent)];
  if (renamed.length === 0) return direct;

  // A re-export under another name hides its users from the first search.
  const aliases = renamed.map(([word, file]) => ({ word, file, urgent: true }));
  await context.mentions.search(aliases.map(({ word }) => word));
  return referencesTo([...aliases, ...wanted], importers, context);
}

async function allImporters(context: ReferenceContext): Promise<Importers> {
  const { sources, signal } = context.subject;
  const within = await importersWithin(context);
  const entries = await inBatches(sources, signal, async (source): Promise<[string, string[]]> => {
    const outside = source.status === "added" ? [] : await importersOf(source, context);
    return [source.path, unique([...outside, ...(within.get(source.path) ?? [])])];
  });
  return new Map(entries);
}

async function referencesTo(
  wanted: SearchTerm[],
  importers: Importers,
  context: ReferenceContext,
): Promise<Trace> {
  const { sources, signal } = context.subject;
  const { paths, cut } = await candidatesFor(wanted, importers, context);
  const existing = sources.filter((source) => source.status !== "added");
  const sought = {
    words: new Set(wanted.map((each) => each.word)),
    importWords: new Set(existing.map((source) => importWordOf(source.oldPath ?? source.path))),
  };
  const lists = await inBatches(paths, signal, (path) => referencesIn(path, sought, context));
  const units = await Promise.all(paths.map((path) => context.codebases.new.unit(path)));
  const read = new Set(units.flatMap((unit) => (unit && !unit.isPlain ? unit.path : [])));
  return { references: lists.flat(), importers, read, cut };
}
