import type { Span } from "../../core/outline.js";
import { structureOf } from "./declarations.js";
import { parseFile } from "./parse.js";
import { textDeclarations } from "./text-outline.js";

/** A file's declarations in source order. Empty for a file that is not source code. */
export async function outlineOf(path: string, text: string): Promise<Span[]> {
  const parsed = await parseFile(path, text);
  const declarations = parsed ? structureOf(parsed).declarations : textDeclarations(path, text);
  return declarations.map(({ name, kind, start, end }) => ({ name, kind, start, end }));
}
