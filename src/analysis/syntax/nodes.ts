import type { SgNode } from "@ast-grep/napi";

export type { SgNode };

/** Picks some of a node's descendants. */
export type Select = (node: SgNode) => SgNode[];

export function kindOf(node: SgNode | null | undefined): string {
  return node ? String(node.kind()) : "";
}

/** The children in any of these fields. */
export function field(...names: string[]): Select {
  return (node) => names.flatMap((name) => node.fieldChildren(name));
}

/** The children of any of these kinds. */
export function child(...kinds: string[]): Select {
  return (node) => node.children().filter((each) => kinds.includes(kindOf(each)));
}

/** The named children, without comments. */
export const parts: Select = (node) =>
  node.namedChildren().filter((each) => !kindOf(each).endsWith("comment"));

export const first: Select = (node) => parts(node).slice(0, 1);

export const last: Select = (node) => parts(node).slice(-1);

/** Applies each step to what the one before it picked. */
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

export interface Lines {
  start: number;
  end: number;
}

export function linesOf(node: SgNode): Lines {
  const { start, end } = node.range();
  // A node that takes in its final newline ends at the start of a line that is not its own.
  const endsInNewline = end.column === 0 && end.line > start.line;
  return { start: start.line + 1, end: endsInNewline ? end.line : end.line + 1 };
}

export function holds(lines: Lines, line: number): boolean {
  return lines.start <= line && line <= lines.end;
}

/** The text of a string literal, without its quotes. */
export function unquoted(node: SgNode): string {
  return node.text().slice(1, -1);
}
