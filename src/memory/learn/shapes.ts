// Finds the most specific ast-grep pattern that several pieces of code have in common.
import { field, kindOf, type SgNode } from "../../code/syntax/nodes.js";

export interface Shape {
  pattern: string;
  /** The names and literals that stay as written. */
  words: string[];
  /**
   * A measure of how much stays as written, operators included. A higher weight is more specific.
   */
  weight: number;
  /** The node that the pattern matches at each place. */
  nodes: SgNode[];
}

/** Nodes that only contain the buggy code. They would tie a pattern to how its result is used. */
const CONTAINER =
  /statement|declarat|definition|assignment|program|module|source|unit|block|body|list|arguments|parenthesized|comment|ERROR/;
const LIST = /^(?:arguments|argument_list|statement_block|block)$/;
const VARIABLE = /^(?:identifier|variable_name)$/;
const calleesOf = field("function", "constructor", "name", "macro");
const PUNCTUATION = /^[()[\]{}.,;:"'`]*$/;
/** A single name, as in `$A.length`, is too general to show a bug. A called name counts as two. */
const MIN_WEIGHT = 2;

/** Takes the nodes of each place, and returns their common shapes with the most specific first. */
export function commonShapes([first = [], ...others]: SgNode[][]): Shape[] {
  return first
    .filter((node) => node.isNamed() && !node.isLeaf() && !CONTAINER.test(kindOf(node)))
    .flatMap((node) => {
      const partners = others.map((nodes) => bestMatch(node, nodes));
      const nodes = [node, ...partners.filter((partner) => partner !== undefined)];
      return nodes.length > others.length ? [shapeOf(nodes)] : [];
    })
    .filter(({ words, weight }) => words.length > 0 && weight >= MIN_WEIGHT)
    .sort((a, b) => b.weight - a.weight || a.pattern.length - b.pattern.length);
}

function bestMatch(node: SgNode, among: SgNode[]): SgNode | undefined {
  return among
    .filter((other) => areAlike([node, other]))
    .map((other) => ({ other, weight: shapeOf([node, other]).weight }))
    .sort((a, b) => b.weight - a.weight)[0]?.other;
}

function shapeOf(nodes: SgNode[]): Shape {
  const shape: Shape = { pattern: "", words: [], weight: 0, nodes };
  const variables = new Map<string, string>();

  /** Code that is repeated in the same way at every place gets the same metavariable each time. */
  function variable(row: SgNode[]): string {
    const key = JSON.stringify(row.map((node) => node.text()));
    const name = variables.get(key) ?? `$V${variables.size + 1}`;
    variables.set(key, name);
    return name;
  }

  function write(row: SgNode[], isCallee: boolean): string {
    const [node] = row;
    if (!node) return "";
    const text = node.text();
    if (!areAlike(row)) {
      const isList = row.every((each) => LIST.test(kindOf(each)));
      return isList && /^[({]/.test(text) ? `${text.at(0)}$$$${text.at(-1)}` : variable(row);
    }
    // A local variable's name is incidental, even if all the places share it.
    if (VARIABLE.test(kindOf(node)) && !isCallee && !/^[A-Z]/.test(text)) return variable(row);
    if (!node.isLeaf()) return writeChildren(node, row, isCallee);
    if (node.isNamed()) shape.words.push(text);
    if (!PUNCTUATION.test(text)) shape.weight += isCallee ? 2 : 1;
    return text;
  }

  function writeChildren(node: SgNode, row: SgNode[], isCallee: boolean): string {
    const callees = calleesOf(node).map((callee) => callee.id());
    const columns = row.map((each) => each.children());
    let rest = node.text();
    let written = "";
    for (const [index, child] of node.children().entries()) {
      const gap = rest.indexOf(child.text());
      const column = columns.flatMap((children) => children[index] ?? []);
      const staysCallee = isCallee && !LIST.test(kindOf(child));
      written += rest.slice(0, gap) + write(column, staysCallee || callees.includes(child.id()));
      rest = rest.slice(gap + child.text().length);
    }
    return written + rest;
  }

  shape.pattern = write(nodes, false);
  return shape;
}

/** Whether the nodes differ at most in their named children. */
function areAlike(row: SgNode[]): boolean {
  const skeletonOf = (node: SgNode): string => {
    const children = node.children().map((child) => (child.isNamed() ? "_" : child.text()));
    const isWhole = node.isLeaf() || /string/.test(kindOf(node));
    return JSON.stringify([node.kind(), isWhole ? node.text() : children]);
  };
  return new Set(row.map(skeletonOf)).size === 1;
}
