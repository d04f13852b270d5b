import { estimateTokenCount } from "tokenx";

/** Lines as git counts them, without their endings. Line `n` is at index `n - 1`. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** "1 file", "2 files". */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount.toLocaleString("en-US")} ${amount === 1 ? singular : plural}`;
}

export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1)}…`;
}

/** "a, b, c and 4 more". */
export function listSome(names: readonly string[], most = 3): string {
  const shown = names.slice(0, most).join(", ");
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

const MOST_COUNTED_CHARS = 20_000;
const SAMPLES = 10;
const SAMPLE_CHARS = 600;

/** An estimate for planning. Long text is sampled, since counting 200 MB would take minutes. */
export function estimateTokens(text: string): number {
  if (text.length <= MOST_COUNTED_CHARS) return estimateTokenCount(text);
  const stride = Math.floor(text.length / SAMPLES);
  const starts = Array.from({ length: SAMPLES }, (_, index) => index * stride);
  const sample = starts.map((start) => text.slice(start, start + SAMPLE_CHARS)).join("");
  return Math.ceil((estimateTokenCount(sample) * text.length) / sample.length);
}

/** Joins the parts that have something to say. */
export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** The runs of letters and digits in a text, in lower case. */
export function lowerCaseWords(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}
