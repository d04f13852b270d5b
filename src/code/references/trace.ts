// Chooses which files to parse for the searched names, and collects their references.
import { posix } from "node:path";
import { isTestPath } from "../../core/path-kinds.js";
import { unique } from "../../support/lists.js";
import { languageOf } from "../languages/index.js";
import { hasWord, isDistinctive } from "../syntax/nodes.js";
import { inBatches, ranked, type ReferenceContext } from "./context.js";
import { importersOf, importersWithin, importWordOf, isGone } from "./importers.js";
import { canName } from "./mentions.js";
import { type Reference, referencesIn, renamedExports } from "./references.js";
import { type SearchTerm } from "./search-terms.js";

export type Importers = Map<string, string[]>;

export interface Candidates {
  paths: string[];
  /** The names whose uses may be broken and were not all read. */
  incomplete: string[];
}

export interface Trace {
  references: Reference[];
  importers: Importers;
  /** The files that were parsed for references. */
  read: Set<string>;
  /** The names whose uses may be broken and were not all read. */
  incomplete: string[];
}

/** These limit the files that are parsed for each name, and for all names together. */
const MAX_BREAKING_FILES = { each: 150, all: 600 };
const MAX_SAMPLE_FILES = { each: 4, all: 40 };
/**
 * A single word that occurs in more files than this probably has several meanings, so it counts
 * only in files near its declaration.
 */
const MAX_FILES_PER_PLAIN_WORD = 30;

/**
 * Finds the references to the given names. `context.mentions` must have searched for them already.
 */
export async function trace(terms: SearchTerm[], context: ReferenceContext): Promise<Trace> {
  const importers = await allImporters(context);
  const direct = await referencesTo(terms, importers, context);

  const breaking = new Set(terms.filter((each) => each.mayBreak).map((each) => each.word));
  const renamed = [...renamedExports(direct.references, breaking)];
  if (renamed.length === 0) return direct;

  // A re-export under another name hides its users from the first search.
  const aliases = renamed.map(([word, file]) => ({ word, file, mayBreak: true }));
  await context.mentions.search(aliases.map(({ word }) => word));
  return referencesTo([...aliases, ...terms], importers, context);
}

/** Lists the files that may use a name, likeliest first. */
export function filesWith(
  term: SearchTerm,
  importers: Importers,
  context: ReferenceContext,
): string[] {
  const { word, owner, file } = term;
  const { mentions, changes } = context;
  const hits = [...mentions.byFile(word).keys()].filter((path) => canName(path, word, file));
  const oldFile = changes.get(file)?.source.oldPath ?? file;
  const importing = new Set(importers.get(file));
  const naming = mentions.byFile(owner ?? importWordOf(oldFile));
  const nearness = (path: string): number =>
    Number(importing.has(path)) * 2 +
    Number(naming.has(path)) +
    Number(posix.dirname(path) === posix.dirname(oldFile));

  const isCommon = hits.length > MAX_FILES_PER_PLAIN_WORD && !isDistinctive(word);
  const likely = hits.filter((path) => !isCommon || nearness(path) > 0);
  return ranked(likely, (path) => nearness(path) - Number(isTestPath(path)) / 2);
}

/**
 * Chooses the files to parse: all that may be broken, up to the limits, and a sample of the rest.
 */
async function candidatesFor(
  terms: SearchTerm[],
  importers: Importers,
  context: ReferenceContext,
): Promise<Candidates> {
  const lists = await Promise.all(
    terms.map(async (each) => {
      const paths = each.importersOnly
        ? await importersWith(each, importers, context)
        : filesWith(each, importers, context);
      return { ...each, paths: paths.filter((path) => languageOf(path)) };
    }),
  );
  const moved = context.input.sources.filter(isGone).map(({ path }) => ({
    word: path,
    paths: [path, ...(importers.get(path) ?? [])],
  }));

  const breaking = [...moved, ...lists.filter((each) => each.mayBreak)];
  const required = roundRobin(breaking, MAX_BREAKING_FILES);
  const sample = roundRobin(
    lists.filter((each) => !each.mayBreak),
    MAX_SAMPLE_FILES,
  );
  const chosen = new Set([...terms.map((each) => each.file), ...required, ...sample]);
  const incomplete = breaking.filter(({ paths }) => paths.some((path) => !chosen.has(path)));
  return { paths: [...chosen], incomplete: unique(incomplete.map((each) => each.word)) };
}

async function importersWith(
  { word, file, mayBreak }: SearchTerm,
  importers: Importers,
  { codebases }: ReferenceContext,
): Promise<string[]> {
  const paths = importers.get(file) ?? [];
  // A default import can have any local name, so the text cannot rule a file out.
  if (word === "default") return paths;
  const texts = mayBreak ? await Promise.all(paths.map(codebases.new.read)) : [];
  return paths.filter((_, at) => hasWord(texts[at] ?? "", word));
}

/** Takes one path from each list in turn, so that no name uses up the others' share. */
function roundRobin(lists: { paths: string[] }[], limits: { each: number; all: number }): string[] {
  const chosen = new Set<string>();
  for (let turn = 0; turn < limits.each && chosen.size < limits.all; turn += 1) {
    for (const path of lists.flatMap(({ paths }) => paths[turn] ?? [])) chosen.add(path);
  }
  return [...chosen].slice(0, limits.all);
}

async function allImporters(context: ReferenceContext): Promise<Importers> {
  const { sources, signal } = context.input;
  const within = await importersWithin(context);
  const entries = await inBatches(sources, signal, async (source): Promise<[string, string[]]> => {
    const outside = source.status === "added" ? [] : await importersOf(source, context);
    return [source.path, unique([...outside, ...(within.get(source.path) ?? [])])];
  });
  return new Map(entries);
}

async function referencesTo(
  terms: SearchTerm[],
  importers: Importers,
  context: ReferenceContext,
): Promise<Trace> {
  const { sources, signal } = context.input;
  const { paths, incomplete } = await candidatesFor(terms, importers, context);
  const existing = sources.filter((source) => source.status !== "added");
  const sought = {
    words: new Set(terms.map((each) => each.word)),
    importWords: new Set(existing.map((source) => importWordOf(source.oldPath ?? source.path))),
  };
  const lists = await inBatches(paths, signal, (path) => referencesIn(path, sought, context));
  const sourceFiles = await Promise.all(
    paths.map((path) => context.codebases.new.sourceFile(path)),
  );
  const read = new Set(sourceFiles.flatMap((file) => (file && !file.isTextOnly ? file.path : [])));
  return { references: lists.flat(), importers, read, incomplete };
}
