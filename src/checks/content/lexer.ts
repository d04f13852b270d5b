import { posix } from "node:path";
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource, Side } from "../../core/change.js";
import { fileTypeOf, type LexerRulesName } from "../../core/file-types.js";
import { isSamplePath, isTestPath } from "../../core/path-kinds.js";
import { splitLines } from "../../support/text.js";
import { addedLines, removedLines } from "../../core/changed-lines.js";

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

export type { LexerRulesName };

interface Definition {
  comments: RegExp[];
  literals: RegExp[];
}

const C_COMMENTS = [SLASH_COMMENT, BLOCK_COMMENT];
const QUOTED = [DOUBLE_QUOTED, SINGLE_QUOTED];

/** Families of languages that write comments and strings alike, and share their risky calls. */
const DEFINITIONS: Record<LexerRulesName, Definition> = {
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

export function dialectOf(path: string): LexerRulesName | undefined {
  return fileTypeOf(posix.extname(path).slice(1) || posix.basename(path))?.lexer;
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
function tokenPattern(dialect: LexerRulesName): RegExp {
  const { comments, literals } = DEFINITIONS[dialect];
  const comment = `(?<comment>${comments.map(({ source }) => source).join("|")})`;
  return new RegExp([comment, ...literals.map(({ source }) => source)].join("|"), "g");
}

/**
 * A file with parts of it blanked by spaces, so that offsets and lines are those of the file. It
 * comes from a scan for comments and quotes, which needs no grammar and survives broken syntax.
 */
export interface Views {
  /** Without comments. */
  code: string;
  /** Without comments, and with only the first character of each literal. */
  bare: string;
}

/** Several checks look at each file. An entry lives only as long as its review's source. */
const scanned = { old: new WeakMap<object, Views>(), new: new WeakMap<object, Views>() };

export function viewsOf(source: ChangedSource, side: Side = "new"): Views {
  const text = side === "new" ? source.after : source.before;
  const views = scanned[side].get(source) ?? scan(source.path, text ?? "");
  scanned[side].set(source, views);
  return views;
}

/** The same change as seen through a view, for `addedLines` and `removedLines`. */
export function through(view: keyof Views, source: ChangedSource): ChangedSource {
  return { ...source, before: viewsOf(source, "old")[view], after: viewsOf(source)[view] };
}

function scan(path: string, text: string): Views {
  const dialect = dialectOf(path);
  if (!dialect) return { code: text, bare: text };
  let code = "";
  let bare = "";
  let copiedTo = 0;
  for (const { 0: token, index, groups } of text.matchAll(tokenPattern(dialect))) {
    const between = text.slice(copiedTo, index);
    const spaces = token.replace(/[^\r\n]+/g, (line) => " ".repeat(line.length));
    const isComment = groups?.comment !== undefined;
    code += between + (isComment ? spaces : token);
    bare += between + (isComment ? spaces : token.charAt(0) + spaces.slice(1));
    copiedTo = index + token.length;
  }
  return { code: code + text.slice(copiedTo), bare: bare + text.slice(copiedTo) };
}

/** Tells whether the change removes a line like this one anywhere, so that it is not new. */
export function removedAnywhere(sources: readonly ChangedSource[]): (text: string) => boolean {
  return lookUp(() => sources.flatMap(removedLines).map(({ text }) => text));
}

/** Tells whether the change adds a line like this one anywhere, so that it is not gone. */
export function addedAnywhere(sources: readonly ChangedSource[]): (text: string) => boolean {
  return lookUp(() => sources.flatMap(addedLines).map(({ text }) => text));
}

/** Most changes never ask, so the lines are gathered at the first question. */
function lookUp(gather: () => string[]): (text: string) => boolean {
  let known: Set<string> | undefined;
  return (text) => {
    known ??= new Set(gather().map(withoutLayout));
    return known.has(withoutLayout(text));
  };
}

/** Leaves out what a formatter changes: spaces, the kind of quote, a closing comma or semicolon. */
function withoutLayout(text: string): string {
  return text
    .replace(/[ \t]+/g, "")
    .replaceAll("'", '"')
    .replace(/[;,]$/, "");
}

/** Whether a file is a test or a sample, where odd content is often the very point. */
export function isSpecimenPath(path: string): boolean {
  return isTestPath(path) || isSamplePath(path);
}

/** All new text that a model might be shown: changed files, then the texts as if they were added. */
export function passagesOf({ sources, texts }: AnalysisInput): ChangedSource[] {
  const told = texts.map(({ name, text }): ChangedSource => {
    const added = splitLines(text).length;
    const edits = [{ oldStart: 1, oldLines: 0, newStart: 1, newLines: added }];
    return { path: name, status: "added", kind: "text", added, removed: 0, edits, after: text };
  });
  return [...sources, ...told].filter((passage) => passage.after && passage.added > 0);
}

/** Gives the line of each offset into a text. Offsets must be asked for in rising order. */
export function lineCounter(text: string): (offset: number) => number {
  let line = 1;
  let nextBreak = text.indexOf("\n");
  return (offset) => {
    while (nextBreak !== -1 && nextBreak < offset) {
      line += 1;
      nextBreak = text.indexOf("\n", nextBreak + 1);
    }
    return line;
  };
}

export function indentOf(line: string): number {
  return line.length - line.trimStart().length;
}

const FURTHEST_HEADER_LINES = 20;

/** The text of the nearby line that opens the block around a line, going by indentation. */
export function enclosingLine(lines: readonly string[], line: number): string {
  const indent = indentOf(lines[line - 1] ?? "");
  const above = lines.slice(Math.max(0, line - 1 - FURTHEST_HEADER_LINES), line - 1);
  return above.findLast((text) => text.trim() !== "" && indentOf(text) < indent) ?? "";
}

/** The first line from `first` to `last` that the change adds. */
export function firstAddedLine(
  source: ChangedSource,
  first: number,
  last: number,
): number | undefined {
  const edit = source.edits.find(
    ({ newStart, newLines }) => newLines > 0 && newStart <= last && first < newStart + newLines,
  );
  return edit && Math.max(first, edit.newStart);
}
