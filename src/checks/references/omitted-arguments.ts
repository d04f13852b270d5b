// Decides whether a JavaScript function fails when a call omits one of its arguments.
import type { Declaration } from "../../code/syntax/declarations.js";
import { type Arguments } from "../../code/syntax/signature.js";
import type { ChangedSource } from "../../core/change.js";
import { splitLines } from "../../support/text.js";
import { viewsOf } from "../content/lexer.js";

/**
 * Captures a function's body. Only a simple header matches, because destructuring or a type in it
 * makes the start of the body ambiguous.
 */
const AFTER_HEADER = /^[^{>]*?\)\s*(?:=>|\{)(?<body>[^]*)/;
const STATEMENT_END = /(?<=[;}])[ \t]*\n/;
const CALLBACK = /\((?:\([^()]{0,200}\)|\w{1,40}) ?=>(?:[^()]|\([^()]{0,200}\)){0,400}\)/g;
/** Syntax that may skip part of a statement, or supply a default for a missing value. */
const BRANCH = /\b(?:if|else|switch|for|while|do|try|function|class|typeof)\b|=>|\?|&&|\|\||^\s*:/;
const EARLY_END = /\b(?:return|throw|yield|arguments)\b/;
/** An escape in a template literal, or an expression in it that holds no literal or block. */
const TEMPLATE_PART = /\\[^]|\$\{(?<expression>[^{}"'`/\n]*)\}|[^\n]/g;
/**
 * An operator that applies to the name beside it. Where semicolons are left out, `++`, `--` or the
 * slash of a blanked regular expression on another line belongs to another statement.
 */
const OPERATOR_BEFORE = /[*/%+-]=?[ \t]*$|(?<![+-])[*/%+-]=?\n\s*$/;
const OPERATOR_AFTER = /^(?!\s*\n\s*(?:\+\+|--))\s*[.[(*/%+-]/;
const NAME = /^\w+$/;

/**
 * Whether a function certainly needs an argument that the call omits. JavaScript passes `undefined`
 * instead, and code often relies on that. So this is true only if the first use of the parameter,
 * on every path, calls it, reads a member of it or computes with it.
 */
export function needsOmittedArgument(
  { signature, line, end }: Declaration,
  passed: Arguments,
  source: ChangedSource,
): boolean {
  if (passed.spread) return false;
  const lines = splitLines(evaluatedCode(source)).slice(line - 1, end);
  const body = AFTER_HEADER.exec(lines.join("\n"))?.groups?.body ?? "";
  const omitted = signature?.parameters.slice(passed.positional) ?? [];
  return omitted.some(
    ({ name, optional, rest }) => !optional && !rest && NAME.test(name) && failsOn(name, body),
  );
}

/** The code without comments and literals, but with the expressions inside template literals. */
function evaluatedCode(source: ChangedSource): string {
  const { code, bare } = viewsOf(source);
  return bare.replace(/`\s*/g, (blanked, at: number) =>
    code
      .slice(at, at + blanked.length)
      .replace(TEMPLATE_PART, (part, expression?: string) =>
        expression ? `(${expression})` : part.replace(/./g, " "),
      ),
  );
}

function failsOn(name: string, body: string): boolean {
  const mention = new RegExp(`(?<![\\w$.])${name}(?![\\w$])`);
  const statements = body.split(STATEMENT_END);
  const first = statements.findIndex((each) => mention.test(each));
  if (first === -1) return false;
  const earlier = statements.slice(0, first).join("\n");
  if (EARLY_END.test(earlier) || hasUnclosedBracket(earlier)) return false;

  const withoutCallback = (callback: string): string => (mention.test(callback) ? callback : "()");
  const statement = (statements[first] ?? "").replace(CALLBACK, withoutCallback);
  const [before = "", after = ""] = statement.split(mention);
  if (BRANCH.test(statement) || before.includes("{")) return false;
  return OPERATOR_AFTER.test(after) || OPERATOR_BEFORE.test(before);
}

/** Whether what follows this code is inside one of its blocks or calls. */
function hasUnclosedBracket(code: string): boolean {
  return code.split(/[({[]/).length !== code.split(/[)}\]]/).length;
}
