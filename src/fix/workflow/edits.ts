// Applies a fixer's find-and-replace edits in memory, to get the new bytes of each file.
import { createTwoFilesPatch, diffArrays, FILE_HEADERS_ONLY } from "diff";
import type { FileEdit } from "../../core/answers.js";
import { type Cell, parseCells, sourceOfCell } from "../../core/notebook/cells.js";
import { codeView } from "../../core/notebook/view.js";
import { isNotebookPath } from "../../core/path-kinds.js";
import { decode, type Decoded, encode } from "../../support/encoding.js";
import { messageOf } from "../../support/errors.js";
import { groupBy } from "../../support/lists.js";
import { splitLines, truncate } from "../../support/text.js";
import { withCellSource } from "./notebook-source.js";

const MAX_QUOTED_CHARS = 60;

/** One file before and after a fix. A side is absent if the file does not exist on that side. */
export interface Rewrite {
  path: string;
  before?: string;
  after?: string;
  /** `after`, in the file's own encoding. */
  bytes?: Uint8Array;
}

/** An edit does not fit its file. The message says why. */
export class EditMismatchError extends Error {}

/** Applies the edits in order. Throws an `EditMismatchError` unless every one fits. */
export function planRewrites(
  edits: readonly FileEdit[],
  bytesOf: (path: string) => Uint8Array | undefined,
): Rewrite[] {
  const rewrites = [...groupBy(edits, ({ file }) => file)]
    .map(([path, own]) => rewrite(path, own, bytesOf(path)))
    .filter(({ before, after }) => before !== after);
  if (rewrites.length === 0) throw new EditMismatchError("The edits change nothing");
  return rewrites;
}

function rewrite(path: string, edits: FileEdit[], bytes: Uint8Array | undefined): Rewrite {
  const decoded = bytes && decode(bytes);
  if (bytes && !decoded) throw new EditMismatchError(`${path} is not a text file`);
  const before = decoded?.text;
  const after = edits.reduce(applyEdit, before);
  if (after === undefined) return { path, before };
  const form: Decoded = { encoding: "utf-8", bom: false, ...decoded, text: after };
  if (decoded && !keepsEveryByte(decoded, bytes)) {
    throw new EditMismatchError(
      `${path} cannot be saved as ${decoded.encoding} without changing bytes outside the edit. ` +
        "Convert it to UTF-8 first",
    );
  }
  try {
    return { path, before, after, bytes: encode(form) };
  } catch (error) {
    throw new EditMismatchError(`${path}: ${messageOf(error)}`);
  }
}

/**
 * Decoding can lose data: some bytes are undefined in an encoding, and some characters have two
 * byte sequences.
 */
function keepsEveryByte(decoded: Decoded, bytes: Uint8Array): boolean {
  try {
    return Buffer.compare(encode(decoded), bytes) === 0;
  } catch {
    return false;
  }
}

function applyEdit(text: string | undefined, edit: FileEdit): string | undefined {
  const { file, find, replace } = edit;
  const creates = find === "" && !edit.delete;
  if (creates && text) throw new EditMismatchError(`${file} exists, so its edit needs a find`);
  if (creates) return replace;
  if (text === undefined) throw new EditMismatchError(`${file} does not exist`);
  if (edit.delete) return undefined;

  const cells = isNotebookPath(file) ? parseCells(text) : undefined;
  return cells ? editNotebook(text, cells, edit) : replaceOnce(text, edit);
}

/**
 * A fixer normally edits the code of a cell, but an agent that opened the file may edit its JSON.
 */
function editNotebook(json: string, cells: Cell[], edit: FileEdit): string {
  const [cell, another] = cells.filter((each) =>
    withLfEndings(sourceOfCell(each)).includes(withLfEndings(edit.find)),
  );
  if (another) {
    throw new EditMismatchError(`${edit.file} has the text ${quoteOf(edit)} more than once`);
  }
  if (cell) return withCellSource(json, cell, replaceOnce(sourceOfCell(cell), edit));
  if (!withLfEndings(json).includes(withLfEndings(edit.find))) {
    throw new EditMismatchError(`No one cell of ${edit.file} has the text ${quoteOf(edit)}`);
  }
  const edited = replaceOnce(json, edit);
  if (!parseCells(edited)) {
    throw new EditMismatchError(`${edit.file} would no longer be a notebook`);
  }
  return edited;
}

