// INJ-03: finds base64 or hex in a comment, which could hide instructions for a model.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource } from "../../core/change.js";
import { addedLines } from "../../core/changed-lines.js";
import type { Hit } from "../../core/check.js";
import { looksRandom } from "../../secrets/randomness.js";
import { splitLines } from "../../support/text.js";
import type { Check } from "../check.js";
import { addedTextsOf } from "./changed-text.js";
import { viewsOf } from "./lexer.js";

/** A standalone word of base64 or hex: not part of a URL, a data URI or a `sha512-` hash. */
const BLOB =
  /(?<=^|[\s"'`(:*#]|\/\/ ?|\w{1,20}=)(?<!base64,|:\/\/\S{0,300})[A-Za-z0-9+][A-Za-z0-9+/]{47,}/g;
const LONG_WORD = /[A-Za-z0-9+/]{48}/;
/** This is longer than any digest, so such a blob is a lead even if it does not decode to text. */
const MIN_OPAQUE_CHARS = 160;
/** A blob that starts beyond this column is assumed to be in minified code. */
const MAX_COLUMN = 500;
const READABLE = /^[ -~\s]*$/;

export const encodedBlobs: Check<AnalysisInput> = {
  id: "INJ-03",
  title: "Encoded text in comments",
  owner: "security",
  category: "security",
  run(input) {
    const files = new Set(input.sources);
    return addedTextsOf(input).flatMap((source) => blobsIn(source, files.has(source)));
  },
};

function blobsIn(source: ChangedSource, isFile: boolean): Hit[] {
  const suspects = addedLines(source).filter(({ text }) => LONG_WORD.test(text));
  if (suspects.length === 0) return [];
  // A commit message or a spec has no code, so all of it counts as a comment.
  const code = isFile ? splitLines(viewsOf(source).code) : [];
  return suspects.flatMap(({ line, text }): Hit[] => {
    const hidesText = [...text.slice(0, MAX_COLUMN + MIN_OPAQUE_CHARS).matchAll(BLOB)].some(
      ({ 0: blob, index }) => (code[line - 1]?.[index] ?? " ") === " " && isSuspect(blob),
    );
    const summary = "A long encoded blob stands where a comment is expected";
    return hidesText ? [{ kind: "lead", file: source.path, line, summary }] : [];
  });
}

function isSuspect(blob: string): boolean {
  const encoding = /^[0-9a-f]+$/i.test(blob) ? "hex" : "base64";
  const decoded = Buffer.from(blob, encoding).toString("latin1");
  // Decoded text without spaces is a tool's data, such as compact JSON, and not prose.
  if (READABLE.test(decoded)) return decoded.includes(" ");
  return blob.length >= MIN_OPAQUE_CHARS && looksRandom(blob);
}
