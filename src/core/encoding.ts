import { isUtf8 } from "node:buffer";

export type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "latin1";

export interface Decoded {
  /** Without the byte order mark. Line ends are as they were. */
  text: string;
  encoding: Encoding;
  bom: boolean;
}

const UTF8_BOM = Buffer.from([0xef, 0xbb, 0xbf]);
const BOMS: Record<Encoding, Buffer> = {
  "utf-8": UTF8_BOM,
  "utf-16le": Buffer.from([0xff, 0xfe]),
  "utf-16be": Buffer.from([0xfe, 0xff]),
  // A UTF-8 file with a mark and a stray byte is read as Latin-1, and keeps its mark.
  latin1: UTF8_BOM,
};

/** Compressed data is about a tenth control bytes, and is never valid UTF-8. */
const MOST_CONTROLS = { "utf-8": 0.25, other: 0.05 };
/** Without a mark, only text that is mostly ASCII can be told to be UTF-16. */
const LEAST_ASCII_WITHOUT_BOM = 0.75;

/* oxlint-disable no-control-regex -- control characters are what these look for */
/** Every control character but tab, line ends, form feed and escape. */
const CONTROLS = /[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f\x7f]+/g;
const BEYOND_ASCII = /[^\x00-\x7f]+/g;
const BEYOND_LATIN1 = /[^\x00-\xff]/u;
/* oxlint-enable no-control-regex */

/**
 * Reads bytes as text, or gives nothing for a real binary. A few NUL bytes do not make a binary:
 * one in a comment would otherwise hide a source file from review.
 */
export function decode(bytes: Uint8Array): Decoded | undefined {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return asUtf16(buffer, "utf-16le") ?? asUtf16(buffer, "utf-16be") ?? asEightBit(buffer);
}

/** The exact inverse of `decode`. Throws a `RangeError` for a character that Latin-1 lacks. */
export function encode({ text, encoding, bom }: Decoded): Uint8Array {
  const body = encodeText(text, encoding);
  return bom ? Buffer.concat([BOMS[encoding], body]) : body;
}

function encodeText(text: string, encoding: Encoding): Buffer {
  if (encoding === "utf-8") return Buffer.from(text, "utf8");
  if (encoding === "utf-16le") return Buffer.from(text, "utf16le");
  if (encoding === "utf-16be") return Buffer.from(text, "utf16le").swap16();
  const lacking = BEYOND_LATIN1.exec(text);
  if (lacking) throw new RangeError(`A Latin-1 file cannot hold the character ${lacking[0]}`);
  return Buffer.from(text, "latin1");
}

function asUtf16(buffer: Buffer, encoding: "utf-16le" | "utf-16be"): Decoded | undefined {
  const { bom, body } = takeBom(buffer, encoding);
  if (body.length % 2 !== 0 || !(bom || body.includes(0))) return undefined;
  const littleEndian = encoding === "utf-16le" ? body : Buffer.from(body).swap16();
  const text = littleEndian.toString("utf16le");
  if (!bom && 1 - shareOf(BEYOND_ASCII, text) < LEAST_ASCII_WITHOUT_BOM) return undefined;
  return shareOf(CONTROLS, text) > MOST_CONTROLS.other ? undefined : { text, encoding, bom };
}

function asEightBit(buffer: Buffer): Decoded | undefined {
  const { bom, body } = takeBom(buffer, "utf-8");
  const encoding = isUtf8(body) ? "utf-8" : "latin1";
  const text = body.toString(encoding);
  const mostControls = encoding === "utf-8" ? MOST_CONTROLS["utf-8"] : MOST_CONTROLS.other;
  if (body.includes(0) && shareOf(CONTROLS, text) > mostControls) return undefined;
  return { text, encoding, bom };
}

function takeBom(buffer: Buffer, encoding: Encoding): { bom: boolean; body: Buffer } {
  const mark = BOMS[encoding];
  const bom = buffer.subarray(0, mark.length).equals(mark);
  return { bom, body: bom ? buffer.subarray(mark.length) : buffer };
}

function shareOf(characters: RegExp, text: string): number {
  return text === "" ? 0 : 1 - text.replace(characters, "").length / text.length;
}
