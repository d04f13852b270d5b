// Blanks the comments and string literals of a source file, so that checks can match only code.
import { posix } from "node:path";
import type { ChangedSource, Side } from "../../core/change.js";
import { fileTypeOf, type LexerRulesName } from "../../core/file-types.js";
import { isSamplePath, isTestPath } from "../../core/path-kinds.js";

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

/** Whether a file is a program, rather than prose, data, settings or markup. */
export function isProgramPath(path: string): boolean {
  const language = lexerRulesNameOf(path);
  return language !== undefined && language !== "settings" && language !== "markup";
}

/** Whether a file is a test or a sample, where suspicious content is often deliberate. */
export function isTestOrSamplePath(path: string): boolean {
  return isTestPath(path) || isSamplePath(path);
}

export function isWorkflowPath(path: string): boolean {
  return /(^|\/)(\.(github|gitea|forgejo)\/workflows\/[^/]+|action)\.ya?ml$/.test(path);
}

/** Matches each comment, in the group `comment`, and each literal. */
function tokenPattern(language: LexerRulesName): RegExp {
  const { comments, literals } = LEXER_RULES[language];
  const comment = `(?<comment>${comments.map(({ source }) => source).join("|")})`;
  return new RegExp([comment, ...literals.map(({ source }) => source)].join("|"), "g");
}

/**
 * A file with parts replaced by spaces, so that offsets and line numbers stay the same. The views
 * come from a scan for comments and quotes, which needs no grammar and tolerates broken syntax.
 */
export interface Views {
  /** Without comments. */
  code: string;
  /** Without comments, and with only the first character of each literal. */
  bare: string;
}

/**
 * Several checks need the views of each file, so they are cached for as long as its source lives.
 */
const scanned = { old: new WeakMap<object, Views>(), new: new WeakMap<object, Views>() };

export function viewsOf(source: ChangedSource, side: Side = "new"): Views {
  const text = side === "new" ? source.after : source.before;
  const views = scanned[side].get(source) ?? scan(source.path, text ?? "");
  scanned[side].set(source, views);
  return views;
}

/** Returns the source with both sides replaced by a view, for `addedLines` and `removedLines`. */
export function withView(view: keyof Views, source: ChangedSource): ChangedSource {
  return { ...source, before: viewsOf(source, "old")[view], after: viewsOf(source)[view] };
}

function scan(path: string, text: string): Views {
  const language = lexerRulesNameOf(path);
  if (!language) return { code: text, bare: text };
  let code = "";
  let bare = "";
  let copiedTo = 0;
  for (const { 0: token, index, groups } of text.matchAll(tokenPattern(language))) {
    const between = text.slice(copiedTo, index);
    const spaces = token.replace(/[^\r\n]+/g, (line) => " ".repeat(line.length));
    const isComment = groups?.comment !== undefined;
    code += between + (isComment ? spaces : token);
    bare += between + (isComment ? spaces : token.charAt(0) + spaces.slice(1));
    copiedTo = index + token.length;
  }
  return { code: code + text.slice(copiedTo), bare: bare + text.slice(copiedTo) };
}
