// How each family of languages writes its comments and string literals.
import { posix } from "node:path";
import { fileTypeOf, type LexerRulesName } from "./file-types.js";

// Each pattern matches one whole comment or literal. An unterminated one runs to the end of the
// line or file, so that no text is scanned twice.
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

interface LexerRules {
  comments: RegExp[];
  literals: RegExp[];
}

const C_COMMENTS = [SLASH_COMMENT, BLOCK_COMMENT];
const QUOTED = [DOUBLE_QUOTED, SINGLE_QUOTED];

/** Families of languages that write comments and strings alike, and share their risky calls. */
const LEXER_RULES: Record<LexerRulesName, LexerRules> = {
  js: {
    comments: [...C_COMMENTS, MARKUP_COMMENT],
    literals: [...QUOTED, TEMPLATE, JS_REGEX],
  },
  python: { comments: [HASH_COMMENT], literals: [TRIPLE_QUOTED, ...QUOTED] },
  go: { comments: C_COMMENTS, literals: [...QUOTED, GO_RAW] },
  java: {
    comments: C_COMMENTS,
    literals: [TRIPLE_QUOTED, ...QUOTED],
  },
  rust: {
    comments: C_COMMENTS,
    literals: [RUST_RAW, LONG_DOUBLE_QUOTED, RUST_CHARACTER],
  },
  c: { comments: C_COMMENTS, literals: QUOTED },
  php: {
    comments: [...C_COMMENTS, HASH_COMMENT],
    literals: [HEREDOC, LONG_DOUBLE_QUOTED, LONG_SINGLE_QUOTED],
  },
  ruby: {
    comments: [HASH_COMMENT],
    literals: [HEREDOC, ...QUOTED, RUBY_COMMAND],
  },
  shell: {
    comments: [HASH_COMMENT],
    literals: [HEREDOC, ...QUOTED],
  },
  braces: {
    comments: C_COMMENTS,
    literals: [TRIPLE_QUOTED, ...QUOTED],
  },
  dashes: { comments: [DASH_COMMENT], literals: QUOTED },
  settings: {
    comments: [HASH_COMMENT],
    literals: [],
  },
  markup: {
    comments: [MARKUP_COMMENT],
    literals: [],
  },
};

export function lexerRulesNameOf(path: string): LexerRulesName | undefined {
  return fileTypeOf(posix.extname(path).slice(1) || posix.basename(path))?.lexer;
}

/** Matches each comment, in the group `comment`, and each literal. */
export function tokenPattern(language: LexerRulesName): RegExp {
  const { comments, literals } = LEXER_RULES[language];
  const comment = `(?<comment>${comments.map(({ source }) => source).join("|")})`;
  return new RegExp([comment, ...literals.map(({ source }) => source)].join("|"), "g");
}
