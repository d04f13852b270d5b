// Chooses the names whose uses are looked for, and the words to search for.
import { posix } from "node:path";
import { isTestPath } from "../../core/path-kinds.js";
import { unique } from "../../support/lists.js";
import { moduleSystemOf } from "../languages/index.js";
import { isDistinctive } from "../syntax/nodes.js";
import { ranked, type ReferenceContext } from "./context.js";
import { type ChangedSymbol, type FileChange, lastName, mayBreakUsers } from "./file-changes.js";
import { importWordOf, isGone } from "./importers.js";

/** A name whose uses are looked for. */
export interface SearchTerm {
  word: string;
  /** The changed file that it belongs to. */
  file: string;
  /** The name of the type that it is a member of. */
  owner?: string;
  /** The change may break its uses, so all of them are needed rather than a sample. */
  mayBreak: boolean;
  /** The tree is not searched for it. Only its own file and that file's importers are read. */
  importersOnly?: boolean;
}

export const MAX_LISTED_SYMBOLS = 40;
/** Each word makes the search slower. */
export const MAX_SEARCH_TERMS = 600;
const MAX_UNMOVED_FILES = 100;
const CHANGE_WEIGHTS = { removed: 4, signature: 5, changed: 2, added: 1 };

/** Sorts symbols by their likely effect on callers: shared before private, and tests last. */
export function rankSymbols(symbols: ChangedSymbol[]): ChangedSymbol[] {
  const bySize = ranked(symbols, (symbol) => symbol.editedLines);
  return ranked(bySize, (symbol) => {
    const isMinor = symbol.declaration.kind === "value" && symbol.declaration.level === "member";
    const weight = CHANGE_WEIGHTS[symbol.change] + (symbol.isShared ? 2 : 0) - (isMinor ? 2 : 0);
    return isTestPath(symbol.file) ? weight - 10 : weight;
  });
}

/** Lists the names to trace, with those that may break callers first. `symbols` must be ranked. */
export async function searchTermsOf(
  symbols: ChangedSymbol[],
  context: ReferenceContext,
): Promise<SearchTerm[]> {
  const traced = symbols.filter((each, at) => at < MAX_LISTED_SYMBOLS || mayBreakUsers(each));
  const ofSymbols = traced.flatMap((symbol) => {
    const { file, declaration, isShared, word, aliases } = symbol;
    const mayBreak = mayBreakUsers(symbol);
    const owner = declaration.owner && lastName(declaration.owner);
    const isLowValue = !mayBreak && (isTestPath(file) || word.length < 3);
    const importersOnly = !isShared || isLowValue;
    return [word, ...aliases].map((each) => ({
      word: each,
      file,
      owner: declaration.isConstructor ? undefined : owner,
      mayBreak,
      importersOnly: importersOnly || each === "default",
    }));
  });
  const lost = await Promise.all(
    [...context.changes.values()].map((each) => removedExportTerms(each, context)),
  );
  return ranked([...ofSymbols, ...lost.flat()], (each) => Number(each.mayBreak));
}

async function removedExportTerms(
  change: FileChange,
  context: ReferenceContext,
): Promise<SearchTerm[]> {
  const { source, before, after, lost } = change;
  const system = moduleSystemOf(source.path);
  const isIncidental = (word: string): boolean =>
    system?.reexportsIncidentally?.(source.path) === true && !before?.named(word).length;

  const kept = new Set(after?.links?.forwards.map((each) => each.specifier));
  const dropped = before?.links?.forwards.filter((each) => !kept.has(each.specifier)) ?? [];
  const forwarded = dropped.map(async ({ specifier }) => {
    const module = await context.resolvers.old.module(specifier, before?.path ?? "");
    const [path] = module.state === "module" ? await module.files("") : [];
    const sourceFile =
      path === undefined ? undefined : await context.codebases.old.sourceFile(path);
    const own = sourceFile?.declarations.filter((each) => each.level === "module") ?? [];
    const isExplicit = system?.explicitExports;
    return isExplicit
      ? [...(sourceFile?.links?.exports?.keys() ?? [])]
      : own.map((each) => each.word);
  });
  return unique([...lost, ...(await Promise.all(forwarded)).flat()]).map((word) => ({
    word,
    file: source.path,
    mayBreak: true,
    importersOnly: word === "default" || isIncidental(word),
  }));
}

/**
 * Lists the words to search for: the names, the owners of common names, and the words by which the
 * changed files are imported.
 */
export function searchWords(terms: SearchTerm[], { input, changes }: ReferenceContext): string[] {
  const searched = terms.filter((each) => !each.importersOnly);
  const owners = searched.flatMap(({ word, owner }) =>
    owner && !isDistinctive(word) ? owner : [],
  );

  const breaking = new Set(terms.filter((each) => each.mayBreak).map((each) => each.file));
  const gone = input.sources.filter(
    (source) => isGone(source) && (moduleSystemOf(source.path) || isAsset(source.path)),
  );
  const stayed = [...changes.values()]
    .map(({ source }) => source)
    .filter(({ path, status }) => status === "modified" && moduleSystemOf(path))
    .filter(({ path }) => breaking.has(path) || !isTestPath(path));
  const files = [
    ...gone.slice(0, MAX_SEARCH_TERMS),
    ...ranked(stayed, ({ path }) => Number(breaking.has(path))).slice(0, MAX_UNMOVED_FILES),
  ];
  const fileWords = files.map((source) => importWordOf(source.oldPath ?? source.path));
  return unique([...searched.map((each) => each.word), ...owners, ...fileWords]);
}

/** Whether a file is one that JavaScript can import through a bundler, such as a style sheet. */
export function isAsset(path: string): boolean {
  return /^\.(?:s?css|less|json|svg|png|jpe?g|webp|gif|wasm|vue|svelte)$/.test(posix.extname(path));
}
