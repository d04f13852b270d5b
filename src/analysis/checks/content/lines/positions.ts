import type { ChangedSource } from "../../../../core/change.js";

/** Gives the line of each offset into a text. Offsets must be asked for in rising order. */
export function lineCounter(text: string): (offset: number) => number {
  let line = 1;
  let nextBreak = text.indexOf("\n");
  return (offset) => {
    while (nextBreak !== -1 && nextBreak < offset) {
      line += 1;
      nextBreak = text.indexOf("\n", nextBreak + 1);
    }
    return line;
  };
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

const FURTHEST_HEADER_LINES = 20;

/** The text of the nearby line that opens the block around a line, going by indentation. */
export function enclosingLine(lines: readonly string[], line: number): string {
  const indent = indentOf(lines[line - 1] ?? "");
  const above = lines.slice(Math.max(0, line - 1 - FURTHEST_HEADER_LINES), line - 1);
  return above.findLast((text) => text.trim() !== "" && indentOf(text) < indent) ?? "";
}

/** The first line from `first` to `last` that the change adds. */
export function firstAddedLine(
  source: ChangedSource,
  first: number,
  last: number,
): number | undefined {
  const edit = source.edits.find(
    ({ newStart, newLines }) => newLines > 0 && newStart <= last && first < newStart + newLines,
  );
  return edit && Math.max(first, edit.newStart);
}
