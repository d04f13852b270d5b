import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource, Side } from "../../core/change.js";
import { groupBy } from "../../support/lists.js";
import { languageOf, moduleSystemOf } from "../languages/index.js";
import { type Declaration, type Structure, structureOf } from "../syntax/declarations.js";
import { textDeclarations } from "../syntax/outline.js";
import { type ParsedSource, parseFile } from "../syntax/parse.js";
import type { Links, Locator, ModuleSystem } from "./module-system.js";
import { batchedReader, memoised, once, type ReadText, TreeFiles } from "./tree-files.js";

/** One version of a file, read once. */
export interface SourceFile extends Structure {
  path: string;
  text: string;
  /** It has no syntax tree, and its declarations come from its text. */
  isPlain: boolean;
  links?: Links;
  /** Its declarations by qualified name: several where a name is overloaded. */
  named(name: string): Declaration[];
  parsed(): Promise<ParsedSource | undefined>;
}

/** One side of the change, read and parsed on demand. */
export interface Codebase {
  read: ReadText;
  unit(path: string): Promise<SourceFile | undefined>;
  files(): Promise<TreeFiles>;
  locator(system: ModuleSystem): Promise<Locator>;
}

/** Syntax trees are kept for this much text. Past it, a file that is needed again is parsed again. */
const KEPT_CHARS = 2_000_000;
/** How much of the changed files is parsed in all. Dense code takes seconds for each million. */
const MAX_PARSED_CHARS = 8_000_000;

/** The two sides share each file that the change left alone. */
export function openCodebases({ change, sources, trees }: AnalysisInput): Record<Side, Codebase> {
  const before = new Map(sources.map((source) => [source.oldPath ?? source.path, source.before]));
  const after = new Map(sources.map((source) => [source.path, source.after]));
  const leftOut = new Set(change.leftOut);
  const readHead = batchedReader(trees.new);
  const readBase = batchedReader(trees.old);

  let room = KEPT_CHARS;
  const keeps = (text: string): boolean => (room -= text.length) >= 0;
  const readNew: ReadText = async (path) => (after.has(path) ? after.get(path) : readHead(path));
  const pastBudget = pathsPastBudget(sources);
  const load: typeof unitOf = async (path, text, keep) =>
    pastBudget.has(path) ? blankUnit(path, text) : unitOf(path, text, keep);
  const newUnit = memoised(async (path) => load(path, await readNew(path), keeps));

  const differs = (path: string): boolean => before.has(path) || leftOut.has(path);
  const readOld: ReadText = async (path) => {
    if (leftOut.has(path)) return readBase(path);
    return before.has(path) ? before.get(path) : readNew(path);
  };
  const oldUnit = memoised(async (path) =>
    differs(path) ? load(path, await readOld(path), () => false) : newUnit(path),
  );

  return {
    old: codebaseOf(() => trees.old.list(), readOld, oldUnit),
    new: codebaseOf(() => trees.new.list(), readNew, newUnit),
  };
}

/** The largest files of a vast change, whose symbols alone could fill the memory. */
function pathsPastBudget(sources: readonly ChangedSource[]): Set<string> {
  const sizeOf = ({ before = "", after = "" }: ChangedSource): number =>
    before.length + after.length;
  const code = sources.filter(({ path }) => languageOf(path));
  let room = MAX_PARSED_CHARS;
  const past = code
    .sort((a, b) => sizeOf(a) - sizeOf(b))
    .filter((file) => (room -= sizeOf(file)) < 0);
  return new Set(past.flatMap(({ path, oldPath = path }) => [path, oldPath]));
}

function codebaseOf(
  list: () => Promise<string[]>,
  read: ReadText,
  unit: Codebase["unit"],
): Codebase {
  const files = once(async () => new TreeFiles(await list(), read));
  const locators = new Map<ModuleSystem, Promise<Locator>>();
  const locator = (system: ModuleSystem): Promise<Locator> => {
    const found = locators.get(system) ?? files().then((tree) => system.locatorIn(tree));
    locators.set(system, found);
    return found;
  };
  return { read, unit, files, locator };
}

/** A file whose declarations were not looked for. */
function blankUnit(path: string, text: string | undefined): SourceFile | undefined {
  if (text === undefined) return undefined;
  const structure = { declarations: [], damaged: false };
  return {
    path,
    text,
    isPlain: true,
    ...structure,
    named: () => [],
    parsed: async () => undefined,
  };
}

async function unitOf(
  path: string,
  text: string | undefined,
  keeps: (text: string) => boolean,
): Promise<SourceFile | undefined> {
  if (text === undefined) return undefined;
  const parsed = await parseFile(path, text);
  const structure = parsed
    ? structureOf(parsed)
    : { declarations: textDeclarations(path, text), damaged: false };
  const links = parsed && moduleSystemOf(path)?.linksOf(parsed, path);
  const kept = parsed && keeps(text) ? parsed : undefined;
  return {
    path,
    text,
    isPlain: !parsed,
    links,
    ...structure,
    ...lookups(path, text, structure, kept),
  };
}

/** Apart from `unitOf`, so that these closures hold no tree but the one that is meant to be kept. */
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
