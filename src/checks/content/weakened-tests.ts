// TEST-02: finds tests that a change skips or deletes, and assertions that it removes.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource, NumberedLine } from "../../core/change.js";
import { addedLines, removedLines } from "../../core/changed-lines.js";
import type { Hit } from "../../core/check.js";
import type { LexerRulesName } from "../../core/file-types.js";
import { lexerRulesNameOf } from "../../core/lexer-rules.js";
import { isSamplePath, isTestPath } from "../../core/path-kinds.js";
import { count, splitLines, stemOf } from "../../support/text.js";
import type { Check } from "../check.js";
import { addedAnywhere, enclosingLine, removedAnywhere } from "./changed-text.js";
import { withView } from "./lexer.js";

/** Patterns for a line that declares a test, and for one that skips a test unconditionally. */
const TEST_SYNTAX: Partial<Record<LexerRulesName, { test: RegExp; skip?: RegExp }>> = {
  js: {
    test: /^\s*[xf]?(?:it|test)(?:\.(?:only|skip|each|for|concurrent|fixme|skipIf|runIf))*[(`]/,
    skip: /^\s*(?:(?:describe|context|suite|it|test)(?:\.\w+)?\.(?:skip|fixme)(?:\.each|\((?:["'`]|$))|x(?:describe|it|test)\(|(?:describe|suite|it|test)\(["'`] +, ?\{ ?skip: ?(?:true\b|["'`]))/,
  },
  python: {
    test: /^\s*(?:async )?def test/,
    skip: /^\s*(?:@(?:pytest\.mark\.(?:skip|xfail)|(?:unittest\.)?skip)\b|(?:pytest\.skip|self\.skipTest)\()/,
  },
  go: { test: /^func (?:Test|Fuzz)|^\s*t\.Run\(/, skip: /^\s*[tb]\.Skip(?:f|Now)?\(/ },
  java: { test: /^\s*@(?:Parameterized|Repeated)?Test\b/, skip: /^\s*@(?:Disabled|Ignore)\b/ },
  rust: { test: /^\s*#\[(?:\w+::)?(?:rs)?test\b/, skip: /^\s*#\[ignore\b/ },
  c: {
    test: /^\s*(?:TEST(?:_[FP]|_CASE)?\(|(?:static )?(?:void|int) test_)/,
    skip: /^\s*(?:GTEST_SKIP|TEST_IGNORE\w*)\(|\bDISABLED_\w+\)/,
  },
  php: {
    test: /^\s*(?:(?:public )?function test|#\[Test\]|(?:it|test)\()/,
    skip: /^\s*(?:\$this->|self::)markTest(?:Skipped|Incomplete)\(/,
  },
  ruby: { test: /^\s*(?:x?it ["'{]|def test_|test ["'])/, skip: /^\s*(?:x(?:it|describe) |skip$)/ },
  braces: {
    test: /^\s*(?:\[(?:Fact|Theory|Test|TestMethod)\b|func test)/,
    skip: /^\s*\[(?:(?:Fact|Theory)\(Skip\b|(?:\w+, ?)?Ignore\b)/,
  },
};

const ASSERTION =
  /\b(?:(?:XCTA|A|a)ssert(?:_\w+|[A-Z]\w*|\.\w+)?[!(]|assert |(?:expect|verify|(?:ASSERT|EXPECT|TEST_ASSERT)\w*|require\.\w+|t\.(?:Error|Fatal)f?|pytest\.raises)\()/;
/** The start of a branch, or the last line of a long condition. */
const CONDITION = /^\s*(?:(?:\} )?(?:if|elif|else|except|catch|case|default)\b|\)(?::| \{))/;

interface Moves {
  wasAdded: (text: string) => boolean;
  wasRemoved: (text: string) => boolean;
}

export const weakenedTests: Check<AnalysisInput> = {
  id: "TEST-02",
  title: "Skipped or deleted tests",
  owner: "removed-behaviour",
  category: "correctness",
  skip: ({ change }) => (change.kind === "tree" ? "an audit has no earlier side" : undefined),
  run({ reviewed }) {
    const suites = reviewed.filter(holdsTests);
    const code = suites.map((suite) => withView("code", suite));
    const moves = { wasAdded: addedAnywhere(code), wasRemoved: removedAnywhere(code) };
    const deletedCode = reviewed.filter(
      (file) => file.status === "deleted" && !isTestPath(file.path),
    );
    const deletedNames = new Set(deletedCode.map(({ path }) => testedNameOf(path)));
    return suites
      .filter(({ status, path }) => status !== "deleted" || !deletedNames.has(testedNameOf(path)))
      .flatMap((suite) => weakeningsOf(suite, moves));
  },
};

/** Rust keeps unit tests in the file that they test. */
function holdsTests({ path, before, after }: ChangedSource): boolean {
  const hasOwnTests =
    path.endsWith(".rs") && /#\[(?:cfg\(test\)|test)\]/.test(before ?? after ?? "");
  return hasOwnTests || (isTestPath(path) && !isSamplePath(path));
}

/** `cart` for `cart.ts`, `cart.test.ts`, `test_cart.py` and `CartTests.java`. */
function testedNameOf(path: string): string {
  return stemOf(path)
    .toLowerCase()
    .replace(/^test_|_?(tests?|spec)$/, "");
}

function weakeningsOf(suite: ChangedSource, moves: Moves): Hit[] {
  const language = lexerRulesNameOf(suite.path);
  const syntax = language && TEST_SYNTAX[language];
  if (!syntax) return [];
  const file = suite.path;
  const skips = newSkips(suite, syntax.skip, moves).map(
    ({ line }): Hit => ({ kind: "lead", file, line, summary: "A test is newly skipped" }),
  );
  const tests = netLoss(suite, syntax.test, moves, "test");
  return [...skips, ...(tests.length > 0 ? tests : netLoss(suite, ASSERTION, moves, "assertion"))];
}

function newSkips(suite: ChangedSource, skip: RegExp | undefined, moves: Moves): NumberedLine[] {
  if (!skip) return [];
  const bare = splitLines(withView("bare", suite).after ?? "");
  return addedLines(withView("code", suite)).filter(
    ({ line, text }) =>
      skip.test(bare[line - 1] ?? "") &&
      !CONDITION.test(enclosingLine(bare, line)) &&
      !moves.wasRemoved(text),
  );
}

/** Returns a lead if the file has fewer matching lines than before, and they did not just move. */
function netLoss(suite: ChangedSource, pattern: RegExp, moves: Moves, noun: string): Hit[] {
  const bare = withView("bare", suite);
  const removed = removedLines(bare).filter(({ text }) => pattern.test(text));
  const gained = addedLines(bare).filter(({ text }) => pattern.test(text)).length;
  const code = splitLines(withView("code", suite).before ?? "");
  // An annotation such as `@Test` is the same on every test, so the next line must match too.
  const hasMoved = (line: number): boolean => {
    const [text = "", below = ""] = code.slice(line - 1, line + 1);
    return moves.wasAdded(text) && (!/^\s*[@#]/.test(text) || moves.wasAdded(below));
  };
  const gone = removed.filter(({ line }) => !hasMoved(line));
  const lost = Math.min(gone.length, removed.length - gained);
  const [first] = gone;
  if (!first || lost <= 0) return [];
  const summary = `The file loses ${count(lost, noun)} that the change does not add elsewhere`;
  return [{ kind: "lead", file: suite.path, line: first.line, side: "old", summary }];
}
