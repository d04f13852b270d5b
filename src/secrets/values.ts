// Splits text of any syntax into possible values, and keeps those that look generated.
import { isPlaceholder } from "./detect.js";
import type { TextRange } from "./secret.js";
import {
  isUnlikeCode,
  mayBePassword,
  mayHoldSecret,
  MIN_VALUE_CHARS,
  seemsGenerated,
} from "./randomness.js";

const MAX_VALUE_CHARS = 4096;
const MAX_LOOK_BACK_CHARS = 64;

/** A string with no space in it, or else anything up to a space or a quote. */
const CHUNK = new RegExp(
  String.raw`(?<=(?<!\w\w)(["'\x60]))(?<quoted>(?:(?!\1)\S){${MIN_VALUE_CHARS},${MAX_VALUE_CHARS}})(?=\1(?!\w))` +
    String.raw`|[^\s"'\x60]{${MIN_VALUE_CHARS},}`,
  "g",
);
/**
 * What separates the values within a chunk: a label such as `;Password=`, `--token=` or `:_auth=`,
 * a tag, the name of a call, or the start of a shell variable's default.
 */
const DIVIDER =
  /(?:^|[;&?,:{(/])[-$]{0,2}(?<label>[A-Za-z_][\w.-]{1,60})(?::[-=]|=>|[=:(])(?!=*$)|<\/?(?<tag>[A-Za-z][\w.:-]{1,60})>|<!\[CDATA\[|\]\]>|^-p(?=[^a-z]|[a-z]{0,3}[^a-z-])/g;
/** The syntax around a bare value, and the escapes that end a line inside a string. */
const BARE_EDGES = /^[=:>,([{]+|(?:\\[nr]|[\\,;.)\]}>]){1,8}$/g;
const QUOTED_EDGES = /(?:\\[nr]|\\){1,8}$/g;
/** Things that are not secrets: a URL, path, template, date, pinned commit, or half of our mask. */
const NOT_A_SECRET =
  /^(?:\w+:)?\/\/|^[.~]{0,2}\/[a-z]{2,}\/|^\$\{|\{\{\W?[a-z]{3}|^\{[a-z_]+\}|\*\*\/|^<?https?:|\[secret$|^masked\]|^0x[\da-f]{1,16}$|^\d{4}-\d\d-\d\d|^[\w./-]+@[\da-f]{40}$/i;
/** A range of git's ids, as on a patch's `index` line. A merge lists several on the left. */
const GIT_RANGE = /^[\da-f]{7,64}(?:,[\da-f]{7,64})*\.{2,3}[\da-f]{7,64}$/;
/** A URL in another's query has its `:`, `/`, `?`, `=`, `&` and `#` encoded once or more. */
const ENCODED_URL = /^[a-z][a-z+.-]*%(?:25)*3A%(?:25)*2F/i;
const ENCODED_DELIMITER = /%(?:25)*(?:3[ADF]|2[36F])/i;
const PASSWORD_LABEL = /(?:pass(?:word|wd)?|pwd|secret(?:_?key)?)["']?\s*[:=(,]\s*["'`]?$/i;
const DIGEST = /^(?:sha\d+[-:]|h1:)/;
const SHORT_NAME =
  /^(?:[_.-]?[A-Z]?[a-z]{3,}|[A-Z]{3,}|[a-z]+[A-Z][a-z]{2,}|[A-Za-z]+[_.-][A-Za-z]{2,}|use[A-Z]+|[Ii][dD]|pw|PW)$/;

/** The values in `text` that seem generated, in order. They may overlap. */
export function generatedValues(text: string): TextRange[] {
  const values: TextRange[] = [];
  for (const { 0: chunk, index, groups } of text.matchAll(CHUNK)) {
    if (!mayHoldSecret(chunk)) continue;
    const isQuoted = groups?.quoted !== undefined;
    const label = text.slice(Math.max(0, index - MAX_LOOK_BACK_CHARS), index);
    const whole = PASSWORD_LABEL.test(label) ? asPassword(chunk, isQuoted) : undefined;
    for (const { start, end } of whole ? [whole] : valuesOf(chunk, isQuoted)) {
      values.push({ start: index + start, end: index + end });
    }
  }
  return values;
}

/** Reads a chunk that follows a password label. Its punctuation is then part of the value. */
function asPassword(chunk: string, isQuoted: boolean): TextRange | undefined {
  const value = chunk.replace(isQuoted ? QUOTED_EDGES : BARE_EDGES, "");
  if (!mayBePassword(value) || isPlaceholder(value) || NOT_A_SECRET.test(value)) return undefined;
  const start = chunk.indexOf(value);
  return { start, end: start + value.length };
}

function valuesOf(chunk: string, isQuoted: boolean): TextRange[] {
  // A quote is either part of a password, or opens a string inside the string.
  if (isQuoted && /[=:(,]\\*["'`].*["'`]/.test(chunk)) return generatedValues(chunk);
  if (DIGEST.test(chunk)) return [];
  const parts = partsOf(chunk);
  return parts.flatMap(({ start, end }) => {
    const part = chunk.slice(start, end);
    const isWholeString = isQuoted && parts.length === 1;
    const value = part.replace(isWholeString ? QUOTED_EDGES : BARE_EDGES, "");
    if (!isQuoted && !isUnlikeCode(value)) return [];
    if (!seemsGenerated(value) || isPlaceholder(value) || NOT_A_SECRET.test(value)) return [];
    if (GIT_RANGE.test(value) || isHarmlessEncodedUrl(value)) return [];
    const at = start + part.indexOf(value);
    return [{ start: at, end: at + value.length }];
  });
}

/** Any other escape may belong to a password, as the `%40` after one does. */
function isHarmlessEncodedUrl(value: string): boolean {
  return (
    ENCODED_URL.test(value) &&
    !value.split(ENCODED_DELIMITER).some((piece) => piece.includes("%") || seemsGenerated(piece))
  );
}

function partsOf(chunk: string): TextRange[] {
  const parts: TextRange[] = [];
  let start = 0;
  for (const { 0: divider, index, groups } of chunk.matchAll(DIVIDER)) {
    // Punctuation in a password can look like a label by chance, so a label must be a real name.
    const name = groups?.label ?? groups?.tag;
    if (name !== undefined && !isName(name)) continue;
    const cutsPassword =
      /^[,:{(/]/.test(divider) &&
      /\d[A-Za-z]*[!#%^&@*+]/.test(chunk.slice(start, index).slice(-MAX_LOOK_BACK_CHARS));
    if (cutsPassword) continue;
    parts.push({ start, end: index });
    start = index + divider.length;
  }
  return [...parts, { start, end: chunk.length }];
}

function isName(text: string): boolean {
  if (text.length < MIN_VALUE_CHARS) return SHORT_NAME.test(text);
  return !/\d[a-z]/.test(text) && !seemsGenerated(text);
}
