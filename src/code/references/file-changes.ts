// Compares the two versions of a file to find which declarations were added, changed or removed.
import { posix } from "node:path";
import type { ChangedSource, LineRange, Side } from "../../core/change.js";
import type { SymbolFact } from "../../core/map.js";
import { groupBy, sumOf, unique } from "../../support/lists.js";
import { moduleSystemOf } from "../languages/index.js";
import type { Codebase, SourceFile } from "../resolve/codebase.js";
import type { Declaration } from "../syntax/declarations.js";

export interface ChangedSymbol {
  name: string;
  /** The word that callers write: its own name, or its type's name for a constructor. */
  word: string;
  file: string;
  oldFile: string;
  change: SymbolFact["change"];
  /** Its declaration in the head, or in the base if it was removed. */
  declaration: Declaration;
  before: Declaration[];
  after: Declaration[];
  editedLines: number;
  /** Whether other files can refer to it. */
  isShared: boolean;
  /** The other names under which its own file exports it. */
  aliases: string[];
}

/** What a change did to one source file's declarations. */
export interface FileChange {
  source: ChangedSource;
  before?: SourceFile;
  after?: SourceFile;
  symbols: ChangedSymbol[];
  /** The names that can no longer be imported from the old location, including re-exported ones. */
  lost: string[];
}

export async function fileChangeOf(
  source: ChangedSource,
  codebases: Record<Side, Codebase>,
): Promise<FileChange> {
  const oldFile = source.oldPath ?? source.path;
  const [before, after] = await Promise.all([
    source.before === undefined ? undefined : codebases.old.sourceFile(oldFile),
    source.after === undefined ? undefined : codebases.new.sourceFile(source.path),
  ]);
  const isComparable =
    (before || source.status === "added") && (after || source.status === "deleted");
  if (!isComparable) return { source, before, after, symbols: [], lost: [] };
  const symbols = symbolsOf(source, before, after);
  return { source, before, after, symbols, lost: lostNames(source, before, after) };
}

/** Whether the symbol's callers may have to change with it. */
export function mayBreakUsers({ change }: ChangedSymbol): boolean {
  return change === "removed" || change === "signature";
}

/** Whether the change wrote any of these lines of the head, or deleted lines between them. */
export function isEdited({ edits }: ChangedSource, { start, end }: LineRange): boolean {
  return edits.some((edit) => edit.newStart <= end && edit.newStart + edit.newLines > start);
}

function symbolsOf(
  source: ChangedSource,
  before?: SourceFile,
  after?: SourceFile,
): ChangedSymbol[] {
  const editedLinesOf = editCounter(source, before, after);
  const all = [after, before].flatMap((sourceFile) => sharedIn(sourceFile));
  const exportsByLocal = exportedNames([before, after]);
  const isExplicit = moduleSystemOf(source.path)?.explicitExports;
  const isOpen = [before, after].some(
    (sourceFile) => sourceFile && (!sourceFile.links || sourceFile.links.open),
  );

  const [oldTextOf, newTextOf] = [functionTexts(before), functionTexts(after)];

  return [...groupBy(all, (each) => each.name)].flatMap(([name, [declaration]]) => {
    const sides = { before: before?.named(name) ?? [], after: after?.named(name) ?? [] };
    const editedLines = editedLinesOf(name);
    const isSameText = oldTextOf(sides.before) === newTextOf(sides.after);
    const change = changeOf(sides.before, sides.after, editedLines, isSameText);
    if (!change) return [];
    // When a whole type is added or removed, its members are not listed separately.
    const other = change === "added" ? before : after;
    const owner = declaration?.owner ?? "";
    const own = change === "added" ? after : before;
    const movesWithOwner = own?.named(owner).length && !other?.named(owner).length;
    if (!declaration || movesWithOwner) return [];

    const word = declaration.isConstructor ? lastName(owner) : declaration.word;
    const exported = exportsByLocal.get(name) ?? [];
    const isHidden =
      isExplicit && !isOpen && declaration.level === "module" && exported.length === 0;
    return {
      name,
      word,
      file: source.path,
      oldFile: source.oldPath ?? source.path,
      change,
      declaration,
      ...sides,
      editedLines,
      isShared: !isHidden && !declaration.isPrivate,
      aliases: exported.filter((alias) => alias !== word),
    };
  });
}

