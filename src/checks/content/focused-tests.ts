// TEST-01: finds a focused test, such as `it.only`, which makes the runner skip the others.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource } from "../../core/change.js";
import { addedLines } from "../../core/changed-lines.js";
import type { Hit } from "../../core/check.js";
import type { LexerRulesName } from "../../core/file-types.js";
import { lexerRulesNameOf } from "../../core/lexer-rules.js";
import { isSamplePath, isTestPath } from "../../core/path-kinds.js";
import { splitLines } from "../../support/text.js";
import type { Check } from "../check.js";
import { enclosingLine, removedAnywhere } from "./changed-text.js";
import { viewsOf } from "./lexer.js";

/** These are matched against the bare view: no comments, and only each string's opening quote. */
const FOCUS: Partial<Record<LexerRulesName, RegExp>> = {
  js: /^\s*(?:(?:describe|context|suite|it|test|specify|Deno\.test)(?:\.\w+){0,2}\.only(?:\.\w+)?[(`]|f(?:describe|it)\(["'`] +,|(?:describe|suite|it|test)\(["'`] +, ?\{ ?only: ?true\b)/,
  python: /^\s*@pytest\.mark\.(?:only|focus)\b/,
  go: /^\s*(?:var _ = )?(?:ginkgo\.)?F(?:Describe|DescribeTable|Context|When|It|Entry)\(["`]/,
  php: /^\s*\}\)->only\(\)/,
  ruby: /^\s*(?:f(?:describe|context|it) ["']|(?:describe|context|it) .{1,200}(?::focus|focus: true) do\b)/,
};

/** A test helper that offers focus to its callers: `test.only = …`, `if (config.solo)`. */
const FOCUS_HELPER = /\bonly ?[=:]|^\s*if\b/;

export const focusedTests: Check<AnalysisInput> = {
  id: "TEST-01",
  title: "Focused tests",
  owner: "removed-behaviour",
  category: "correctness",
  run({ reviewed }) {
    const hasMoved = removedAnywhere(reviewed);
    return reviewed
      .filter(({ path }) => isTestPath(path) && !isSamplePath(path))
      .flatMap((source) => focusIn(source, hasMoved));
  },
};

function focusIn(source: ChangedSource, hasMoved: (text: string) => boolean): Hit[] {
  const language = lexerRulesNameOf(source.path);
  const focus = language && FOCUS[language];
  if (!focus) return [];
  const bare = splitLines(viewsOf(source).bare);
  const [first, ...also] = addedLines(source)
    .filter(({ line, text }) => focus.test(bare[line - 1] ?? "") && !hasMoved(text))
    .filter(({ line }) => !FOCUS_HELPER.test(enclosingLine(bare, line)))
    .map(({ line }) => ({ file: source.path, line }));
  if (!first) return [];
  const hit = { ...first, also, summary: "A focused test switches the other tests off" };
  if (!isSurelyRun(source.path)) return [{ kind: "lead", ...hit }];
  return [
    {
      kind: "finding",
      ...hit,
      severity: "medium",
      why: "While one test is focused, the runner skips those that are not.",
      impact: "The suite can pass while the skipped tests would fail.",
      fix: "Take the focus off this test.",
    },
  ];
}

/** Whether the file or its own folder is named as a test. Deeper files may be only test input. */
function isSurelyRun(path: string): boolean {
  const folderAndName = path.split("/").slice(-2).join("/");
  return isTestPath(folderAndName);
}
