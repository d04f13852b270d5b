// Lists a file's declarations, from its syntax tree or, without one, from its text.
import type { Span } from "../../core/change.js";
import { splitLines } from "../../support/text.js";
import { languageNameOf } from "../languages/index.js";
import { type Declaration, structureOf } from "./declarations.js";
import { parseFile } from "./parse.js";

/** Longer lines are data, and would make the patterns below slow. */
const MAX_LINE_CHARS = 300;
/** Matches modifiers, a keyword that declares a type, and the type's name. */
const TYPE = /^\s*(?:[a-z]+ )*(?:class|struct|enum|trait|interface|object|(?:def)?module) +(\w+)/;
/** Matches modifiers, a keyword that declares a function, an optional owner, and the name. */
const FUNCTION = /^\s*(?:[a-z]+ )*(?:function|func|fun|fn|defp?|sub|proc) +(?:\w+[.:])*(\w+)/;
/** Matches a function as C and the shell write it: a name, parameters and an opening brace. */
const BARE_FUNCTION = /^\s*(?:[\w<>[\]*&:?]+ +[*&]*)*(?:\w+::)*(\w+) ?\([^;()]*\)[\w ]*\{\s*$/;
/** Matches a C function whose brace is on a later line. Its type must start in the first column. */
const OPEN_FUNCTION = /^(?:[\w:<>]+ +[*&]*)+(?:\w+::)*(\w+)\([^;]*$/;
const CONTROL_WORD = /^(?:if|for|foreach|while|switch|catch|when|using|lock|function)$/;
const CLOSER = /^\s*(?:[}\])]|end\b)/;

/**
 * Lists a file's declarations in source order. The list is empty if the file is not source code.
 */
export async function outlineOf(path: string, text: string): Promise<Span[]> {
  const parsed = await parseFile(path, text);
  return outlineSpans(parsed ? structureOf(parsed).declarations : textDeclarations(path, text));
}

export function outlineSpans(declarations: readonly Declaration[]): Span[] {
  return declarations.map(({ name, kind, start, end }) => ({ name, kind, start, end }));
}

/** Guesses what a line declares from its text alone. */
export function declaredOn(text: string): Pick<Declaration, "word" | "kind"> | undefined {
  if (text.length > MAX_LINE_CHARS) return undefined;
  const type = TYPE.exec(text)?.[1];
  if (type) return { word: type, kind: "type" };
  const word = (FUNCTION.exec(text) ?? BARE_FUNCTION.exec(text) ?? OPEN_FUNCTION.exec(text))?.[1];
  return word && !CONTROL_WORD.test(word) ? { word, kind: "function" } : undefined;
}

/**
 * Finds declarations by their keywords. Each ends at the next line that is not indented further.
 */
export function textDeclarations(path: string, text: string): Declaration[] {
  if (!languageNameOf(path)) return [];
  const declarations: Declaration[] = [];
  const open: { declaration: Declaration; indent: number }[] = [];

  for (const [index, content] of splitLines(text).entries()) {
    const line = index + 1;
    const indent = content.search(/\S/);
    if (indent < 0 || content.trim() === "{") continue;
    for (let top = open.at(-1); top && top.indent >= indent; top = open.at(-1)) {
      if (top.indent === indent && CLOSER.test(content)) top.declaration.end = line;
      open.pop();
    }
    for (const { declaration } of open) declaration.end = line;

    const found = declaredOn(content);
    if (!found) continue;
    const owner = open.at(-1)?.declaration.name;
    const declaration: Declaration = {
      ...found,
      name: owner ? `${owner}.${found.word}` : found.word,
      owner,
      level: owner ? "member" : "module",
      header: found.kind === "function" ? content.replace(/\s+/g, "") : undefined,
      line,
      start: line,
      end: line,
    };
    declarations.push(declaration);
    open.push({ declaration, indent });
  }
  return declarations;
}
