// Turns the bytes of a file into text, and back.
import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import type * as Chardet from "chardet";
import type Iconv from "iconv-lite";

export interface Decoded {
  /** The text without its byte order mark. Line endings are unchanged. */
  text: string;
  /** A name that iconv-lite knows, in lower case. */
  encoding: string;
  bom: boolean;
}

// Both libraries are loaded on first use, since most repositories hold nothing but UTF-8.
const load = createRequire(import.meta.url);
const chardet = (): typeof Chardet => load("chardet") as typeof Chardet;
const iconv = (): typeof Iconv => load("iconv-lite") as typeof Iconv;

const BOM = "\ufeff";
const UNDECODABLE = "\ufffd";
const UNICODE_BOMS = Object.entries({ "utf-8": "efbbbf", "utf-16le": "fffe", "utf-16be": "feff" });

/**
 * The share of control characters above which a file with a NUL byte is binary. Compressed data is
 * about a tenth control bytes and is never valid UTF-8, so valid UTF-8 is allowed more.
 */
const MAX_CONTROL_SHARE = { utf8: 0.25, other: 0.05 };
/** Detection is slow, and a larger sample hardly improves it. */
const SAMPLE_BYTES = 2048;
/** With fewer non-ASCII bytes, or a lower confidence (of 100), chardet's ranking is unreliable. */
const MIN_NON_ASCII_BYTES = 22;
const MIN_CONFIDENCE = 40;

/* oxlint-disable no-control-regex -- control characters are what these look for */
/** Every control character but tab, line ends, form feed and escape. */
const CONTROLS = /[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f\x7f]+/g;
/** A word with a non-ASCII byte. A two-byte character can end in an ASCII byte from `0` up. */
const NON_ASCII_WORD = /[A-Za-z]{0,20}(?:[\x80-\xff][0-~]?)+[A-Za-z]{0,20}/g;
/* oxlint-enable no-control-regex */

// A comment of a few characters is too short for chardet. In the wrong encoding it reads as a
// jumble of rare characters, so these patterns describe a normal word in the most common encodings.
/** Accented letters, at most two in a row, within quotes; or one sign among ASCII. */
const WESTERN_WORD =
  /^(?:[¡¿«»„“‘\xa0]*(?:[ -~]|[À-ÖØ-öø-ÿŒœŠšŽž]{1,2}(?![À-ÿ])|’(?=[a-zà-ÿ]))*[«»“”’…®™°ªº²³\xa0]*[ -@]?|[ -~]*[\xa0€£¥¢©§°±µ·×÷–—•…«»][ -~]*)$/;
/** The bytes of punctuation and of the everyday characters. */
const EASTERN_WORDS = Object.entries({
  gbk: /^(?:[ -~]|[\xa1-\xa3\xb0-\xd7][\xa1-\xfe])+$/,
  shift_jis: /^(?:[ -~]|[\x81-\x98][@-\xfc])+$/,
});

/**
 * Decodes bytes, or returns `undefined` for a binary file. A few NUL bytes are not enough to make a
 * file binary, since one in a comment would then hide a source file from review.
 */
export function decode(bytes: Uint8Array): Decoded | undefined {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const start = buffer.toString("hex", 0, 3);
  const [marked, mark = ""] = UNICODE_BOMS.find(([, hex]) => start.startsWith(hex)) ?? [];
  const body = buffer.subarray(mark.length / 2);
  const unicode = marked ?? unmarkedUtf16(body) ?? (isUtf8(body) ? "utf-8" : undefined);
  if (!unicode && isBinary(body.toString("latin1"), MAX_CONTROL_SHARE.other)) return undefined;
  const encoding = unicode ?? detectEncoding(body);
  const text = textOf(body, encoding);
  if (unicode && isBinary(text, isUtf8(body) ? MAX_CONTROL_SHARE.utf8 : MAX_CONTROL_SHARE.other)) {
    return undefined;
  }
  return { text, encoding, bom: marked !== undefined };
}

/**
 * The inverse of `decode`, except for bytes that the encoding does not define or spells in two
 * ways. Throws a `RangeError` for a character that the encoding lacks.
 */
export function encode({ text, encoding, bom }: Decoded): Uint8Array {
  const bytes = bytesOf(bom ? BOM + text : text, encoding);
  const survives = (part: string): boolean => textOf(bytesOf(part, encoding), encoding) === part;
  const lacking = survives(text) ? undefined : Array.from(text).find((one) => !survives(one));
  if (lacking) throw new RangeError(`A ${encoding} file cannot hold the character ${lacking}`);
  return bytes;
}

function textOf(bytes: Buffer, encoding: string): string {
  if (encoding === "utf-8") return bytes.toString();
  return iconv().decode(bytes, encoding, { stripBOM: false });
}

function bytesOf(text: string, encoding: string): Buffer {
  return encoding === "utf-8" ? Buffer.from(text) : iconv().encode(text, encoding);
}

/**
 * Detects UTF-16 without a byte order mark, which chardet cannot, by the NUL byte next to each
 * ASCII character.
 */
function unmarkedUtf16(bytes: Buffer): string | undefined {
  if (bytes.length % 2 !== 0 || !bytes.includes(0)) return undefined;
  return ["utf-16le", "utf-16be"].find((encoding) => {
    const text = new TextDecoder(encoding).decode(bytes.subarray(0, SAMPLE_BYTES));
    return shareOf(/[\t-~]+/g, text) >= 0.75;
  });
}

/** Looks only at words with non-ASCII bytes, since the code around them would pass for English. */
function detectEncoding(bytes: Buffer): string {
  const words: string[] = [];
  let length = 0;
  for (const [word] of bytes.toString("latin1").matchAll(NON_ASCII_WORD)) {
    words.push(word);
    length += word.length;
    if (length > SAMPLE_BYTES) break;
  }
  const sample = Buffer.from(words.join(" "), "latin1");
  const asWestern = textOf(sample, "windows-1252").split(" ");
  if (asWestern.every((word) => WESTERN_WORD.test(word))) return "windows-1252";

  const matches = chardet().analyse(sample);
  const isLong = sample.filter((byte) => byte > 0x7f).length >= MIN_NON_ASCII_BYTES;
  const sure = matches.filter(({ confidence }) => isLong && confidence >= MIN_CONFIDENCE);
  const usual = EASTERN_WORDS.filter(([, pattern]) => words.every((word) => pattern.test(word)));
  const candidates = [...namesOf(sure), ...usual.map(([name]) => name), ...namesOf(matches)];
  // UTF-8 with a stray byte is still best read as UTF-8.
  const fits = (name: string): boolean =>
    name === "utf-8" ||
    (iconv().encodingExists(name) && !textOf(sample, name).includes(UNDECODABLE));
  return candidates.find(fits) ?? "windows-1252";
}

/** GBK comes before its superset, so that a fix adds no character that a GBK compiler rejects. */
function namesOf(matches: readonly { name: string }[]): string[] {
  return matches.flatMap(({ name }) =>
    name === "GB18030" ? ["gbk", "gb18030"] : name.toLowerCase(),
  );
}

function isBinary(text: string, maxControls: number): boolean {
  return text.includes("\0") && shareOf(CONTROLS, text) > maxControls;
}

function shareOf(characters: RegExp, text: string): number {
  return text === "" ? 0 : 1 - text.replace(characters, "").length / text.length;
}
