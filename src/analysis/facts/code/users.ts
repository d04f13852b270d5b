import { groupBy } from "../../../core/lists.js";
import type { Unit } from "../../imports/codebase.js";
import { moduleSystemOf } from "../../imports/systems.js";
import type { Target } from "../../imports/target.js";
import { languageOf } from "../../syntax/languages/index.js";
import { escapeRegExp, hasWord, isDistinctive } from "../../syntax/words.js";
import { type ChangedSymbol, lastName } from "./file-changes.js";
import { canName } from "./mentions.js";
import type { Reference } from "./references.js";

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
function mayHoldModule(user: Unit, { word, oldFile }: ChangedSymbol): boolean {
  const system = moduleSystemOf(oldFile);
  if (!system || system.closedTypes || !isDistinctive(word)) return false;
  const name = escapeRegExp(system.importWord(oldFile));
  return new RegExp(`["'/]${name}\\.\\w+["']`).test(user.text);
}
