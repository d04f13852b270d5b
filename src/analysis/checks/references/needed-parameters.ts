import type { ChangedSource } from "../../../core/change.js";
import { splitLines } from "../../../core/text.js";
import type { Declaration } from "../../syntax/declarations.js";
import type { Arguments } from "../../syntax/signature.js";
import { viewsOf } from "../content/lines/views.js";

/** Only a plain header matches: with a pattern or a type in it, the body's start is in doubt. */
const AFTER_HEADER = /^[^{>]*?\)\s*(?:=>|\{)(?<body>[^]*)/;
const STATEMENT_END = /(?<=[;}])[ \t]*\n/;
const CALLBACK = /\((?:\([^()]{0,200}\)|\w{1,40}) ?=>(?:[^()]|\([^()]{0,200}\)){0,400}\)/g;
/** What may keep part of a statement from running, or may make up for a value that is absent. */
const BRANCH = /\b(?:if|else|switch|for|while|do|try|function|class|typeof)\b|=>|\?|&&|\|\||^\s*:/;
const EARLY_END = /\b(?:return|throw|yield|arguments)\b/;
const NAME = /^\w+$/;

/**
 * JavaScript gives `undefined` for an argument that a call leaves out, and code often counts on
 * that. This tells whether the function cannot: the first thing that it does with such a parameter,
 * on every path, is to call it, read a member of it or compute with it.
 */
export function needsOmitted(
  { signature, line, end }: Declaration,
  passed: Arguments,
  source: ChangedSource,
): boolean {
  if (passed.spread) return false;
  const lines = splitLines(viewsOf(source).bare).slice(line - 1, end);
  const body = AFTER_HEADER.exec(lines.join("\n"))?.groups?.body ?? "";
  const omitted = signature?.parameters.slice(passed.positional) ?? [];
  return omitted.some(
    ({ name, optional, rest }) => !optional && !rest && NAME.test(name) && failsOn(name, body),
  );
}

function failsOn(name: string, body: string): boolean {
  const mention = new RegExp(`(?<![\\w$.])${name}(?![\\w$])`);
  const statements = body.split(STATEMENT_END);
  const first = statements.findIndex((each) => mention.test(each));
  if (first === -1) return false;
  const earlier = statements.slice(0, first).join("\n");
  if (EARLY_END.test(earlier) || isOpen(earlier)) return false;

  const withoutCallback = (callback: string): string => (mention.test(callback) ? callback : "()");
  const statement = (statements[first] ?? "").replace(CALLBACK, withoutCallback);
  const [before = "", after = ""] = statement.split(mention);
  if (BRANCH.test(statement) || before.includes("{")) return false;
  return /^\s*[.[(*/%+-]/.test(after) || /[*/%+-]=?\s*$/.test(before);
}

/** Whether what follows this code is inside one of its blocks or calls. */
function isOpen(code: string): boolean {
  return code.split(/[({[]/).length !== code.split(/[)}\]]/).length;
}
