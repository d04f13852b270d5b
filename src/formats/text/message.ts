// Fits a message to a terminal. Every start loads this file, so it leaves out the report's layout.
import { CODE_SPAN, disarmCommands, forTerminal } from "../escape.js";

/** A word with the spaces before it. A command in backticks counts as one word. */
const WORD = new RegExp(`\\s*(?:${CODE_SPAN.source}|\\S)+`, "g");

/**
 * Escapes a message, and breaks its long lines between words. A command or a path that is wider than
 * a line stays whole, so that it can be copied. With no width, no line is broken.
 */
export function fitMessage(message: string, width?: number): string {
  const text = forTerminal(message);
  if (!width) return text;
  const lines = text.split("\n").flatMap((line) => rowsOf(line, width));
  return disarmCommands(lines.join("\n"));
}

function rowsOf(line: string, width: number): string[] {
  const indent = " ".repeat(Math.max(line.search(/\S/), 0));
  const rows: string[] = [];
  let row = "";
  for (const word of line.trimEnd().match(WORD) ?? []) {
    const fits = row === "" || row.length + word.length <= width;
    if (!fits) rows.push(row);
    row = fits ? row + word : indent + word.trimStart();
  }
  return [...rows, row];
}
