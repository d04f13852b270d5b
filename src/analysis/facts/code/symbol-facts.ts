import { unique, uniqueBy } from "../../../core/lists.js";
import { cap, type Site, type SymbolFact } from "../../../core/map.js";
import { isTestPath } from "../../../core/path-kinds.js";
import type { SearchHit } from "../../../core/trees.js";
import { declaredOn } from "../../syntax/text-outline.js";
import { escapeRegExp, isDistinctive } from "../../syntax/words.js";
import type { ChangedSymbol } from "./file-changes.js";
import { ranked, siteOf } from "./inquiry.js";
import type { Reference } from "./references.js";
import type { Users } from "./users.js";

const MOST_CALLERS = 8;
const MOST_WIRING = 4;
const MOST_TESTS = 4;
const COMMENT = /^\s*(?:\/\/|\/?\*|#|--|<!--)/;
const IMPORT = /^\s*(?:(?:import|from|use|using)\b|export (?:type )?\{)/;

interface Usage {
  site: Site;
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
      MOST_CALLERS,
    ),
    wiring: cap(
      sites.filter(isWiring).map(({ site }) => site),
      MOST_WIRING,
    ),
    tests: cap(unique(tests), MOST_TESTS),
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
