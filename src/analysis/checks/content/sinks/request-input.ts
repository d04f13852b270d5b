import { unique } from "../../../../core/lists.js";
import type { Dialect } from "../lines/dialects.js";

/** How each language's common web frameworks hand over what a client sent. */
const REQUEST_INPUT: Partial<Record<Dialect, RegExp>> = {
  js: /\b(?:req|request|ctx)\.(?:params|query|body|headers|param\()|\bsearchParams\.get\(/,
  python: /\brequest\.(?:args|form|values|json|files|GET|POST|FILES|data|query_params|path_params)/,
  go: /\b(?:r|req)\.(?:URL\.(?:Query|Path)|(?:Post)?FormValue|PathValue)|\bc\.(?:Param|Query)\(/,
  java: /\b\w{1,40}\.get(?:Parameter|Header|PathInfo|OriginalFilename)\(/,
  php: /\$_(?:GET|POST|REQUEST|COOKIE|FILES)\b|\$request->(?:input|get|query)\(/,
  ruby: /\bparams\[/,
};

const NOTHING = /(?!)/;
/** `name =`, `$name =`, `name :=`, `name: string =` or `{ one, other } =`. */
const ASSIGNMENT = /(?:(?<![\w.$>])(\$?\w{1,40})(?:: \w{1,20})?|\{([\w\s,]{1,200})\}) ?:?= ?/;
const MOST_NAMES = 50;

/**
 * Matches what a client sent, in this file: the framework's own expression, or a variable that is
 * set straight to one. A value that went through a function may have been made safe there.
 */
export function requestInput(dialect: Dialect, code: string): RegExp {
  const direct = REQUEST_INPUT[dialect];
  if (!direct?.test(code)) return NOTHING;
  const assignments = code.matchAll(new RegExp(`${ASSIGNMENT.source}(?:${direct.source})`, "g"));
  const names = [...assignments].flatMap(([, one, several]) => one ?? several?.match(/\w+/g) ?? []);
  const variables = unique(names)
    .slice(0, MOST_NAMES)
    .map((name) => `(?<![\\w$"'/-]|\\w\\.)${name.replace("$", "\\$")}\\b(?![:=]| =)`);
  return new RegExp([direct.source, ...variables].join("|"));
}
