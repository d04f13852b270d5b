// Finds the switches, comparisons and lookup tables in a file, and the values that they list.
import type { LineRange } from "../../core/change.js";
import { uniqueBy } from "../../support/lists.js";
import { escapeRegExp } from "../../support/text.js";
import type { Language } from "./language.js";
import { fieldText, kindOf, linesOf, parts, type SgNode } from "./nodes.js";
import type { ParsedSource } from "./parse.js";

/** A place where code treats some values differently from others. */
export interface Branching extends LineRange {
  form: "switch" | "table" | "list" | "equal" | "unequal";
  labels: Label[];
  /** The text of the expression that it tests. */
  tested?: string;
  /** It also handles the values that it does not list. */
  hasDefault: boolean;
}

/** A value that code branches on, such as `Status.Paid`, `"paid"` or `PAID`. */
export interface Label {
  value: string;
  /** The name just before it, such as `Status` in `Status.Paid`. */
  qualifier?: string;
  quoted?: boolean;
}

/** A larger literal is data rather than a list of a type's values. */
const MAX_ENTRIES = 200;
const EQUAL = ["==", "===", "is"];
const UNEQUAL = ["!=", "!==", "is not"];
/** The operators that join comparisons into a test for any of some values, or for none of them. */
const JOINERS = { equal: ["||", "or"], unequal: ["&&", "and"] };
/** A statement like this after a switch acts as its default case. */
const FALLBACK = /^(?:return|throw|raise|panic|assert|abort|unreachable)/i;

/** An arm's labels come first, so its body need not be scanned. */
const MAX_HEAD_CHARS = 4000;
/**
 * Matches one token of an arm's labels: a string, a comment, an arrow or a double colon, a Ruby
 * symbol, a word, a separator with any line break after it, or any single character.
 */
const TOKEN =
  /"[^"\n]*"|'[^'\n]*'|\/\/.*|[=-]>|::|(?<![\w\])"']):[a-z_]\w*|\w+|,\s+|\s*\|\s*|[^]/gi;
