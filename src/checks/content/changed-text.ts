// Helpers for reading the text of a change: moved lines, line numbers and indentation.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource } from "../../core/change.js";
import { addedLines, removedLines } from "../../core/changed-lines.js";
import { splitLines } from "../../support/text.js";

/** Returns a test for whether the change removes the same line somewhere, so that it only moved. */
export function removedAnywhere(sources: readonly ChangedSource[]): (text: string) => boolean {
  return lazyLineSet(() => sources.flatMap(removedLines).map(({ text }) => text));
}

/** Returns a test for whether the change adds the same line somewhere, so that it only moved. */
export function addedAnywhere(sources: readonly ChangedSource[]): (text: string) => boolean {
  return lazyLineSet(() => sources.flatMap(addedLines).map(({ text }) => text));
}

/** Most changes never need the test, so the lines are only collected on first use. */
function lazyLineSet(gather: () => string[]): (text: string) => boolean {
  let known: Set<string> | undefined;
  return (text) => {
    known ??= new Set(gather().map(withoutLayout));
    return known.has(withoutLayout(text));
  };
}

/** Removes what a formatter changes: spaces, quote style, and a trailing comma or semicolon. */
function withoutLayout(text: string): string {
  return text
    .replace(/[ \t]+/g, "")
    .replaceAll("'", '"')
    .replace(/[;,]$/, "");
}

/**
 * Returns all new text that a model might see: the changed files, then other texts, such as commit
 * messages, presented as added files.
 */
export function addedTextsOf({ sources, texts }: AnalysisInput): ChangedSource[] {
  const asFiles = texts.map(({ name, text }): ChangedSource => {
    const added = splitLines(text).length;
    const edits = [{ oldStart: 1, oldLines: 0, newStart: 1, newLines: added }];
    return { path: name, status: "added", kind: "text", added, removed: 0, edits, after: text };
  });
  return [...sources, ...asFiles].filter((source) => source.after && source.added > 0);
}

/** Returns a function from an offset to its line. It is quickest with increasing offsets. */
export function lineCounter(text: string): (offset: number) => number {
  let line = 1;
  let nextBreak = text.indexOf("\n");
  let lastOffset = 0;
  return (offset) => {
    if (offset < lastOffset) [line, nextBreak] = [1, text.indexOf("\n")];
    lastOffset = offset;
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

const MAX_HEADER_DISTANCE = 20;

/** The text of the nearby line that opens the block around a line, going by indentation. */
export function enclosingLine(lines: readonly string[], line: number): string {
  const indent = indentOf(lines[line - 1] ?? "");
  const above = lines.slice(Math.max(0, line - 1 - MAX_HEADER_DISTANCE), line - 1);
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
