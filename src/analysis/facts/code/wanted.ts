import { posix } from "node:path";
import { unique } from "../../../core/lists.js";
import { isTestPath } from "../../../core/path-kinds.js";
import { moduleSystemOf } from "../../imports/systems.js";
import { isDistinctive } from "../../syntax/words.js";
import { type ChangedSymbol, type FileChange, lastName, mayBreakUsers } from "./file-changes.js";
import { importWordOf, isGone } from "./importers.js";
import { type Inquiry, ranked } from "./inquiry.js";

/** A name whose users are looked for. */
export interface Wanted {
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

export const MOST_LISTED_SYMBOLS = 40;
/** Each word makes the search slower. */
export const MOST_URGENT_NAMES = 600;
const MOST_UNMOVED_FILES = 100;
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
export async function wantedNames(symbols: ChangedSymbol[], inquiry: Inquiry): Promise<Wanted[]> {
  const traced = symbols.filter((each, at) => at < MOST_LISTED_SYMBOLS || mayBreakUsers(each));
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
    [...inquiry.changes.values()].map((each) => lostBy(each, inquiry)),
  );
  return ranked([...ofSymbols, ...lost.flat()], (each) => Number(each.urgent));
}

async function lostBy(change: FileChange, inquiry: Inquiry): Promise<Wanted[]> {
  const { source, before, after, lost } = change;
  // Every name that a Python module imports can be imported from it, but few are meant to be.
  const isIncidental = (word: string): boolean =>
    source.path.endsWith(".py") &&
    !source.path.endsWith("__init__.py") &&
    !before?.named(word).length;

  const kept = new Set(after?.links?.forwards.map((each) => each.specifier));
  const dropped = before?.links?.forwards.filter((each) => !kept.has(each.specifier)) ?? [];
  const forwarded = dropped.map(async ({ specifier }) => {
    const module = await inquiry.resolvers.old.module(specifier, before?.path ?? "");
    const [path] = module.state === "module" ? await module.files("") : [];
    const unit = path === undefined ? undefined : await inquiry.codebases.old.unit(path);
    const own = unit?.declarations.filter((each) => each.level === "module") ?? [];
    const isExplicit = moduleSystemOf(source.path)?.explicitExports;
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
export function searchWords(wanted: Wanted[], { subject, changes }: Inquiry): string[] {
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
    ...gone.slice(0, MOST_URGENT_NAMES),
    ...ranked(stayed, ({ path }) => Number(pressing.has(path))).slice(0, MOST_UNMOVED_FILES),
  ];
  const fileWords = files.map((source) => importWordOf(source.oldPath ?? source.path));
  return unique([...sought.map((each) => each.word), ...owners, ...fileWords]);
}

/** A file that a script may import although it is no script. */
export function isAsset(path: string): boolean {
  return /^\.(?:s?css|less|json|svg|png|jpe?g|webp|gif|wasm|vue|svelte)$/.test(posix.extname(path));
}
