// Parses git's output and formats its input, preserving file names that are not UTF-8.
import { isUtf8 } from "node:buffer";

/** What a tree or an index holds at one path. */
export interface TreeEntry {
  mode: string;
  id: string;
}

/** How a byte of a name that is not UTF-8 is written in a path: `caf\xE9.txt`. */
const ESCAPED_BYTE = /\\x([89A-F][0-9A-F]|5C)/g;
const BYTE_TO_ESCAPE = /[\\\x80-\xff]/g;
const C_ESCAPES: Record<string, string> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};

export const MODES = {
  file: "100644",
  executable: "100755",
  symlink: "120000",
  submodule: "160000",
} as const;

/** Whether the mode is a regular file's, and not that of a link or a submodule. */
export function isFileMode(mode: string): boolean {
  return mode === MODES.file || mode === MODES.executable;
}

/** Splits the output of a `-z` command. Distinct file names stay distinct, whatever their bytes. */
export function splitFields(output: Buffer): string[] {
  const isPlain = isUtf8(output) && !output.includes("\\x");
  const fields = isPlain
    ? output.toString().split("\0")
    : output.toString("latin1").split("\0").map(readField);
  return fields.slice(0, -1);
}

/** Joins fields into the input of a `-z` command. */
export function joinFields(fields: readonly string[]): Buffer {
  return Buffer.concat(fields.map((field) => fieldBytes(`${field}\0`)));
}

/** Recovers the original bytes of a field or path that `splitFields` returned. */
export function fieldBytes(field: string): Buffer {
  const unescaped = Buffer.from(field)
    .toString("latin1")
    .replace(ESCAPED_BYTE, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
  return Buffer.from(unescaped, "latin1");
}

/** Reads a path as git prints it without `-z`, where `café` is `"caf\303\251"`. */
export function unquotePath(printed: string): string {
  if (!/^".*"$/.test(printed)) return printed;
  const quoted = Buffer.from(printed.slice(1, -1)).toString("latin1");
  return readField(
    quoted.replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length > 1 ? String.fromCharCode(Number.parseInt(code, 8)) : (C_ESCAPES[code] ?? code),
    ),
  );
}

function readField(latin1: string): string {
  const bytes = Buffer.from(latin1, "latin1");
  if (isUtf8(bytes) && latin1.search(ESCAPED_BYTE) === -1) return bytes.toString();
  return latin1.replace(
    BYTE_TO_ESCAPE,
    (byte) => `\\x${byte.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

/** Formats the input of a command that takes one name per line. */
export function asLines(names: readonly string[]): string {
  return names.map((name) => `${name}\n`).join("");
}

/** Returns `undefined` for a side that does not exist, which git prints as a mode of zeros. */
export function entryOf(mode = "", id = ""): TreeEntry | undefined {
  return Number(mode) === 0 ? undefined : { mode, id };
}