function replaceOnce(text: string, edit: FileEdit): string {
  const { start, end } = onlyMatch(text, edit);
  const ending = /\r?\n/.exec(text.slice(start))?.[0] ?? /\r?\n/.exec(text)?.[0] ?? "\n";
  const replacement = withEndings(edit.replace, text.slice(start, end), ending);
  return text.slice(0, start) + replacement + text.slice(end);
}

/**
 * The text must match exactly once. Only line endings may differ, since a model cannot see them.
 */
function onlyMatch(text: string, edit: FileEdit): { start: number; end: number } {
  const { file, find } = edit;
  const [plain, wanted] = [withLfEndings(text), withLfEndings(find)];
  const at = plain.indexOf(wanted);
  const quoted = quoteOf(edit);
  if (at < 0) throw new EditMismatchError(`${file} does not have the text ${quoted}`);
  if (plain.includes(wanted, at + 1)) {
    throw new EditMismatchError(`${file} has the text ${quoted} more than once`);
  }
  return { start: offsetIn(text, at), end: offsetIn(text, at + wanted.length) };
}

function withLfEndings(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

function quoteOf({ find }: FileEdit): string {
  return JSON.stringify(truncate(find, MAX_QUOTED_CHARS));
}

/** Converts an offset that counts CRLF as one character to an offset in the real text. */
function offsetIn(text: string, plainOffset: number): number {
  let offset = 0;
  for (let step = 0; step < plainOffset; step++) offset += text.startsWith("\r\n", offset) ? 2 : 1;
  return offset;
}

/**
 * In a file with mixed line endings, an unchanged line keeps its own ending, and a changed line
 * takes that of the line it replaces.
 */
function withEndings(replacement: string, replaced: string, usual: string): string {
  const old = replaced.split(/(?<=\n)/).map((line) => ({
    text: line.replace(/\r?\n$/, ""),
    ending: /\r?\n$/.exec(line)?.[0],
  }));
  const oldByText = groupBy(old, ({ text }) => text);
  const lines = replacement.split(/\r?\n/);
  const ended = lines.slice(0, -1).map((line, index) => {
    return line + (oldByText.get(line)?.shift()?.ending ?? old[index]?.ending ?? usual);
  });
  return ended.join("") + (lines.at(-1) ?? "");
}

/** Neighbouring lines that a rewrite replaces. `line` is where they start in the old text. */
export interface EditHunk {
  line: number;
  added: string[];
  removed: string[];
}

/** The lines by which two versions of a file are compared. Of a notebook, only the code counts. */
export function comparedLines(path: string, text = ""): string[] {
  return isNotebookPath(path) ? splitLines(codeView(text)).filter(Boolean) : splitLines(text);
}

export function hunksOf({ path, before, after }: Rewrite): EditHunk[] {
  const hunks: EditHunk[] = [];
  let line = 1;
  let open: EditHunk | undefined;
  for (const part of diffArrays(comparedLines(path, before), comparedLines(path, after))) {
    if (part.added || part.removed) {
      open ??= { line, added: [], removed: [] };
      if (hunks.at(-1) !== open) hunks.push(open);
      open[part.added ? "added" : "removed"] = part.value;
    } else {
      open = undefined;
    }
    if (!part.added) line += part.value.length;
  }
  return hunks;
}

export function changedLines(rewrite: Rewrite): Pick<EditHunk, "added" | "removed"> {
  const hunks = hunksOf(rewrite);
  return {
    added: hunks.flatMap(({ added }) => added),
    removed: hunks.flatMap(({ removed }) => removed),
  };
}

/** A unified diff, as `git apply` reads it. */
export function patchOf(rewrites: readonly Rewrite[]): string {
  const patches = rewrites.map(({ path, before, after }) => {
    const from = before === undefined ? "/dev/null" : `a/${path}`;
    const to = after === undefined ? "/dev/null" : `b/${path}`;
    const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
    return createTwoFilesPatch(from, to, before ?? "", after ?? "", undefined, undefined, options);
  });
  return patches.join("");
}
