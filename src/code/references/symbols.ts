import { posix } from "node:path";
import type { SearchHit } from "../../core/change.js";
import { cap, type CodeLocation, type Definition, type SymbolFact } from "../../core/map.js";
import { isTestPath } from "../../core/path-kinds.js";
import { groupBy, unique, uniqueBy } from "../../support/lists.js";
import { escapeRegExp, splitLines, stemOf } from "../../support/text.js";
import { languageOf, moduleSystemOf } from "../languages/index.js";
import type { SourceFile } from "../resolve/codebase.js";
import { declared, type Target } from "../resolve/resolver.js";
import { hasWord, isDistinctive } from "../syntax/nodes.js";
import { declaredOn } from "../syntax/outline.js";
import { calleesOn, usesIn } from "../syntax/uses.js";
import { canName, familyOf, ranked, type ReferenceContext, siteOf } from "./context.js";
import { type ChangedSymbol, type FileChange, isEdited, lastName } from "./file-changes.js";
import type { Reference } from "./references.js";
import type { Importers } from "./search.js";

const MAX_CALLERS = 8;
const MAX_WIRING = 4;
const MAX_TESTS = 4;
const COMMENT = /^\s*(?:\/\/|\/?\*|#|--|<!--)/;
const IMPORT = /^\s*(?:(?:import|from|use|using)\b|export (?:type )?\{)/;

interface Usage {
  site: CodeLocation;
  role: Reference["role"];
}

/** `unread` are the lines that hold the symbol's name in files that were not parsed. */
export function symbolFact(symbol: ChangedSymbol, users: Users, unread: SearchHit[]): SymbolFact {
  const { name, file, change, declaration } = symbol;
  const usages = [
    ...users.resolved.map((reference) => usageOf(reference, false)),
    ...users.byName.map((reference) => usageOf(reference, true)),
    ...usagesInText(unread, symbol.word),
  ];
  const distinct = uniqueBy(usages, ({ site }) => `${site.file}\0${site.line}`);
  const inProduct = distinct.filter(({ site }) => !isTestPath(site.file));
  const sites = ranked(withoutIdleImports(inProduct), (usage) => scoreOf(usage, file));
  // A constant is read, and a function or a class that is passed around is being wired in.
  const isWiring = ({ role }: Usage): boolean => role === "value" && declaration.kind !== "value";
  const tests = distinct.map(({ site }) => site.file).filter(isTestPath);
  return {
    name,
    file,
    line: declaration.line,
    change,
    ...(!symbol.isShared && { private: true as const }),
    callers: cap(
      sites.filter((each) => !isWiring(each)).map(({ site }) => site),
      MAX_CALLERS,
    ),
    wiring: cap(
      sites.filter(isWiring).map(({ site }) => site),
      MAX_WIRING,
    ),
    tests: cap(unique(tests), MAX_TESTS),
  };
}

/** An import says nothing new about a file that is listed for what it does with the symbol. */
function withoutIdleImports(usages: Usage[]): Usage[] {
  const using = new Set(
    usages.filter(({ role }) => role !== "import").map(({ site }) => site.file),
  );
  return usages.filter(({ role, site }) => role !== "import" || !using.has(site.file));
}

function usageOf({ user, line, text, role }: Reference, byName: boolean): Usage {
  return { site: siteOf(user.path, line, text, byName), role };
}

/** A file that declares the word itself means its own. */
function usagesInText(hits: SearchHit[], word: string): Usage[] {
  const declaring = hits.filter(({ text }) => declaredOn(text)?.word === word);
  const namesakes = new Set(declaring.map(({ path }) => path));
  return hits.filter(({ path }) => !namesakes.has(path)).flatMap((hit) => usageOn(hit, word) ?? []);
}

/** What a line does with a word, going by its text alone. */
function usageOn({ path, line, text }: SearchHit, word: string): Usage | undefined {
  if (COMMENT.test(text)) return undefined;
  const site = siteOf(path, line, text, true);
  if (new RegExp(`${escapeRegExp(word)}\\s*\\(`).test(text)) return { site, role: "call" };
  // An import of many names has one on each line.
  if (IMPORT.test(text) || text.trim() === `${word},`) return { site, role: "import" };
  return isDistinctive(word) ? { site, role: "value" } : undefined;
}

function scoreOf({ site, role }: Usage, ownFile: string): number {
  return Number(role !== "import") * 4 + Number(!site.byName) * 2 + Number(site.file !== ownFile);
}

/** The references that lead to a symbol, and those that could not be followed but have its name. */
export interface Users {
  resolved: Reference[];
  byName: Reference[];
}

export function usersFinder(references: Reference[]): (symbol: ChangedSymbol) => Users {
  const byWord = groupBy(references, (reference) => reference.word);
  const links = references.flatMap((reference) =>
    [...new Set([...keysOf(reference.now), ...keysOf(reference.before)])].map((key) => ({
      key,
      reference,
    })),
  );
  const byKey = groupBy(links, ({ key }) => key);

  return (symbol) => {
    const keys = new Set([symbol.file, symbol.oldFile].map((file) => keyOf(file, symbol.name)));
    const linked = [...keys].flatMap((key) => byKey.get(key) ?? []);
    const named = byWord.get(symbol.word) ?? [];
    return {
      resolved: [...new Set(linked.map(({ reference }) => reference))],
      byName: named.filter((reference) => isUnresolved(reference) && mayMean(reference, symbol)),
    };
  };
}

function keyOf(file: string, name: string): string {
  return `${file}\0${name}`;
}

/** A call of a constructor is also a use of its type. */
function keysOf(target: Target): string[] {
  if (target.state !== "declared") return [];
  const [first] = target.declarations;
  const names = first ? [first.name, ...(first.isConstructor ? [first.owner ?? ""] : [])] : [];
  return names.map((name) => keyOf(target.file, name));
}

function isUnresolved({ now, before }: Reference): boolean {
  return now.state === "unknown" && before.state === "unknown";
}

/** Whether a use has the form that a use of this symbol would have. */
function mayMean(reference: Reference, symbol: ChangedSymbol): boolean {
  const { user, via, role } = reference;
  const { declaration, file, isShared, word } = symbol;
  const isOwnFile = user.path === file;
  if (!canName(user.path, word, file) || !(isShared || isOwnFile)) return false;
  if (declaration.isConstructor) return role === "call" && via !== "value";
  if (declaration.level === "module") {
    const isOwnName = !isOwnFile && user.named(word).length > 0;
    if (via === "value") return !isOwnName && mayHoldModule(user, symbol);
    return !isOwnName && via !== "self";
  }

  const owner = lastName(declaration.owner ?? "");
  const [qualifier] = reference.route?.slice(-2, -1) ?? [];
  if (via === "scope" && qualifier === owner) return true;
  // A type that has a member of this name itself means its own.
  if (via === "self" && !isOwnFile && user.named(reference.route?.join(".") ?? "").length > 0) {
    return false;
  }
  if (via === "nothing" && !languageOf(user.path)?.implicitSelf) return false;
  return isOwnFile || isDistinctive(word) || hasWord(user.text, owner);
}

/** A script can load a module by its path into a variable, and then has the file's name in it. */
function mayHoldModule(user: SourceFile, { word, oldFile }: ChangedSymbol): boolean {
  const system = moduleSystemOf(oldFile);
  if (!system || system.closedTypes || !isDistinctive(word)) return false;
  const name = escapeRegExp(system.importWord(oldFile));
  return new RegExp(`["'/]${name}\\.\\w+["']`).test(user.text);
}

/** How many files, tests aside, import each changed file or use one of its changed symbols. */
export function consumersOf(
  context: ReferenceContext,
  importers: Importers,
  usersOf: (symbol: ChangedSymbol) => Users,
): Map<string, number> {
  const counts = [...context.changes].map(([path, change]): [string, number] => {
    const references = change.symbols.flatMap((symbol) => {
      const { resolved, byName } = usersOf(symbol);
      return isDistinctive(symbol.word) ? [...resolved, ...byName] : resolved;
    });
    const importing = moduleSystemOf(path)?.importsWholePackages ? [] : (importers.get(path) ?? []);
    const users = [
      ...importing,
      ...references.map(({ user }) => user.path),
      ...neighbours(change, context),
    ];
    return [path, new Set(users.filter((user) => user !== path && !isTestPath(user))).size];
  });
  return new Map(counts);
}

/** A class that has its file's name can be used from its own folder with no import. */
function neighbours(
  { source: { path }, after }: FileChange,
  { mentions }: ReferenceContext,
): string[] {
  if (after?.links?.home === undefined) return [];
  return [...mentions.byFile(stemOf(path)).keys()].filter(
    (user) => posix.dirname(user) === posix.dirname(path) && familyOf(user) === familyOf(path),
  );
}

/** Following a call may cost a parse, and searching for one makes the search slower. */
const MAX_FOLLOWED = 60;
const MAX_SEARCHED = 8;
const MAX_NAMESAKES = 2;

/** A name that new code calls. */
interface Callee {
  word: string;
  calledFrom: string;
  target: Target;
}

export async function calleesOf(
  changes: FileChange[],
  context: ReferenceContext,
): Promise<Callee[]> {
  const share = Math.ceil(MAX_FOLLOWED / Math.max(1, changes.length));
  const lists = changes.map(async ({ source, after }): Promise<Callee[]> => {
    const parsed = await after?.parsed();
    if (!after || !parsed) return [];
    const isNew = (line: number): boolean => isEdited(source, { start: line, end: line });
    const imported = new Set(after.links?.imports.map((each) => each.local));
    const words = ranked(
      unique(calleesOn(parsed, isNew)),
      (word) => Number(imported.has(word)) * 2 + Number(isDistinctive(word)),
    );
    const uses = usesIn(parsed, after.declarations, new Set(words.slice(0, share)));
    const calls = uniqueBy(
      uses.filter((use) => use.call && isNew(use.line)),
      (use) => use.word,
    );
    const found = calls.map(async (use) => {
      const target = await context.resolvers.new.use(use, after, after.path);
      const own = target.state === "unknown" ? after.named(use.word) : [];
      return {
        word: use.word,
        calledFrom: after.path,
        target: own.length > 0 ? declared(after.path, own) : target,
      };
    });
    return Promise.all(found);
  });
  return (await Promise.all(lists)).flat();
}

/** The names that imports did not lead to, and that a search may find. */
export function unplacedWords(callees: Callee[]): string[] {
  const unplaced = callees.filter(({ target }) => target.state === "unknown");
  return unique(unplaced.map(({ word }) => word).filter(isDistinctive)).slice(0, MAX_SEARCHED);
}

/** Definitions in other files come first. Those that the patch itself shows are left out. */
export async function definitionsOf(
  callees: Callee[],
  context: ReferenceContext,
): Promise<Definition[]> {
  const lists = callees.map(async ({ word, calledFrom, target }): Promise<Definition[]> => {
    if (target.state === "unknown") {
      const hits = context.mentions.declaring(word, calledFrom);
      const sites = hits.map(({ path, line, text }) => siteOf(path, line, text, true));
      return sites.length > MAX_NAMESAKES
        ? []
        : sites.map((site) => ({ ...site, name: word, calledFrom }));
    }
    const [declaration] = target.state === "declared" ? target.declarations : [];
    if (target.state !== "declared" || !declaration) return [];
    const lines = splitLines((await context.codebases.new.read(target.file)) ?? "");
    const site = siteOf(target.file, target.line, lines[target.line - 1] ?? "");
    return [{ ...site, name: declaration.name, calledFrom }];
  });
  const unseen = (await Promise.all(lists)).flat().filter(({ file, line }) => {
    const source = context.changes.get(file)?.source;
    return !source || !isEdited(source, { start: line, end: line });
  });
  const distinct = uniqueBy(unseen, ({ file, line }) => `${file}\0${line}`);
  return ranked(
    distinct,
    (each) => Number(each.file !== each.calledFrom) * 2 + Number(!each.byName),
  );
}
