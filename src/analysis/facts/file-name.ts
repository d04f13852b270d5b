import { posix } from "node:path";
import { extensionOf } from "../paths.js";

/** A path, taken apart. For `src/orders/CartItem.service.ts`: */
export interface FileName {
  path: string;
  /** `src/orders`, or `.` at the root. */
  folder: string;
  /** `cart`, `item`, `service`. */
  words: string[];
  /** `ts`. */
  extension: string;
}

/** Punctuation, or the start of a capitalised word: `HTTPServer` is `HTTP` and `Server`. */
const WORD_BREAK = /[^\p{L}\p{N}]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/u;

const PROGRAM_EXTENSIONS = new Set(
  `ts mts cts js mjs cjs py go java kt scala groovy rs c h cc cpp cxx hpp m mm cs fs php rb swift
   dart ex exs erl clj hs ml lua pl zig`.split(/\s+/),
);
const VIEW_EXTENSIONS = new Set(["tsx", "jsx", "vue", "svelte", "astro"]);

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

/** Source code, components included. */
export function isCode(name: FileName): boolean {
  return PROGRAM_EXTENSIONS.has(name.extension) || isView(name);
}

/** A component of a user interface. */
export function isView(name: FileName): boolean {
  return VIEW_EXTENSIONS.has(name.extension);
}
