import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource, NumberedLine } from "../../core/change.js";
import type { Hit } from "../../core/check.js";
import { isSamplePath, isTestPath } from "../../core/path-kinds.js";
import { count, splitLines, stemOf } from "../../support/text.js";
import { addedLines, removedLines } from "../../core/changed-lines.js";
import type { Check } from "../check.js";
import {
  addedAnywhere,
  dialectOf,
  enclosingLine,
  type LexerRulesName,
  removedAnywhere,
  through,
} from "./lexer.js";

/** The lines that declare a test, and those that skip one whatever the circumstances. */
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
    const code = suites.map((suite) => through("code", suite));
    const moves = { wasAdded: addedAnywhere(code), wasRemoved: removedAnywhere(code) };
    const deletedCode = reviewed.filter(
      (file) => file.status === "deleted" && !isTestPath(file.path),
    );
    const deletedSubjects = new Set(deletedCode.map(({ path }) => subjectOf(path)));
    return suites
      .filter(({ status, path }) => status !== "deleted" || !deletedSubjects.has(subjectOf(path)))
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
function subjectOf(path: string): string {
  return stemOf(path)
    .toLowerCase()
    .replace(/^test_|_?(tests?|spec)$/, "");
}

function weakeningsOf(suite: ChangedSource, moves: Moves): Hit[] {
  const dialect = dialectOf(suite.path);
  const syntax = dialect && TEST_SYNTAX[dialect];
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
  const bare = splitLines(through("bare", suite).after ?? "");
  return addedLines(through("code", suite)).filter(
    ({ line, text }) =>
      skip.test(bare[line - 1] ?? "") &&
      !CONDITION.test(enclosingLine(bare, line)) &&
      !moves.wasRemoved(text),
  );
}

/** A lead if the file has fewer such lines than it had, and some went nowhere else. */
function netLoss(suite: ChangedSource, pattern: RegExp, moves: Moves, noun: string): Hit[] {
  const bare = through("bare", suite);
  const removed = removedLines(bare).filter(({ text }) => pattern.test(text));
  const gained = addedLines(bare).filter(({ text }) => pattern.test(text)).length;
  const code = splitLines(through("code", suite).before ?? "");
  // A mark such as `@Test` is the same on every test, so the line below has to be found too.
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
