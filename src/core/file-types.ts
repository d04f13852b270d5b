// The one table that classifies files by extension, for every feature that needs to.

/** The families of languages that write comments and strings alike. */
export type LexerRulesName =
  | "js"
  | "python"
  | "go"
  | "java"
  | "rust"
  | "c"
  | "php"
  | "ruby"
  | "shell"
  | "braces"
  | "dashes"
  | "settings"
  | "markup";

/** The prompts in `prompts/pitfalls/`, in the order in which a brief includes them. */
export const PITFALL_PROMPTS = ["javascript", "python", "go", "java", "rust", "c", "php"] as const;

/** Each field serves one use. They are separate because the uses cover different files. */
export interface FileType {
  /** The extensions, separated by spaces. A language's usual extension comes first. */
  extensions: string;
  /** The language's name as users see it. The map lists symbols only for files that have one. */
  language?: string;
  /** People write such files, so the report points out any that it did not review. */
  source?: true;
  /** The map finds peers for both kinds, and gives a high-risk role only to a program. */
  code?: "program" | "view";
  /** The file contains JavaScript or TypeScript among its markup. */
  embedsScript?: true;
  /** How the content checks tell its comments and strings from its code. */
  lexer?: LexerRulesName;
  /** The prompt that lists the common mistakes of its language. */
  pitfalls?: (typeof PITFALL_PROMPTS)[number];
}

const SOURCE = { source: true } as const;
const PROGRAM = { source: true, code: "program" } as const;
const VIEW = { source: true, code: "view" } as const;
const COMPONENT = { ...VIEW, embedsScript: true } as const;
const JS = { lexer: "js", pitfalls: "javascript" } as const;

const FILE_TYPES = [
  // These languages have a grammar, and an entry of the same name in `code/languages/`.
  { extensions: "ts mts cts", language: "TypeScript", ...PROGRAM, ...JS },
  { extensions: "tsx", language: "TSX", ...VIEW, ...JS },
  { extensions: "js mjs cjs", language: "JavaScript", ...PROGRAM, ...JS },
  { extensions: "jsx", language: "JavaScript", ...VIEW, ...JS },
  { extensions: "py", language: "Python", ...PROGRAM, lexer: "python", pitfalls: "python" },
  { extensions: "pyi", language: "Python", ...SOURCE, lexer: "python" },
  { extensions: "go", language: "Go", ...PROGRAM, lexer: "go", pitfalls: "go" },
  { extensions: "java", language: "Java", ...PROGRAM, lexer: "java", pitfalls: "java" },
  { extensions: "rs", language: "Rust", ...PROGRAM, lexer: "rust", pitfalls: "rust" },
  { extensions: "c h", language: "C", ...PROGRAM, lexer: "c", pitfalls: "c" },
  { extensions: "php", language: "PHP", ...PROGRAM, lexer: "php", pitfalls: "php" },
  { extensions: "cpp cc cxx hpp", language: "C++", ...PROGRAM, lexer: "c", pitfalls: "c" },
  { extensions: "hh", language: "C++", ...SOURCE, lexer: "c" },
  { extensions: "hxx", language: "C++" },
  { extensions: "cs", language: "C#", ...PROGRAM, lexer: "braces" },
  { extensions: "rb", language: "Ruby", ...PROGRAM, lexer: "ruby" },
  { extensions: "rake", language: "Ruby", lexer: "ruby" },
  { extensions: "kt", language: "Kotlin", ...PROGRAM, lexer: "java", pitfalls: "java" },
  { extensions: "kts", language: "Kotlin", ...SOURCE, lexer: "java", pitfalls: "java" },
  { extensions: "swift", language: "Swift", ...PROGRAM, lexer: "braces" },

  // These languages have no grammar, so their declarations are found in the text.
  { extensions: "astro", language: "Astro", ...COMPONENT, lexer: "js" },
  { extensions: "dart", language: "Dart", ...PROGRAM, lexer: "braces" },
  { extensions: "ex exs", language: "Elixir", ...PROGRAM, lexer: "shell" },
  { extensions: "groovy", language: "Groovy", ...PROGRAM, lexer: "java" },
  { extensions: "jl", language: "Julia", ...SOURCE },
  { extensions: "lua", language: "Lua", ...PROGRAM, lexer: "dashes" },
  { extensions: "nim", language: "Nim", ...SOURCE },
  { extensions: "m mm", language: "Objective-C", ...PROGRAM, lexer: "c" },
  { extensions: "pl", language: "Perl", ...PROGRAM, lexer: "shell" },
  { extensions: "pm", language: "Perl", ...SOURCE },
  { extensions: "ps1", language: "PowerShell", ...SOURCE, lexer: "shell" },
  { extensions: "scala", language: "Scala", ...PROGRAM, lexer: "java" },
  { extensions: "sh bash", language: "shell", ...SOURCE, lexer: "shell" },
  { extensions: "sol", language: "Solidity", ...SOURCE, lexer: "braces" },
  { extensions: "svelte", language: "Svelte", ...COMPONENT, ...JS },
  { extensions: "vue", language: "Vue", ...COMPONENT, ...JS },
  { extensions: "zig", language: "Zig", ...PROGRAM, lexer: "braces" },

  // The map lists no symbols for the rest.
  { extensions: "clj erl fs ml", ...PROGRAM },
  { extensions: "hs", ...PROGRAM, lexer: "dashes" },
  { extensions: "sql", ...SOURCE, lexer: "dashes" },
  { extensions: "gradle", ...SOURCE, lexer: "java" },
  { extensions: "r tf zsh", ...SOURCE, lexer: "shell" },
  { extensions: "mk Makefile Dockerfile", lexer: "shell" },
  { extensions: "bat cmake cmd css el graphql hcl ipynb less nix proto scss vb", ...SOURCE },
  { extensions: "toml yaml yml", ...SOURCE, lexer: "settings" },
  { extensions: "cfg conf ini properties", lexer: "settings" },
  { extensions: "html md", ...SOURCE, lexer: "markup" },
  { extensions: "htm markdown mdc mdx svg xml", lexer: "markup" },
  { extensions: "ejs erb hbs j2 jinja jinja2 mustache njk twig", lexer: "markup" },
  { extensions: "cjsx ctsx mjsx mtsx", pitfalls: "javascript" },
] as const satisfies readonly FileType[];

export type LanguageName = Extract<(typeof FILE_TYPES)[number], { language: string }>["language"];

const BY_EXTENSION = new Map<string, FileType>(
  FILE_TYPES.flatMap((type) => type.extensions.split(" ").map((each) => [each, type] as const)),
);

/**
 * Looks up an extension, without its dot and in the case given. The lexer also looks up the whole
 * name of a file that has no extension, such as `Makefile`.
 */
export function fileTypeOf(extension: string): FileType | undefined {
  return BY_EXTENSION.get(extension);
}

/** The extensions of the file types that pass a test, in the table's order. */
export function extensionsWhere(test: (type: FileType) => boolean | undefined): string[] {
  return [...BY_EXTENSION].filter(([, type]) => test(type)).map(([extension]) => extension);
}

/** The extensions of a language, with the usual one first. */
export function extensionsOfLanguage(name: LanguageName): string[] {
  return extensionsWhere((type) => type.language === name);
}
