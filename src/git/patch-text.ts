import { decode } from "../core/encoding.js";

export interface PreparedPatch {
  /** What `git apply` is given. Empty when nothing is left to apply. */
  bytes: Buffer;
  /** The flags to try, in order, until one set applies. */
  attempts: string[][];
  /** What the patch says of binary files whose content it does not carry. */
  binaries: string[];
}

/** Git ends a header with a bare line feed even in a patch of CRLF files. */
const HEADER_WITH_CRLF = /^(diff --git |@@ -\d).*\r\n/m;
/* oxlint-disable no-control-regex -- a terminal's colour codes start with an escape */
const HEADER_IN_COLOUR = /^\x1b\[[\d;]*m(diff --git |@@ -\d)/m;
const COLOUR = /\x1b\[[\d;]*m/g;
/* oxlint-enable no-control-regex */
const BEFORE_EACH_FILE = /(?<=\n)(?=diff --git )/;
const BINARY_WITHOUT_CONTENT = /\nBinary files (.+) differ\n/;
/** `diff --git a.ts a.ts`, as `--no-prefix` writes it. */
const HEADER_WITHOUT_PREFIX = /^diff --git (.+) \1$/m;
const HEADER_WITH_PREFIX = /^(diff --git "?[a-z]\/.+ "?[a-z]\/|\+\+\+ "?b\/)/m;
const CONTEXT_LINE = /^ /m;
const UTF8_BOM_BYTES = 3;

/** Undoes what a shell, an editor or a mail program does to a patch on its way. */
export function preparePatch(patch: string | Uint8Array): PreparedPatch {
  const raw = asByteString(patch);
  const plain = HEADER_IN_COLOUR.test(raw) ? raw.replace(COLOUR, "") : raw;
  const text = HEADER_WITH_CRLF.test(plain) ? plain.replaceAll("\r\n", "\n") : plain;
  const sections = (text.endsWith("\n") ? text : `${text}\n`).split(BEFORE_EACH_FILE);
  const kept = sections.filter((section) => !BINARY_WITHOUT_CONTENT.test(section)).join("");
  const binaries = sections.flatMap((section) => BINARY_WITHOUT_CONTENT.exec(section)?.[1] ?? []);

  const firstHunk = kept.indexOf("\n@@ ");
  const context = CONTEXT_LINE.test(kept.slice(firstHunk)) ? [] : ["--unidiff-zero"];
  // A patch whose line ends were converted no longer shows which of its files have CRLF.
  const tolerances = [[], ["--ignore-whitespace"]];
  return {
    bytes: Buffer.from(kept.trim() === "" ? "" : kept, "latin1"),
    attempts: stripsFor(kept).flatMap((strip) =>
      tolerances.map((flags) => [strip, ...context, ...flags]),
    ),
    binaries: binaries.map((names) => Buffer.from(names, "latin1").toString()),
  };
}

/** A new file applies under any name, so the other reading is tried only where there is doubt. */
function stripsFor(patch: string): string[] {
  if (HEADER_WITHOUT_PREFIX.test(patch)) return ["-p0"];
  return HEADER_WITH_PREFIX.test(patch) ? ["-p1"] : ["-p1", "-p0"];
}

/** One character for each byte, since one patch may hold files of several encodings. */
function asByteString(patch: string | Uint8Array): string {
  const bytes = Buffer.from(patch);
  const decoded = decode(bytes);
  if (decoded?.encoding.startsWith("utf-16")) return Buffer.from(decoded.text).toString("latin1");
  return bytes.subarray(decoded?.bom ? UTF8_BOM_BYTES : 0).toString("latin1");
}
