// Detects private keys in PEM, OpenSSH and PGP format.
import type { Secret, TextRange } from "./secret.js";

const KEY_HEADER = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_FOOTER = "-----END ";
/** Base64, with the backslashes that it gains inside a string literal. */
const ENCODED_RUN = /[A-Za-z0-9+/\\][A-Za-z0-9+/=\\]+|(?<=\s)[A-Za-z0-9](?==*\s)/g;

const FULL_LINE_CHARS = 32;
/** The body of the shortest key in use, Ed25519, has 64 characters. */
const MIN_BODY_CHARS = 60;
/** Leaves room for indentation, quotes, and a key's `Proc-Type` or `Comment` header lines. */
const MAX_GAP_CHARS = 200;

/**
 * Finds PEM, OpenSSH and PGP private keys, however they are indented, quoted or concatenated, and
 * with or without their last line. Code that only names the header has no body, and is left alone.
 */
export function findPrivateKeys(text: string): Secret[] {
  const headers = [...text.matchAll(KEY_HEADER)];
  return headers.flatMap((header, index) => {
    const start = header.index + header[0].length;
    const [first, ...rest] = bodyOf(text.slice(start, headers[index + 1]?.index)).map((run) => ({
      start: start + run.start,
      end: start + run.end,
    }));
    return first ? [{ name: "private key", certain: true, ranges: [first, ...rest] }] : [];
  });
}

function bodyOf(afterHeader: string): TextRange[] {
  const footer = afterHeader.indexOf(KEY_FOOTER);
  const inside = footer === -1 ? afterHeader : afterHeader.slice(0, footer);
  const runs: TextRange[] = [];
  let encoded = "";
  let reach = MAX_GAP_CHARS;
  let lastFullLine = -1;
  for (const { 0: run, index: start } of inside.matchAll(ENCODED_RUN)) {
    if (start > reach) break;
    if (run.length >= FULL_LINE_CHARS) {
      encoded += run;
      reach = start + run.length + MAX_GAP_CHARS;
      lastFullLine = runs.length;
    }
    if (encoded !== "") runs.push({ start, end: start + run.length });
  }
  if (encoded.length < MIN_BODY_CHARS || !isMixed(encoded)) return [];
  const isClosed = footer !== -1 && footer <= reach;
  // Without a footer nearby, only the one short run after the full lines can be part of the key.
  return isClosed ? runs : runs.slice(0, lastFullLine + 2);
}

function isMixed(encoded: string): boolean {
  return [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(encoded));
}
