import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { present, type Report } from "../support/internals.js";
import { file, finding, FULL, report, UNUSED } from "./sample-report.js";

const text = (data: Report, view = {}) => present(data, { format: "text", patches: [], ...view });
const clean = report();
const noModel = { model: undefined, usage: UNUSED, files: [file("a.ts", { status: "checked" })] };

test("a usual report", async () => {
  expect(await text(report({ findings: [finding({ blocking: true })], merged: 1 }))).toBe(`\
Inquest · cart against main · vendor:model · level medium

F1 high  The loop reads one item past the end
  src/cart.ts:7 · confirmed · blocking · line-scan
    6 │ let sum = 0;
  > 7 │ for (let i = 0; i <= items.length; i++) {
    8 │   sum += items[i].price * items[i].quantity;
  Impact  Any cart, even an empty one: total() throws a TypeError, and checkout
          fails with it
  Fix     Stop at \`i < items.length\`

✗ 1 finding, 1 blocking
  Files   2 of 2 files reviewed
  Found   2 candidates → 1 finding (1 merged)
  Cost    $0.08 · 7 requests · 41K tokens in (30K cached), 2.1K out
  Next    inquest fix F1, or inquest triage F1 --dismiss <reason>
`);
});

test("three findings fit a screen by showing only their quoted lines", async () => {
  const findings = ["F1", "F2", "F3"].map((id) => finding({ id, impact: "Any cart throws" }));
  const output = await text(report({ findings }));
  expect(output.trimEnd().split("\n")).toHaveLength(26);
  expect(output.match(/> 7 │ for .*\n  Impact .*\n  Fix /g)).toHaveLength(3);
  expect(await text(report({ findings }), { all: true })).toContain("6 │ let sum = 0;");
});

test("it names the order and the safe fixes, and shows the start of a replacement", async () => {
  const findings = [
    finding({
      id: "F4",
      safe: true,
      suggestion: "\t\tif (a) {\n\t\t\tb();\n\t\t}\n\t\tc();\n\t\td();\n",
    }),
    finding({ id: "F2", blocking: true }),
    finding({ id: "F3", safe: true, triage: { decision: "skip", date: "2026-03-05" } }),
    finding({ id: "F1", safe: true, held: true, minor: true }),
  ];
  const output = await text(report({ findings }));
  expect(output).toContain(
    "  Replace line 7 with (1 more line: inquest show F4)\n  │ if (a) {\n  │   b();\n  │ }\n  │ c();\n\n",
  );
  expect(output).toContain(`\
  Order   F2, then F4; inquest triage walks through them
  Safe    F4, F1 can be fixed with no change of logic: inquest fix --safe
`);
});

test("a clean review says so", async () => {
  expect(await text(clean)).toContain("✓ No findings");
});

test.each<[string, Partial<Report>]>([
  ["! Incomplete review: this is not a pass", { status: "incomplete" }],
  ["No model read this change: add --model", { ...noModel, status: "checks-only" }],
  ["No model read this change: add --model", { ...noModel, status: "incomplete" }],
  ["○ Nothing to review", { status: "empty", files: [] }],
  ["The exclusion list is broken", { gate: { ...clean.gate, exclusionsBroken: true } }],
  ["Loop    stopped", { loop: { ending: "stopped", reason: "No budget is left", rounds: 1 } }],
  ["Publishing failed", { gate: { ...clean.gate, publishFailed: true } }],
])("%s does not look like a pass", async (words, fields) => {
  const output = await text(report(fields));
  expect(output).toContain(words);
  expect(output).not.toContain("✓");
});

test.each<[string, Partial<Report>]>([
  ["unknown · 7 requests", { usage: { ...clean.usage, costUsd: null } }],
  ["under $0.01 · 7 requests", { usage: { ...clean.usage, costUsd: 0.0004 } }],
  ["not counted (the host agent answered the tasks)\n", { model: "host" }],
  ["none (3 answers reused)\n", { usage: { ...UNUSED, reusedTasks: 3 } }],
  ["none (no model was called)\n", noModel],
])("the cost can be %j", async (words, fields) => {
  expect(await text(report(fields))).toContain(`  Cost    ${words}`);
});

