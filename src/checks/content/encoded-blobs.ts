import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource } from "../../core/change.js";
import type { Hit } from "../../core/check.js";
import { looksRandom } from "../../secrets/randomness.js";
import { splitLines } from "../../support/text.js";
import { addedLines } from "../../core/changed-lines.js";
import type { Check } from "../check.js";
import { passagesOf, viewsOf } from "./lexer.js";

/** A word of base64 or hex that stands free: not part of a URL, a data URI or a `sha512-` hash. */
const BLOB =
  /(?<=^|[\s"'`(:*#]|\/\/ ?|\w{1,20}=)(?<!base64,|:\/\/\S{0,300})[A-Za-z0-9+][A-Za-z0-9+/]{47,}/g;
const LONG_WORD = /[A-Za-z0-9+/]{48}/;
/** Longer than any digest, so that a blob this long is a lead even if it decodes to no words. */
const OPAQUE_CHARS = 160;
/** A blob that starts further along its line than this is in minified code. */
const FURTHEST_COLUMN = 500;
const READABLE = /^[ -~\s]*$/;

export const encodedBlobs: Check<AnalysisInput> = {
  id: "INJ-03",
  title: "Encoded text in comments",
  owner: "security",
  category: "security",
  run(subject) {
    const files = new Set(subject.sources);
    return passagesOf(subject).flatMap((passage) => blobsIn(passage, files.has(passage)));
  },
};

function blobsIn(passage: ChangedSource, isFile: boolean): Hit[] {
  const suspects = addedLines(passage).filter(({ text }) => LONG_WORD.test(text));
  if (suspects.length === 0) return [];
  // A commit message or a spec is comment from end to end.
  const code = isFile ? splitLines(viewsOf(passage).code) : [];
  return suspects.flatMap(({ line, text }): Hit[] => {
    const hidesText = [...text.slice(0, FURTHEST_COLUMN + OPAQUE_CHARS).matchAll(BLOB)].some(
      ({ 0: blob, index }) => (code[line - 1]?.[index] ?? " ") === " " && isSuspect(blob),
    );
    const summary = "A long encoded blob stands where a comment is expected";
    return hidesText ? [{ kind: "lead", file: passage.path, line, summary }] : [];
  });
}

function isSuspect(blob: string): boolean {
  const encoding = /^[0-9a-f]+$/i.test(blob) ? "hex" : "base64";
  const decoded = Buffer.from(blob, encoding).toString("latin1");
  // Text with no spaces is a tool's own record, such as compact JSON.
  if (READABLE.test(decoded)) return decoded.includes(" ");
  return blob.length >= OPAQUE_CHARS && looksRandom(blob);
}
