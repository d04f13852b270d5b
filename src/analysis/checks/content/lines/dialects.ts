import { posix } from "node:path";

// Each pattern matches one whole comment or literal. A missing end is the end of the line or of
// the file, so that no text is scanned twice.
const SLASH_COMMENT = /\/\/[^\n]*/;
const BLOCK_COMMENT = /\/\*[^]*?(?:\*\/|$)/;
const HASH_COMMENT = /#(?<!\S#)(?!\[)[^\n]*/;
const DASH_COMMENT = /--[^\n]*/;
const MARKUP_COMMENT = /<!--[^]*?(?:-->|$)/;

const DOUBLE_QUOTED = /"[^"\\\n]*(?:\\\r?[^][^"\\\n]*)*"?/;
const SINGLE_QUOTED = /'[^'\\\n]*(?:\\\r?[^][^'\\\n]*)*'?/;
const LONG_DOUBLE_QUOTED = /"[^"\\]*(?:\\[^][^"\\]*)*"?/;
const LONG_SINGLE_QUOTED = /'[^'\\]*(?:\\[^][^'\\]*)*'?/;
const TRIPLE_QUOTED = /"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)/;
const TEMPLATE = /`[^`\\]*(?:\\[^][^`\\]*)*`?/;
const RUBY_COMMAND = /`[^`\n]{0,300}`/;
const GO_RAW = /`[^`]*`?/;
const RUST_RAW = /r(?<!\wr)(?<hashes>#{0,9})"[^]*?(?:"\k<hashes>|$)/;
/** Exactly one character, since in Rust a lone quote starts a lifetime. */
const RUST_CHARACTER = /'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'/;
const HEREDOC = /<<(?<!<<<)[<~-]? ?["']?(?<tag>[A-Z_]{2,30})["']?\r?\n[^]*?(?:\k<tag>\b|$)/;
/** A slash starts a regular expression only where a value may start. */
const JS_REGEX =
  /\/(?<=(?:[(,=:[!&|?;]|=>|return)\s{0,12}\/)(?![*/>])(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,80}\]){1,300}\//;

interface Definition {
  /** Extensions, or whole names of files that have none. */
  files: string;
  comments: RegExp[];
  literals: RegExp[];
}

const C_COMMENTS = [SLASH_COMMENT, BLOCK_COMMENT];
const QUOTED = [DOUBLE_QUOTED, SINGLE_QUOTED];

/** Families of languages that write comments and strings alike, and share their risky calls. */
const DEFINITIONS = {
  js: {
    files: "js jsx mjs cjs ts tsx mts cts vue svelte astro",
    comments: [...C_COMMENTS, MARKUP_COMMENT],
    literals: [...QUOTED, TEMPLATE, JS_REGEX],
  },
  python: { files: "py pyi", comments: [HASH_COMMENT], literals: [TRIPLE_QUOTED, ...QUOTED] },
  go: { files: "go", comments: C_COMMENTS, literals: [...QUOTED, GO_RAW] },
  java: {
    files: "java kt kts scala groovy gradle",
    comments: C_COMMENTS,
    literals: [TRIPLE_QUOTED, ...QUOTED],
  },
  rust: {
    files: "rs",
    comments: C_COMMENTS,
    literals: [RUST_RAW, LONG_DOUBLE_QUOTED, RUST_CHARACTER],
  },
  c: { files: "c h cc cpp cxx hpp hh m mm", comments: C_COMMENTS, literals: QUOTED },
  php: {
    files: "php",
    comments: [...C_COMMENTS, HASH_COMMENT],
    literals: [HEREDOC, LONG_DOUBLE_QUOTED, LONG_SINGLE_QUOTED],
  },
  ruby: {
    files: "rb rake",
    comments: [HASH_COMMENT],
    literals: [HEREDOC, ...QUOTED, RUBY_COMMAND],
  },
  shell: {
    files: "sh bash zsh ps1 pl ex exs r tf mk Makefile Dockerfile",
    comments: [HASH_COMMENT],
    literals: [HEREDOC, ...QUOTED],
  },
  braces: {
    files: "cs swift dart zig sol",
    comments: C_COMMENTS,
    literals: [TRIPLE_QUOTED, ...QUOTED],
  },
  dashes: { files: "sql lua hs", comments: [DASH_COMMENT], literals: QUOTED },
  settings: {
    files: "yml yaml toml ini cfg conf properties",
    comments: [HASH_COMMENT],
    literals: [],
  },
  markup: {
    files: "html htm xml svg md mdx mdc markdown j2 jinja jinja2 twig njk erb ejs hbs mustache",
    comments: [MARKUP_COMMENT],
    literals: [],
  },
} satisfies Record<string, Definition>;

export type Dialect = keyof typeof DEFINITIONS;

const DIALECTS = Object.keys(DEFINITIONS) as Dialect[];
const DIALECT_BY_FILE = new Map(
  DIALECTS.flatMap((name) => DEFINITIONS[name].files.split(" ").map((file) => [file, name])),
);

export function dialectOf(path: string): Dialect | undefined {
  return DIALECT_BY_FILE.get(posix.extname(path).slice(1) || posix.basename(path));
}

/** Whether a file is a program, rather than prose, data, settings or markup. */
export function isProgramPath(path: string): boolean {
  const dialect = dialectOf(path);
  return dialect !== undefined && dialect !== "settings" && dialect !== "markup";
}

export function isWorkflowPath(path: string): boolean {
  return /(^|\/)(\.(github|gitea|forgejo)\/workflows\/[^/]+|action)\.ya?ml$/.test(path);
}

/** Matches each comment, in the group `comment`, and each literal. */
export function tokenPattern(dialect: Dialect): RegExp {
  const { comments, literals } = DEFINITIONS[dialect];
  const comment = `(?<comment>${comments.map(({ source }) => source).join("|")})`;
  return new RegExp([comment, ...literals.map(({ source }) => source)].join("|"), "g");
}
