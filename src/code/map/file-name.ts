// Splits a file's name into words, and tells code from other files.
import { posix } from "node:path";
import { fileTypeOf } from "../../core/file-types.js";
import { extensionOf } from "../../support/text.js";

/** The parts of a path. The examples are for `src/orders/CartItem.service.ts`. */
export interface FileName {
  path: string;
  /** The folder, such as `src/orders`, or `.` at the root. */
  folder: string;
  /** The words of the name in lower case, such as `cart`, `item` and `service`. */
  words: string[];
  /** The extension in lower case, such as `ts`. */
  extension: string;
}

/**
 * Words break at punctuation and before a capitalised word: `HTTPServer` is `HTTP` and `Server`.
 */
const WORD_BREAK = /[^\p{L}\p{N}]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/u;

export function parseFileName(path: string): FileName {
  const { dir, name } = posix.parse(path);
  const words = name.split(WORD_BREAK).filter((word) => word !== "");
  return {
    path,
    folder: dir || ".",
    words: words.map((word) => word.toLowerCase()),
    extension: extensionOf(path),
  };
}

/** Whether the file is a program or a component of a user interface. */
export function isCode(name: FileName): boolean {
  return fileTypeOf(name.extension)?.code !== undefined;
}

/** Whether the file is a component of a user interface. */
export function isView(name: FileName): boolean {
  return fileTypeOf(name.extension)?.code === "view";
}
