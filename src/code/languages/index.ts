// The list of languages that have a grammar, and lookups by a file's path.
import { fileTypeOf } from "../../core/file-types.js";
import { extensionOf } from "../../support/text.js";
import type { ModuleSystem } from "../resolve/module-system.js";
import type { Language } from "../syntax/language.js";
import { c } from "./c.js";
import { cpp } from "./cpp.js";
import { csharp } from "./csharp.js";
import { go } from "./go.js";
import { java } from "./java.js";
import { javascript } from "./javascript.js";
import { kotlin } from "./kotlin.js";
import { php } from "./php.js";
import { python } from "./python.js";
import { ruby } from "./ruby.js";
import { rust } from "./rust.js";
import { swift } from "./swift.js";
import { tsx, typescript } from "./typescript.js";

export const LANGUAGES: readonly Language[] = [
  typescript,
  tsx,
  javascript,
  python,
  go,
  java,
  rust,
  c,
  php,
  cpp,
  csharp,
  ruby,
  kotlin,
  swift,
];

/** The name of a source file's language, whether or not it has a grammar. */
export function languageNameOf(path: string): string | undefined {
  return fileTypeOf(extensionOf(path))?.language;
}

/** The entry for a file's language, or undefined if Inquest has no grammar for it. */
export function languageOf(path: string): Language | undefined {
  const name = languageNameOf(path);
  return LANGUAGES.find((language) => language.name === name);
}

/** The import rules for a file, or undefined if its language's uses are matched by name only. */
export function moduleSystemOf(path: string): ModuleSystem | undefined {
  return languageOf(path)?.moduleSystem;
}