test("each optional part shows, and learning is the last line", async () => {
  const output = await text(FULL);
  for (const part of [
    "Proof   test/cart.test.ts fails before the fix",
    "src/cart.ts:7 (removed) · plausible · parked",
    "1. Align the code (recommended)",
    "Result  fixed: The log line is gone",
    "Triage  skipped on 2026-03-05: After the release",
    "Reason: It documents the attack",
    "src/huge.ts unread: Its finder failed",
    "src/fee.ts:2 The fee was negative",
    "Second opinion from other:model\n  Fix the loop first.",
    "Is rounding right?\n  Yes, but it is duplicated",
    "Problem The model gave no answer (security)",
    "Checks  APP-01 not run: Needs --allow-commands; advisories not looked up",
    "Mode    fast re-review after run-0",
    "Loop    waiting after 2 rounds",
    "Debt    14 of 100, healthy",
  ]) {
    expect(output).toContain(part);
  }
  expect(output).not.toContain("A lock was removed");
  expect(output.endsWith(`${FULL.learning}\n`)).toBe(true);
});

test("a run with no model names no mode of re-review", async () => {
  expect(await text(report({ ...noModel, rereview: FULL.rereview }))).not.toContain("re-review");
});

test("other places name each file once, and a rule that is a whole file is only named", async () => {
  const at = (path: string, line: number) => ({ file: path, line, quote: "" });
  const also = [at("src/cart.ts", 9), at("a.ts", 3), at("src/cart.ts", 2), at("b.ts", 1)];
  const rule = { id: "A.md", source: "A.md", text: "Welcome! ".repeat(50), hardBlocker: false };
  expect(await text(report({ findings: [finding({ also, rule })] }))).toContain(
    "  Also    lines 2, 9; a.ts:3; 1 more file\n  Rule    A.md\n",
  );
});

test.each<[string, Partial<Report>]>([
  ["run again with --resume", {}],
  ["inquest host start --resume", { model: "host" }],
  ["remove the cause above", { problems: [{ task: "APP-01", message: "It crashed" }] }],
])("after a failure, the next step can be %j", async (words, fields) => {
  const { problems, checks } = FULL;
  const data = report({ status: "incomplete", problems, checks, ...fields });
  expect(await text(data)).toContain(`Next    ${words}`);
});

test("a finding that still blocks is never shown as closed", async () => {
  const findings = [finding({ outcome: "no-change-needed", blocking: true })];
  expect(await text(report({ findings }))).toMatch(/Impact[^]*✗ 1 finding, 1 blocking/);
});

test("a held finding has one line, and dropped findings and gaps show only with `all`", async () => {
  const { dropped, gaps } = FULL;
  const data = report({ findings: [finding({ held: true })], dropped, gaps });
  const usual = await text(data);
  expect(usual).toContain("src/cart.ts:7 The loop reads one item past the end (F1, high)");
  expect(usual).not.toMatch(/Impact|second look|closed union/);
  expect(await text(data, { all: true })).toMatch(
    /one item past[^]*second look[^]*refuted: Region is a closed union/,
  );
});

test("a held finding that was reproduced shows its test, since `prove` must show its result", async () => {
  const proof = {
    reproduced: true,
    testFile: "a.test.js",
    test: "total([]);",
    output: "",
    patch: "",
  };
  const output = await text(report({ findings: [finding({ held: true, proof })] }));
  expect(output).toContain("│ total([]);");
});

test.each([60, 80, 120])("it fits %i columns, and colour changes no text", async (width) => {
  const output = await text(FULL, { width, all: true });
  expect(output.split("\n").filter((line) => line.length > width)).toEqual([]);
  const coloured = await text(FULL, { width, all: true, color: true });
  expect(coloured).not.toBe(output);
  expect(stripVTControlCharacters(coloured)).toBe(output);
});

test("wide characters count twice, a long path stays whole, and long code runs on", async () => {
  const path = `src/${"deep/".repeat(15)}cart.ts`;
  const frame = { start: 7, lines: [`${"a + ".repeat(20)}theFault`] };
  const findings = [finding({ file: path, frame, impact: "文".repeat(30) })];
  const output = await text(report({ findings }), { width: 60 });
  expect(output).toContain(`  Impact  ${"文".repeat(25)}\n          ${"文".repeat(5)}\n`);
  expect(output).toContain(`${path}:7\n`);
  expect(output).toMatch(/┆ .*theFault\n/);
});