export function lastName(qualified: string): string {
  return qualified.slice(qualified.lastIndexOf(".") + 1);
}

function sharedIn(sourceFile: SourceFile | undefined): Declaration[] {
  return sourceFile?.declarations.filter((each) => each.level !== "local") ?? [];
}

/** Returns a function that gives the lines of the functions among a file's declarations. */
function functionTexts(sourceFile: SourceFile | undefined): (list: Declaration[]) => string {
  const lines = sourceFile?.text.split("\n") ?? [];
  return (list) =>
    list
      .map(({ kind, start, end }) =>
        kind === "function" ? lines.slice(start - 1, end).join("\n") : "",
      )
      .join("\0");
}

function changeOf(
  before: Declaration[],
  after: Declaration[],
  editedLines: number,
  isSameText: boolean,
): ChangedSymbol["change"] | undefined {
  if (before.length === 0) return "added";
  if (after.length === 0) return "removed";
  const headers = (list: Declaration[]): string =>
    unique(list.map((each) => each.header ?? ""))
      .sort()
      .join();
  // Headers are slow to read, and those of functions with the same text cannot differ.
  if (!isSameText && headers(before) !== headers(after)) return "signature";
  const variants = (list: Declaration[]): string =>
    list.flatMap((each) => each.variants ?? []).join();
  return editedLines > 0 || variants(before) !== variants(after) ? "changed" : undefined;
}

/** Returns a function that counts a declaration's edited lines on both sides together. */
function editCounter(
  { edits }: ChangedSource,
  before?: SourceFile,
  after?: SourceFile,
): (name: string) => number {
  const sides = [
    editsByName(
      before,
      edits.map((edit) => [edit.oldStart, edit.oldLines]),
    ),
    editsByName(
      after,
      edits.map((edit) => [edit.newStart, edit.newLines]),
    ),
  ];
  return (name) => sumOf(sides, (lines) => lines.get(name) ?? 0);
}

/** Counts the edited lines of each declaration. A line counts only for the innermost one. */
function editsByName(
  sourceFile: SourceFile | undefined,
  runs: [number, number][],
): Map<string, number> {
  const names: string[] = [];
  for (const { name, start, end } of sharedIn(sourceFile)) {
    for (let line = start; line <= end; line += 1) names[line] = name;
  }
  const counts = new Map<string, number>();
  for (const name of runs.flatMap(([start, length]) => names.slice(start, start + length))) {
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return counts;
}

/** Maps each of the file's local names to the names under which it is exported. */
function exportedNames(sourceFiles: (SourceFile | undefined)[]): Map<string | undefined, string[]> {
  const entries = sourceFiles.flatMap((sourceFile) => [...(sourceFile?.links?.exports ?? [])]);
  const byLocal = groupBy(entries, ([, entry]) => entry.local);
  return new Map([...byLocal].map(([local, same]) => [local, unique(same.map(([name]) => name))]));
}

function lostNames(source: ChangedSource, before?: SourceFile, after?: SourceFile): string[] {
  const system = moduleSystemOf(source.path);
  if (!system || !before?.links) return [];
  const offered = (sourceFile: SourceFile | undefined): string[] => {
    const own = system.explicitExports ? [] : sharedIn(sourceFile);
    const names = own.filter((each) => each.level === "module").map((each) => each.name);
    return [...names, ...(sourceFile?.links?.exports?.keys() ?? [])];
  };
  const hasLeft =
    posix.dirname(source.oldPath ?? source.path) !== posix.dirname(source.path) ||
    before.links.home !== after?.links?.home;
  // In languages whose names belong to a package, moving the file removes them from the old one.
  const kept = new Set(hasLeft && system.closedTypes ? [] : offered(after));
  return unique(offered(before)).filter((name) => !kept.has(name));
}
