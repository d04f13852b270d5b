// Small helpers for reading syntax nodes and the words in source text.
import type { SgNode } from "@ast-grep/napi";
import type { LineRange } from "../../core/change.js";
import { escapeRegExp } from "../../support/text.js";

/** A file's text together with its syntax tree. */
export interface SyntaxTree {
  text: string;
  root: SgNode;
  /** Finds the nodes of these kinds, in source order, whose text matches `regex` (Rust syntax). */
  find(kinds: readonly string[], regex?: string): SgNode[];
  /** Like `find`, but skips the top-level statements whose lines are not wanted. */
  findWithin(kinds: readonly string[], isWanted: (lines: LineRange) => boolean): SgNode[];
}

/** Picks some of a node's descendants. */
export type Select = (node: SgNode) => SgNode[];

/** Matches a run of identifier characters. */
const WORD = /[\p{L}\p{N}_$]+/gu;

export type { SgNode };

export function kindOf(node: SgNode | null | undefined): string {
  return node ? String(node.kind()) : "";
}

/** Selects the children in any of these fields. */
export function field(...names: string[]): Select {
  return (node) => names.flatMap((name) => node.fieldChildren(name));
}

/** Selects the children of any of these kinds. */
export function child(...kinds: string[]): Select {
  return (node) => node.children().filter((each) => kinds.includes(kindOf(each)));
}

/** Selects the named children, except for comments. */
export const parts: Select = (node) =>
  node.namedChildren().filter((each) => !kindOf(each).endsWith("comment"));

export const first: Select = (node) => parts(node).slice(0, 1);

export const last: Select = (node) => parts(node).slice(-1);

/** Chains selectors, so that each one is applied to the results of the one before it. */
export function path(...steps: Select[]): Select {
  return (node) => steps.reduce((nodes, step) => nodes.flatMap(step), [node]);
}

export function selects(select: Select | undefined, parent: SgNode, node: SgNode): boolean {
  return select?.(parent).some((each) => each.id() === node.id()) ?? false;
}

export function fieldText(node: SgNode | null | undefined, name: string): string | undefined {
  return node?.field(name)?.text();
}

export function lineOf(node: SgNode): number {
  return node.range().start.line + 1;
}

export function linesOf(node: SgNode): LineRange {
  const { start, end } = node.range();
  // A node that includes its final newline ends in column 0 of the next line, which is not its own.
  const endsInNewline = end.column === 0 && end.line > start.line;
  return { start: start.line + 1, end: endsInNewline ? end.line : end.line + 1 };
}

export function containsLine(lines: LineRange, line: number): boolean {
  return lines.start <= line && line <= lines.end;
}

/** The text of a string literal, without its quotes. */
export function unquoted(node: SgNode): string {
  return node.text().slice(1, -1);
}

export function wordsIn(text: string): string[] {
  return text.match(WORD) ?? [];
}

export function hasWord(text: string, word: string): boolean {
  if (!text.includes(word)) return false;
  return new RegExp(`(?<![\\w$])${escapeRegExp(word)}(?![\\w$])`).test(text);
}

/** Whether a name is made of several words, and so is unlikely to mean two things by chance. */
export function isDistinctive(name: string): boolean {
  return /[a-z\d][A-Z]|[a-zA-Z\d]_[a-zA-Z\d]|[A-Z]{2}[a-z]/.test(name);
}
