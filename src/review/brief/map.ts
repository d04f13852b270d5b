import type {
  Capped,
  ChangeMap,
  DependencyFact,
  MappedFile,
  PredicateFact,
  Site,
  SymbolFact,
} from "../../core/map.js";
import { estimateTokens, truncate } from "../../core/text.js";

/** Tokens for each list of the map. Together they bound what the map adds to a prefix. */
const BUDGETS = {
  files: 1200,
  symbols: 1600,
  definitions: 500,
  predicates: 600,
  peers: 200,
  dependencies: 400,
};
const SITES_PER_SYMBOL = 5;
const SITE_CHARS = 100;

/** The files of the whole change, which is the same text for every shard. */
export function overviewText(map: ChangeMap): string {
  return section("Changed files, in reading order", map.files, fileLine, BUDGETS.files);
}

/** What surrounds the given files. History is left to the history angle. */
export function surroundingsText(map: ChangeMap, paths: ReadonlySet<string>): string {
  const symbols = map.symbols.items.filter(({ file }) => paths.has(file)).filter(isWorthListing);
  const definitions = map.definitions.items.filter(({ calledFrom }) => paths.has(calledFrom));
  const peers = map.peers.items.filter(({ file }) => paths.has(file));
  const sections = [
    section(
      "Changed symbols and their users (~ is a match by name alone)",
      symbols,
      symbolText,
      BUDGETS.symbols,
    ),
    section("Definitions that new code calls", definitions, siteText, BUDGETS.definitions),
    section("Predicates", map.predicates.items, predicateText, BUDGETS.predicates),
    section(
      "Peers of new files",
      peers,
      (fact) => `${fact.file}: ${fact.peers.join(", ")}`,
      BUDGETS.peers,
    ),
    section("Dependencies", map.dependencies.items, dependencyLine, BUDGETS.dependencies),
  ];
  return sections.filter(Boolean).join("\n\n");
}

export function predicateText(fact: PredicateFact): string {
  const added = fact.added.length > 0 ? `; new: ${fact.added.join(", ")}` : "";
  const sites = fact.sites.items.map(
    ({ file, line, byName, accepts }) =>
      `  ${byName ? "~" : ""}${file}:${line} accepts ${accepts.join(", ")}`,
  );
  return [
    `${fact.type}: ${fact.values.join(", ")}${added}`,
    ...sites,
    ...more(fact.sites.omitted),
  ].join("\n");
}

/** Entries come ranked, so the budget cuts the least useful, and the cut is stated. */
function section<T>(
  title: string,
  items: readonly T[],
  textOf: (item: T) => string,
  budget: number,
): string {
  if (items.length === 0) return "";
  const entries: string[] = [];
  let spent = 0;
  for (const item of items) {
    const text = textOf(item);
    spent += estimateTokens(text);
    if (spent > budget) break;
    entries.push(text);
  }
  return [`${title}:`, ...entries, ...more(items.length - entries.length)].join("\n");
}

function more(omitted: number): string[] {
  return omitted > 0 ? [`  (${omitted} more not listed)`] : [];
}

function fileLine({ path, role, added, removed, symbols }: MappedFile): string {
  return `${path} [${role}] +${added} -${removed} ${symbols.join(", ")}`.trimEnd();
}

function isWorthListing(symbol: SymbolFact): boolean {
  return symbol.change !== "added" || symbol.callers.items.length + symbol.wiring.items.length > 0;
}

function symbolText(symbol: SymbolFact): string {
  const change = symbol.change === "signature" ? "new signature" : symbol.change;
  const tests = symbol.tests.items.slice(0, 2).join(", ") || "none";
  return [
    `${symbol.name} (${change}, ${symbol.file}:${symbol.line}; tests: ${tests})`,
    ...siteLines("used", symbol.callers),
    ...siteLines("wired", symbol.wiring),
  ].join("\n");
}

function siteLines(verb: string, sites: Capped<Site>): string[] {
  const shown = sites.items.slice(0, SITES_PER_SYMBOL);
  const omitted = sites.omitted + sites.items.length - shown.length;
  return [...shown.map((site) => `  ${verb} ${siteText(site)}`), ...more(omitted)];
}

function siteText({ file, line, text, byName }: Site): string {
  return `${byName ? "~" : ""}${file}:${line} ${truncate(text.trim(), SITE_CHARS)}`;
}

function dependencyLine({ name, change, from, to, file, direct }: DependencyFact): string {
  const versions = [from, to].filter(Boolean).join(" → ");
  return `${name} ${change} ${versions} (${file}${direct ? "" : ", indirect"})`;
}
