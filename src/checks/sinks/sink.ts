// Builds a check from the patterns of a sink: a call that is unsafe with untrusted input.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource } from "../../core/change.js";
import type { Hit } from "../../core/check.js";
import type { LexerRulesName } from "../../core/file-types.js";
import { lexerRulesNameOf } from "../../core/lexer-rules.js";
import { unique } from "../../support/lists.js";
import { splitLines } from "../../support/text.js";
import type { Check } from "../check.js";
import { firstAddedLine, lineCounter, removedAnywhere } from "../content/changed-text.js";
import { isTestOrSamplePath, viewsOf } from "../content/lexer.js";

/** A function receives the pattern for request input, which differs from file to file. */
type Patterns = RegExp[] | ((input: RegExp) => RegExp[]);

/**
 * A call or setting that is a vulnerability if untrusted input reaches it. A pattern cannot tell
 * whether it does, so every match is a lead.
 */
interface Sink {
  id: string;
  title: string;
  summary: string;
  /**
   * Matched against the file without its comments. A match may span lines. It counts if it starts
   * in code or at the opening quote of a string, but not inside one.
   */
  patterns: Partial<Record<LexerRulesName, Patterns>>;
}

const MINIFIED_LINE_CHARS = 1000;

/** A string without interpolation, followed by the end of the argument or statement. */
const CONSTANT = /(?:"[^"$\n]{0,300}"|'[^'\n]{0,300}'|`[^`$]{0,300}`)[ \t]{0,9}(?:[,);}\r\n]|$)/;

/** The expressions through which each language's common web frameworks expose request input. */
const REQUEST_INPUT: Partial<Record<LexerRulesName, RegExp>> = {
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
const MAX_NAMES = 50;

/** Matches `before` where the expression that follows it is anything but a constant string. */
export function withVariable(before: RegExp): RegExp {
  return new RegExp(`(?:${before.source})\\s{0,80}(?![\\s)]|${CONSTANT.source})`);
}

/** Matches `call` where `expression` appears near the start of its arguments. */
export function withArgument(call: RegExp, expression: RegExp): RegExp {
  return new RegExp(`(?:${call.source})\\s{0,80}[^;\\n]{0,120}?(?:${expression.source})`);
}

export function sinkCheck(sink: Sink): Check<AnalysisInput> {
  return {
    id: sink.id,
    title: sink.title,
    owner: "security",
    category: "security",
    run({ reviewed }) {
      const hasMoved = removedAnywhere(reviewed);
      return reviewed
        .filter(({ path, added }) => added > 0 && !isTestOrSamplePath(path))
        .flatMap((source) =>
          newUses(sink, source, hasMoved).map(
            (line): Hit => ({ kind: "lead", file: source.path, line, summary: sink.summary }),
          ),
        );
    },
  };
}

function newUses(sink: Sink, source: ChangedSource, hasMoved: (text: string) => boolean): number[] {
  const language = lexerRulesNameOf(source.path);
  const given = language && sink.patterns[language];
  if (!given) return [];
  const { code, bare } = viewsOf(source);
  const patterns = Array.isArray(given) ? given : given(requestInput(language, code));
  const matches = patterns
    .flatMap((pattern) => [...code.matchAll(new RegExp(pattern, `g${pattern.flags}`))])
    .filter(({ index }) => bare[index] !== " ")
    .sort((a, b) => a.index - b.index);
  if (matches.length === 0) return [];

  const lines = splitLines(source.after ?? "");
  const lineAt = lineCounter(code);
  const added = matches.flatMap(({ 0: text, index }) => {
    const first = lineAt(index);
    return firstAddedLine(source, first, first + text.split("\n").length - 1) ?? [];
  });
  return unique(added).filter((line) => {
    const text = lines[line - 1] ?? "";
    return text.length < MINIFIED_LINE_CHARS && !hasMoved(text);
  });
}

/**
 * Matches request input in this file: the framework's own expression, or a variable assigned
 * directly from it. A value that passed through a function is left out, as it may have been
 * sanitised.
 */
function requestInput(language: LexerRulesName, code: string): RegExp {
  const direct = REQUEST_INPUT[language];
  if (!direct?.test(code)) return NOTHING;
  const assignments = code.matchAll(new RegExp(`${ASSIGNMENT.source}(?:${direct.source})`, "g"));
  const names = [...assignments].flatMap(([, one, several]) => one ?? several?.match(/\w+/g) ?? []);
  const variables = unique(names)
    .slice(0, MAX_NAMES)
    .map((name) => `(?<![\\w$"'/-]|\\w\\.)${name.replace("$", "\\$")}\\b(?![:=]| =)`);
  return new RegExp([direct.source, ...variables].join("|"));
}
