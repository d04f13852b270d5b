import { headsOf, isDefault, type Label, labelOf } from "./labels.js";
import type { Language } from "./language.js";
import { kindOf, type Lines, linesOf, parts, type SgNode } from "./nodes.js";
import type { Parsed } from "./parse.js";
import { escapeRegExp } from "./words.js";

/** A place where code treats some values differently from others. */
export interface Branching extends Lines {
  form: "switch" | "table" | "list" | "equal" | "unequal";
  labels: Label[];
  /** It provides for values that it does not list. */
  hasDefault: boolean;
}

/** A larger literal is data, and no list of a type's values. */
const MOST_ENTRIES = 200;
const EQUAL = ["==", "===", "is"];
const UNEQUAL = ["!=", "!==", "is not"];
/** A statement that answers for whatever the switch before it let through. */
const FALLBACK = /^(?:return|throw|raise|panic|assert|abort|unreachable)/i;

/** The switches, tables, lists and comparisons whose text has any of these values. */
export function branchingsWith(parsed: Parsed, values: Iterable<string>): Branching[] {
  const { switches, comparisons, tables = [], lists = [] } = parsed.language;
  const regex = [...values].map(escapeRegExp).join("|");
  const nodes = regex ? parsed.find([...switches, ...comparisons, ...tables, ...lists], regex) : [];
  return nodes.flatMap((node) => branchingOf(node, parsed.language) ?? []);
}

/** The switches and comparisons on the wanted lines. */
export function testsOn(parsed: Parsed, isWanted: (lines: Lines) => boolean): Branching[] {
  const { switches, comparisons } = parsed.language;
  return parsed
    .find([...switches, ...comparisons])
    .filter((node) => isWanted(linesOf(node)))
    .flatMap((node) => branchingOf(node, parsed.language) ?? []);
}

function branchingOf(node: SgNode, language: Language): Branching | undefined {
  const kind = kindOf(node);
  if (language.switches.includes(kind)) return switchOf(node, language);
  if (language.comparisons.includes(kind)) return comparisonOf(node);

  const entries = parts(node);
  if (entries.length > MOST_ENTRIES) return undefined;
  const texts = entries.map((entry) => entry.text());
  const heads = texts.map((text) => headsOf(text)[0] ?? "");
  const isList = language.lists?.includes(kind) || heads.every((head, at) => head === texts[at]);
  return { ...linesOf(node), ...labelsOf(heads), form: isList ? "list" : "table" };
}

function switchOf(node: SgNode, language: Language): Branching {
  const isArm = (each: SgNode): boolean => language.arms.includes(kindOf(each));
  const arms = parts(node).flatMap((each) => (isArm(each) ? [each] : parts(each).filter(isArm)));
  const { labels, hasDefault } = labelsOf(arms.flatMap((arm) => headsOf(arm.text())));
  // Where the grammar's node is only the block of arms, the statement is its parent.
  const statement = kindOf(node).endsWith("block") ? (node.parent() ?? node) : node;
  const next = statement.nextAll().find((each) => each.isNamed() && kindOf(each) !== "comment");
  const fallsBack = FALLBACK.test(next?.text() ?? "");
  return { ...linesOf(statement), form: "switch", labels, hasDefault: hasDefault || fallsBack };
}

function labelsOf(heads: string[]): Pick<Branching, "labels" | "hasDefault"> {
  const labels = heads.flatMap((head) => (isDefault(head) ? [] : (labelOf(head) ?? [])));
  return { labels, hasDefault: labels.length < heads.length };
}

function comparisonOf(node: SgNode): Branching | undefined {
  const operator = kindOf(node.child(1));
  if (!EQUAL.includes(operator) && !UNEQUAL.includes(operator)) return undefined;
  const labels = parts(node).flatMap((side) => labelOf(side.text()) ?? []);
  const form = EQUAL.includes(operator) ? "equal" : "unequal";
  return { ...linesOf(node), form, labels, hasDefault: true };
}
