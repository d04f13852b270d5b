// Blanks the comments and string literals of a source file, so that checks can match only code.
import type { ChangedSource, Side } from "../../core/change.js";
import { lexerRulesNameOf, tokenPattern } from "../../core/lexer-rules.js";
import { isSamplePath, isTestPath } from "../../core/path-kinds.js";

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
