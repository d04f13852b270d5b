// Tells a binary key or key store from the other binary files that share their names.
import { isUtf8 } from "node:buffer";

/** The first bytes, in hex, of the formats that are known to expose no secret. */
const HARMLESS_STARTS = [
  // A zip archive, which is what a Keynote deck is.
  /^504b0304/,
  // A file that git-crypt has encrypted.
  /^00474954435259505400/,
  // An OpenPGP public key, such as a package repository's.
  /^(98..|99....)04/,
  // A certificate: three nested sequences, the last of which opens with the version.
  /^3082....3082....a0030201/,
];

/** A Java key store and a PKCS #12 file. Either may hold only certificates. */
const KEY_STORE_START = /^(feedfeed|30(80|82....|83......)020103)/;
/** The object ids that mark a key in such a store: Sun's key protector, and three PKCS #12 bags. */
const KEY_ENTRIES = [
  "2b060104012a02110101",
  "2a864886f70d010c0a0101",
  "2a864886f70d010c0a0102",
  "2a864886f70d010c0a0105",
].map((id) => Buffer.from(id, "hex"));

const START_BYTES = 16;
/** A raw key this short may well have no control character, and so decode as text. */
const MAX_RAW_KEY_BYTES = 64;
// oxlint-disable-next-line no-control-regex
const CONTROL_CHARACTER = /[\0-\x08\x0e-\x1f]/;

/** Whether a file of a known binary format holds a key. Returns undefined for any other file. */
export function formatHoldsKey(bytes: Buffer): boolean | undefined {
  const start = bytes.toString("hex", 0, START_BYTES);
  if (HARMLESS_STARTS.some((pattern) => pattern.test(start))) return false;
  return KEY_STORE_START.test(start) ? KEY_ENTRIES.some((id) => bytes.includes(id)) : undefined;
}

/** A raw key has no recognisable format, so anything that is not text counts as one. */
export function mayBeRawKey(bytes: Buffer, text: string | undefined): boolean {
  if (text === undefined || CONTROL_CHARACTER.test(text)) return true;
  return bytes.length <= MAX_RAW_KEY_BYTES && !isUtf8(bytes) && !/\w{2}=/.test(text);
}