const ENDS_HEAD = new Set([":", "=>", "->", "=", "\n", "then", "if", "where"]);
const OPENERS = new Set(["(", "[", "{"]);
const CLOSERS = new Set([")", "]", "}"]);
const QUOTED = /^(["'`])([^"'`]*)\1$/;
/** Matches a name, with optional qualifiers before it and a destructured payload after it. */
const NAMED = /^(?:(?:[\w$]+(?:\.|::))*([\w$]+)(?:\.|::)|[.:])?([A-Za-z_$][\w$]*)\s*(?:[({][^]*)?$/;

/** Finds the switches, tables, lists and comparisons whose text contains any of these values. */
export function branchingsWith(parsed: ParsedSource, values: Iterable<string>): Branching[] {
  const { switches, comparisons, tables = [], lists = [] } = parsed.language;
  const regex = [...values].map(escapeRegExp).join("|");
  const nodes = regex ? parsed.find([...switches, ...comparisons, ...tables, ...lists], regex) : [];
  const found = nodes.flatMap((node) => {
    const branching = branchingOf(node, parsed.language);
    return branching ? [{ branching, chain: chainAround(node, branching) }] : [];
  });
  const distinct = uniqueBy(found, ({ chain, branching }) => `${chain.id()} ${testOf(branching)}`);
  return distinct.map(({ chain, branching }) => wholeChain(chain, branching, parsed.language));
}

/** Returns the whole of a chain such as `a === "x" || a === "y"`, or else the node itself. */
function chainAround(node: SgNode, branching: Branching): SgNode {
  let chain = node;
  for (let outer = node.parent(); outer && joins(outer, branching); outer = outer.parent()) {
    chain = outer;
  }
  return chain;
}

/** Merges the comparisons in a chain that apply the same operator to the same expression. */
function wholeChain(chain: SgNode, branching: Branching, language: Language): Branching {
  if (!joins(chain, branching)) return branching;
  const { comparisons } = language;
  const linksIn = (node: SgNode): SgNode[] =>
    joins(node, branching) ? parts(node).flatMap(linksIn) : [node];
  const links = linksIn(chain)
    .flatMap((link) => (comparisons.includes(kindOf(link)) ? (comparisonOf(link) ?? []) : []))
    .filter((link) => testOf(link) === testOf(branching));
  const [first, last] = [links[0], links.at(-1)];
  if (!first || !last) return branching;
  return { ...first, end: last.end, labels: links.flatMap(({ labels }) => labels) };
}

function joins(node: SgNode, { form }: Branching): boolean {
  if (form !== "equal" && form !== "unequal") return false;
  return (
    kindOf(node) === "parenthesized_expression" || JOINERS[form].includes(kindOf(node.child(1)))
  );
}

function testOf({ form, tested }: Branching): string {
  return `${form} ${tested}`;
}

/** Finds the switches and comparisons on the wanted lines. */
export function testsOn(
  parsed: ParsedSource,
  isWanted: (lines: LineRange) => boolean,
): Branching[] {
  const { switches, comparisons } = parsed.language;
  return parsed
    .findWithin([...switches, ...comparisons], isWanted)
    .filter((node) => isWanted(linesOf(node)))
    .flatMap((node) => branchingOf(node, parsed.language) ?? []);
}

function branchingOf(node: SgNode, language: Language): Branching | undefined {
  const kind = kindOf(node);
  if (language.switches.includes(kind)) return switchOf(node, language);
  if (language.comparisons.includes(kind)) return comparisonOf(node);

  const entries = parts(node);
  if (entries.length > MAX_ENTRIES) return undefined;
  const texts = entries.map((entry) => entry.text());
  const heads = texts.map((text) => headsOf(text)[0] ?? "");
  const isList = language.lists?.includes(kind) || heads.every((head, at) => head === texts[at]);
  const form = isList ? "list" : "table";
  return { ...linesOf(node), ...labelsOf(heads), form, ...membershipOf(node) };
}

/** Finds the expression that is looked up in a list: `x` in `x in (…)` or `[…].includes(x)`. */
function membershipOf(list: SgNode): Partial<Branching> {
  const parent = list.parent();
  const operator = kindOf(parent?.child(1));
  if (operator === "in") return { tested: parent?.child(0)?.text() };
  if (operator === "not in") {
    return { tested: parent?.child(0)?.text(), form: "unequal", hasDefault: true };
  }
  const isLookup = fieldText(parent, "property") === "includes";
  return isLookup ? { tested: fieldText(parent?.parent(), "arguments") } : {};
}

function switchOf(node: SgNode, language: Language): Branching {
  const isArm = (each: SgNode): boolean => language.arms.includes(kindOf(each));
  const arms = parts(node).flatMap((each) => (isArm(each) ? [each] : parts(each).filter(isArm)));
  const { labels, hasDefault } = labelsOf(arms.flatMap((arm) => headsOf(arm.text())));
  // In some grammars the node is only the block of arms, and its parent is the statement.
  const statement = kindOf(node).endsWith("block") ? (node.parent() ?? node) : node;
  const next = statement.nextAll().find((each) => each.isNamed() && kindOf(each) !== "comment");
  const fallsBack = FALLBACK.test(next?.text() ?? "");
  const tested = fieldText(statement, "value") ?? fieldText(statement, "subject");
  return {
    ...linesOf(statement),
    form: "switch",
    tested,
    labels,
    hasDefault: hasDefault || fallsBack,
  };
}

function labelsOf(heads: string[]): Pick<Branching, "labels" | "hasDefault"> {
  const labels = heads.flatMap((head) => (isDefault(head) ? [] : (labelOf(head) ?? [])));
  return { labels, hasDefault: labels.length < heads.length };
}

function comparisonOf(node: SgNode): Branching | undefined {
  const operator = kindOf(node.child(1));
  if (!EQUAL.includes(operator) && !UNEQUAL.includes(operator)) return undefined;
  const [left = "", right = ""] = parts(node).map((side) => side.text());
  const isReversed = rankAsValue(left) > rankAsValue(right);
  const [tested, value] = isReversed ? [right, left] : [left, right];
  // Where both sides look alike, either may be the value.
  const sides = rankAsValue(left) === rankAsValue(right) ? [left, right] : [value];
  const labels = sides.flatMap((side) => labelOf(side) ?? []);
  const form = EQUAL.includes(operator) ? "equal" : "unequal";
  return { ...linesOf(node), form, tested, labels, hasDefault: true };
}

/**
 * Scores how likely an operand is to be the tested value: strings, then constants, then variables.
 */
function rankAsValue(side: string): number {
  const label = labelOf(side);
  if (!label) return 0;
  if (label.quoted) return 3;
  return /^[A-Z]/.test(label.qualifier ?? "") || /^[A-Z]/.test(label.value) ? 2 : 1;
}

/** Returns the text of each label at the start of a switch's arm or a table's entry. */
function headsOf(arm: string): string[] {
  const heads = [""];
  let depth = 0;
  const text = arm.slice(0, MAX_HEAD_CHARS).replace(/^(?:case|when)\b\s*/, "");
  for (const token of text.match(TOKEN) ?? []) {
    if (depth === 0 && ENDS_HEAD.has(token)) break;
    if (OPENERS.has(token)) depth += 1;
    if (CLOSERS.has(token)) depth -= 1;
    if (depth === 0 && /^\s*[,|]/.test(token)) heads.push("");
    else if (!token.startsWith("//")) heads[heads.length - 1] += token;
  }
  return heads.map((head) => head.trim()).filter((head) => head !== "");
}

export function isDefault(head: string): boolean {
  return ["default", "else", "_"].includes(head);
}

export function labelOf(text: string): Label | undefined {
  // Brackets surround a computed key, or a designated index in C.
  const bare = text.replace(/^\[(.*)\]$/, "$1");
  const quoted = QUOTED.exec(bare)?.[2];
  if (quoted !== undefined) return { value: quoted, quoted: true };
  const [, qualifier, value] = NAMED.exec(bare) ?? [];
  return value === undefined ? undefined : { value, qualifier };
}
