// Matches references to changed symbols, and lists each symbol's callers and tests for the map.
import { posix } from "node:path";
import type { SearchHit } from "../../core/change.js";
import { cap, type CodeLocation, type SymbolFact } from "../../core/map.js";
import { isSamplePath, isTestPath } from "../../core/path-kinds.js";
import { groupBy, unique, uniqueBy } from "../../support/lists.js";
import { escapeRegExp, stemOf } from "../../support/text.js";
import { languageOf, moduleSystemOf } from "../languages/index.js";
import type { SourceFile } from "../resolve/codebase.js";
import { type Target } from "../resolve/resolver.js";
import { hasWord, isDistinctive } from "../syntax/nodes.js";
import { declaredOn } from "../syntax/outline.js";
import { ranked, type ReferenceContext, siteOf } from "./context.js";
import { type ChangedSymbol, type FileChange, lastName } from "./file-changes.js";
import { canName, familyOf } from "./mentions.js";
import type { Reference } from "./references.js";
import type { Importers } from "./trace.js";

interface Usage {
  site: CodeLocation;
  role: Reference["role"];
}

/** The references that resolve to a symbol, and the unresolved ones that have its name. */
export interface Users {
  resolved: Reference[];
  byName: Reference[];
}

const MAX_CALLERS = 8;
const MAX_WIRING = 4;
const MAX_TESTS = 4;
/** A one-word name with more unresolved uses than this is common, like `Error` or `execute`. */
const MAX_GUESSES_AT_PLAIN_NAME = 12;
const COMMENT = /^\s*(?:\/\/|\/?\*|#|--|<!--)/;
const GO_METHOD = /^func \([^()]*\) (\w+)/;
const IMPORT = /^\s*(?:(?:import|from|use|using)\b|export (?:type )?\{)/;

/** Builds a symbol's entry in the map. `unread` has its mentions in files that were not parsed. */
export function symbolFact(symbol: ChangedSymbol, users: Users, unread: SearchHit[]): SymbolFact {
  const { name, file, change, declaration } = symbol;
  const usages = [
    ...users.resolved.map((reference) => usageOf(reference, false)),
    ...users.byName.map((reference) => usageOf(reference, true)),
    ...usagesInText(unread, symbol.word),
  ];
  const distinct = withoutNamesakes(
    uniqueBy(usages, ({ site }) => `${site.file}\0${site.line}`),
    symbol,
  );
  const inProduct = distinct.filter(({ site }) => !isTestPath(site.file));
  const sites = ranked(withoutRedundantImports(inProduct), (usage) => scoreOf(usage, file));
  // Using a constant as a value is an ordinary read. Passing a function or a class as a value
  // registers it somewhere, which the map lists as wiring.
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

/**
 * Drops the matches by name that probably mean another type's member. What remains is in the
 * symbol's own file, names its type, or uses a rare name in the way that such a member is used.
 */
function withoutNamesakes(usages: Usage[], { word, file, declaration }: ChangedSymbol): Usage[] {
  if (declaration.level === "module" || declaration.isConstructor) return usages;
  const owner = lastName(declaration.owner ?? "").toLowerCase();
  const name = escapeRegExp(word);
  const onOwner = new RegExp(`${escapeRegExp(owner)}(?:\\(\\))?\\??(?:\\.|->|::)${name}`, "i");
  const asMember = new RegExp(`(?:\\.|->|::)${name}|${name}[=:]`);
  const guesses = usages.filter(({ site }) => site.byName);
  const isCommon = !isDistinctive(word) && guesses.length > MAX_GUESSES_AT_PLAIN_NAME;
  return usages.filter(({ site, role }) => {
    if (!site.byName || site.file === file) return true;
    if ((GO_METHOD.exec(site.text)?.[1] ?? declaredOn(site.text)?.word) === word) return false;
    if (onOwner.test(site.text)) return true;
    if (role === "call") return !isCommon && (declaration.kind !== "value" || isDistinctive(word));
    return isDistinctive(word) && (role === "import" || asMember.test(site.text));
  });
}

/** Drops a file's imports when the file is already listed for another use of the symbol. */
function withoutRedundantImports(usages: Usage[]): Usage[] {
  const using = new Set(
    usages.filter(({ role }) => role !== "import").map(({ site }) => site.file),
  );
  return usages.filter(({ role, site }) => role !== "import" || !using.has(site.file));
}

function usageOf({ user, line, text, role }: Reference, byName: boolean): Usage {
  return { site: siteOf(user.path, line, text, byName), role };
}

/** Finds uses in unparsed lines. A file that declares the same name is taken to mean its own. */
function usagesInText(hits: SearchHit[], word: string): Usage[] {
  const declaring = hits.filter(({ text }) => declaredOn(text)?.word === word);
  const declaringPaths = new Set(declaring.map(({ path }) => path));
  return hits
    .filter(({ path }) => !declaringPaths.has(path))
    .flatMap((hit) => usageOn(hit, word) ?? []);
}

/** Guesses how a line uses a word from its text alone. */
function usageOn({ path, line, text }: SearchHit, word: string): Usage | undefined {
  if (COMMENT.test(text)) return undefined;
  const site = siteOf(path, line, text, true);
  if (new RegExp(`${escapeRegExp(word)}\\s*\\(`).test(text)) return { site, role: "call" };
  // A long import list has one name on each line.
  if (IMPORT.test(text) || text.trim() === `${word},`) return { site, role: "import" };
  return isDistinctive(word) ? { site, role: "value" } : undefined;
}

function scoreOf({ site, role }: Usage, ownFile: string): number {
  return (
    Number(role !== "import") * 8 +
    Number(!isSamplePath(site.file)) * 4 +
    Number(!site.byName) * 2 +
    Number(site.file !== ownFile)
  );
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
  // If the calling type has its own member of this name, the use refers to that one.
  if (via === "self" && !isOwnFile && user.named(reference.route?.join(".") ?? "").length > 0) {
    return false;
  }
  if (via === "nothing" && !languageOf(user.path)?.implicitSelf) return false;
  return isOwnFile || isDistinctive(word) || hasWord(user.text, owner);
}

/** Whether a file may have loaded the symbol's module by path, judging by a quoted file name. */
function mayHoldModule(user: SourceFile, { word, oldFile }: ChangedSymbol): boolean {
  const system = moduleSystemOf(oldFile);
  if (!system || system.closedTypes || !isDistinctive(word)) return false;
  const name = escapeRegExp(system.importWord(oldFile));
  return new RegExp(`["'/]${name}\\.\\w+["']`).test(user.text);
}

/**
 * Counts the files outside tests that import each changed file or use one of its changed symbols.
 */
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

/** Finds the files in the same folder that name this file's class, which needs no import there. */
function neighbours(
  { source: { path }, after }: FileChange,
  { mentions }: ReferenceContext,
): string[] {
  if (after?.links?.home === undefined) return [];
  return [...mentions.byFile(stemOf(path)).keys()].filter(
    (user) => posix.dirname(user) === posix.dirname(path) && familyOf(user) === familyOf(path),
  );
}
