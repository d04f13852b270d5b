// Small helpers for lines, wording, token estimates, spelling suggestions and paths.
import { posix } from "node:path";
import { diffChars } from "diff/lib/diff/character.js";
import { estimateTokenCount } from "tokenx";

const MAX_COUNTED_CHARS = 20_000;
const SAMPLES = 10;
const SAMPLE_CHARS = 600;

/** Two swapped letters and one wrong letter each take two edits. */
const MIN_EDITS_ALLOWED = 2;
const LETTERS_PER_EDIT = 3;

/** Lines as git counts them, without their endings. Line `n` is at index `n - 1`. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** The number of the line that holds this offset, counted from 1. */
export function lineNumberAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** Writes a whole number as "12,345". `toLocaleString` takes 15 ms to load its data. */
export function withCommas(amount: number): string {
  return String(amount).replace(/(?<=^\d+)(?=(?:\d{3})+(?!\d))/g, ",");
}

/** Formats a count with its noun: "1 file", "2 files". */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${withCommas(amount)} ${amount === 1 ? singular : plural}`;
}

export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1)}…`;
}

/** Lists the first few names: "a, b, c and 4 more". */
export function listSome(names: readonly string[], max = 3): string {
  const shown = names.slice(0, max).join(", ");
  return names.length > max ? `${shown} and ${names.length - max} more` : shown;
}

/** An estimate for planning. Long text is sampled, since counting 200 MB would take minutes. */
export function estimateTokens(text: string): number {
  if (text.length <= MAX_COUNTED_CHARS) return estimateTokenCount(text);
  const stride = Math.floor(text.length / SAMPLES);
  const starts = Array.from({ length: SAMPLES }, (_, index) => index * stride);
  const sample = starts.map((start) => text.slice(start, start + SAMPLE_CHARS)).join("");
  return Math.ceil((estimateTokenCount(sample) * text.length) / sample.length);
}

/** Joins the non-empty parts with blank lines. */
export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** The runs of letters and digits in a text, in lower case. */
export function lowerCaseWords(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The known word that a misspelt one was probably meant to be. */
export function nearest(written: string, known: readonly string[]): string | undefined {
  const ranked = known
    .map((word) => ({
      word,
      edits: editDistance(lettersAndDigits(written), lettersAndDigits(word)),
    }))
    .sort((a, b) => a.edits - b.edits);
  return ranked.find(({ edits }) => edits < Infinity)?.word;
}

/** Advice for a misspelt word: the closest known word, or else the list of all of them. */
export function suggest(written: string, known: readonly string[]): string {
  const likely = nearest(written, known);
  return likely ? `Did you mean "${likely}"?` : `Use one of: ${known.join(", ")}.`;
}

function lettersAndDigits(word: string): string {
  return word.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

function editDistance(written: string, word: string): number {
  const maxEditLength = Math.max(MIN_EDITS_ALLOWED, Math.floor(word.length / LETTERS_PER_EDIT));
  const changes = diffChars(written, word, { maxEditLength });
  if (!changes) return Infinity;
  const edits = changes.filter(({ added, removed }) => added || removed);
  return edits.map(({ value }) => value).join("").length;
}

/** The folders that contain a path, from the innermost up to the root, which is `.`. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}

/** A file's name up to its first dot. */
export function stemOf(path: string): string {
  return posix.basename(path).replace(/(?<=.)\..*/, "");
}

/** A file's extension in lower case, without the dot. */
export function extensionOf(path: string): string {
  return posix.extname(path).slice(1).toLowerCase();
}

/** Quotes text as one word of a POSIX shell. */
export function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
