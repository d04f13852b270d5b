import { extensionOf } from "../../support/text.js";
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

const BY_EXTENSION = new Map(
  LANGUAGES.flatMap((language) => language.extensions.map((extension) => [extension, language])),
);

export function languageOf(path: string): Language | undefined {
  return BY_EXTENSION.get(extensionOf(path));
}
