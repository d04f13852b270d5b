// Finds the cells of a Jupyter notebook, and where their sources lie in its JSON.
import { type Node, type ParseError, parseTree } from "jsonc-parser";

/** One JSON string of a cell's source. It may hold several lines, or part of one. */
interface SourceString {
  value: string;
  /** Offsets in the JSON, including the quotes. */
  start: number;
  end: number;
}

export interface Cell {
  type: string;
  /** Whether the source is a list of strings, and not one string. */
  isList: boolean;
  /** The offset of the source's opening bracket or quote. */
  start: number;
  strings: SourceString[];
}

/** Python writes these into outputs, though JSON does not allow them. */
const NOT_A_NUMBER = /(?:NaN|Infinity)\s*$|^-?(?:NaN|Infinity)/;
const NOT_A_NUMBER_SEARCH_CHARS = 64;

/** Returns `undefined` if the text is not a valid notebook, as when it has conflict markers. */
export function parseCells(json: string): Cell[] | undefined {
  const list = propertyOf(parseJson(json), "cells");
  if (list?.type !== "array") return undefined;
  const cells = (list.children ?? []).map(cellOf);
  return cells.every((cell) => cell !== undefined) ? cells : undefined;
}

export function sourceOfCell({ strings }: Cell): string {
  return strings.map(({ value }) => value).join("");
}

function parseJson(json: string): Node | undefined {
  const errors: ParseError[] = [];
  const isHarmless = ({ offset }: ParseError): boolean =>
    NOT_A_NUMBER.test(json.slice(Math.max(0, offset - NOT_A_NUMBER_SEARCH_CHARS), offset)) ||
    NOT_A_NUMBER.test(json.slice(offset, offset + NOT_A_NUMBER_SEARCH_CHARS));
  try {
    const root = parseTree(json, errors, { disallowComments: true });
    return errors.every(isHarmless) ? root : undefined;
  } catch {
    // The parser recurses, so very deep nesting overflows the stack.
    return undefined;
  }
}

function cellOf(node: Node): Cell | undefined {
  const source = propertyOf(node, "source");
  if (!source) return undefined;
  const isList = source.type === "array";
  const parts = isList ? (source.children ?? []) : [source];
  if (parts.some(({ type }) => type !== "string")) return undefined;
  return {
    type: String(propertyOf(node, "cell_type")?.value ?? "code"),
    isList,
    start: source.offset,
    strings: parts.map(({ value, offset, length }) => ({
      value: String(value),
      start: offset,
      end: offset + length,
    })),
  };
}

/** Of two properties with one name, Jupyter runs the last. */
function propertyOf(node: Node | undefined, name: string): Node | undefined {
  if (node?.type !== "object") return undefined;
  return node.children?.findLast(({ children }) => children?.[0]?.value === name)?.children?.[1];
}
