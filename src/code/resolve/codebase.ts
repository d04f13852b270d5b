// Reads and parses the files on each side of a change on demand, within a memory budget.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource, Side, Span } from "../../core/change.js";
import { groupBy } from "../../support/lists.js";
import { memoised, once } from "../../support/memo.js";
import { languageOf, moduleSystemOf } from "../languages/index.js";
import {
  type Declaration,
  type Structure,
  structureOf,
  withoutTree,
} from "../syntax/declarations.js";
import { outlineOf, outlineSpans, textDeclarations } from "../syntax/outline.js";
import { type ParsedSource, parseFile } from "../syntax/parse.js";
import type { Links, Locator, ModuleSystem } from "./module-system.js";
import { batchedReader, type ReadText, TreeFiles } from "./tree-files.js";

/** One version of a file, with its declarations, imports and exports. */
export interface SourceFile extends Structure {
  path: string;
  text: string;
  /** The file was not parsed, so any declarations were guessed from its text. */
  isTextOnly: boolean;
  links?: Links;
  /** Looks up declarations by qualified name. An overloaded name has several. */
  named(name: string): Declaration[];
  parsed(): Promise<ParsedSource | undefined>;
}

/** One side of the change, read and parsed on demand. */
export interface Codebase {
  read: ReadText;
  sourceFile(path: string): Promise<SourceFile | undefined>;
  files(): Promise<TreeFiles>;
  locator(system: ModuleSystem): Promise<Locator>;
}

/**
 * Syntax trees are cached for this much text. Further files are parsed each time they are needed.
 */
const MAX_CACHED_CHARS = { old: 500_000, new: 2_000_000 };
/**
 * The limit for all the changed files together. Dense code takes seconds per million characters.
 */
const MAX_TOTAL_PARSED_CHARS = 8_000_000;

/** Opens the old and the new side. A file that did not change is read and parsed once for both. */
export function openCodebases({ change, sources, trees }: AnalysisInput): Record<Side, Codebase> {
  const before = new Map(sources.map((source) => [source.oldPath ?? source.path, source.before]));
  const after = new Map(sources.map((source) => [source.path, source.after]));
  const leftOut = new Set(change.leftOut);
  const readHead = batchedReader(trees.new);
  const readBase = batchedReader(trees.old);

  const remaining = { ...MAX_CACHED_CHARS };
  const fitsCache = (side: Side) => (text: string) => (remaining[side] -= text.length) >= 0;
  const readNew: ReadText = async (path) => (after.has(path) ? after.get(path) : readHead(path));
  const pastBudget = pathsPastBudget(sources);
  const load: typeof loadSourceFile = async (path, text, keep) =>
    pastBudget.has(path) ? skippedSourceFile(path, text) : loadSourceFile(path, text, keep);
  const newFile = memoised(async (path) => load(path, await readNew(path), fitsCache("new")));

  const differs = (path: string): boolean => before.has(path) || leftOut.has(path);
  const readOld: ReadText = async (path) => {
    if (leftOut.has(path)) return readBase(path);
    return before.has(path) ? before.get(path) : readNew(path);
  };
  const oldFile = memoised(async (path) =>
    differs(path) ? load(path, await readOld(path), fitsCache("old")) : newFile(path),
  );

  return {
    old: codebaseOf(() => trees.old.list(), readOld, oldFile),
    new: codebaseOf(() => trees.new.list(), readNew, newFile),
  };
}

/** Like `outlineOf`, but does not parse again a text that is on either side of the change. */
export async function outlineFrom(
  codebases: Record<Side, Codebase>,
  path: string,
  text: string,
): Promise<Span[]> {
  for (const codebase of [codebases.new, codebases.old]) {
    const file = (await codebase.read(path)) === text ? await codebase.sourceFile(path) : undefined;
    if (file && !file.isTextOnly) return outlineSpans(file.declarations);
  }
  return outlineOf(path, text);
}

/**
 * Picks the largest files of a huge change to skip, since their symbols alone could exhaust memory.
 */
function pathsPastBudget(sources: readonly ChangedSource[]): Set<string> {
  const sizeOf = ({ before = "", after = "" }: ChangedSource): number =>
    before.length + after.length;
  const code = sources.filter(({ path }) => languageOf(path));
  let remaining = MAX_TOTAL_PARSED_CHARS;
  const past = code
    .sort((a, b) => sizeOf(a) - sizeOf(b))
    .filter((file) => (remaining -= sizeOf(file)) < 0);
  return new Set(past.flatMap(({ path, oldPath = path }) => [path, oldPath]));
}

function codebaseOf(
  list: () => Promise<string[]>,
  read: ReadText,
  sourceFile: Codebase["sourceFile"],
): Codebase {
  const files = once(async () => new TreeFiles(await list(), read));
  const locators = new Map<ModuleSystem, Promise<Locator>>();
  const locator = (system: ModuleSystem): Promise<Locator> => {
    const found = locators.get(system) ?? files().then((tree) => system.locatorIn(tree));
    locators.set(system, found);
    return found;
  };
  return { read, sourceFile, files, locator };
}

/** Represents a file that is over the budget, and so has no declarations. */
function skippedSourceFile(path: string, text: string | undefined): SourceFile | undefined {
  if (text === undefined) return undefined;
  const structure = { declarations: [], hasSyntaxErrors: false };
  return {
    path,
    text,
    isTextOnly: true,
    ...structure,
    named: () => [],
    parsed: async () => undefined,
  };
}

async function loadSourceFile(
  path: string,
  text: string | undefined,
  shouldCache: (text: string) => boolean,
): Promise<SourceFile | undefined> {
  if (text === undefined) return undefined;
  const parsed = await parseFile(path, text);
  const kept = parsed && shouldCache(text) ? parsed : undefined;
  const found = parsed
    ? structureOf(parsed)
    : { declarations: textDeclarations(path, text), hasSyntaxErrors: false };
  const structure = kept ? found : withoutTree(found);
  const links = parsed && moduleSystemOf(path)?.linksOf(parsed, path);
  return {
    path,
    text,
    isTextOnly: !parsed,
    links,
    ...structure,
    ...lookups(path, text, structure, kept),
  };
}

/**
 * This is a separate function so that its closures capture only the cached tree. In the caller they
 * would keep every syntax tree alive.
 */
function lookups(
  path: string,
  text: string,
  { declarations }: Structure,
  kept: ParsedSource | undefined,
): Pick<SourceFile, "named" | "parsed"> {
  const shared = declarations.filter((each) => each.level !== "local");
  const byName = once(() => groupBy(shared, (each) => each.name));
  return {
    named: (name) => byName().get(name) ?? [],
    parsed: async () => kept ?? parseFile(path, text),
  };
}
