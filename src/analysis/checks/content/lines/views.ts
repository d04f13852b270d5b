import type { ChangedSource, Side } from "../../../../core/change.js";
import { dialectOf, tokenPattern } from "./dialects.js";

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
