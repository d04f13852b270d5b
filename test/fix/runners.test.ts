import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { classifyTestRun, decidingLines, newFailures, readChecks } from "../support/internals.js";

/** What real runners printed, with paths from the project's root. */
const printed = (name) => readFileSync(new URL(`outputs/${name}.txt`, import.meta.url), "utf8");

it.each([
  ["jest-failed", "fails", "Received: 1"],
  ["jest-syntax", "does-not-load", "Unexpected token"],
  ["jest-missing", "does-not-load", "Cannot find module"],
  ["node-spec-failed", "fails", "1 == 2"],
  ["node-spec-missing", "does-not-load", "nope.js"],
  ["node-spec-crashed", "does-not-load", "TypeError"],
  ["node-tap-failed", "fails", "2 !== 3"],
  ["node-tap-crash-in-code", "fails", "reading 'price'"],
  ["node-tap-no-export", "does-not-load", "'nope'"],
  ["vitest-crash-in-code", "fails", "src/cart.mjs:1"],
  ["pytest-crash-in-code", "fails", "cart.py:2"],
  ["pytest-no-export", "does-not-load", "'nope'"],
])("reads %s as %s", (name, result, words) => {
  const output = printed(name);
  expect(classifyTestRun({ code: 1, output }, "a.test.js")).toBe(result);
  expect(decidingLines(output).join("\n")).toContain(words);
});

it("keeps both values of a diff that opens with unchanged lines", () => {
  expect(decidingLines(printed("vitest-object-diff"), "a.test.js").slice(2)).toEqual([
    "- Expected",
    "+ Received",
    '-   "total": 9,',
    '+   "total": 7,',
  ]);
});

it.each([
  ["/usr/bin/python3: No module named pytest\n", "not-started"],
  ["npm error code ENOTCACHED\n", "not-started"],
  [' ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command "mocha" not found\n', "not-started"],
  ["  1 failing\nnpm error code 1\n", "fails"],
  ["  1 failing\n ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL  api test: `mocha`\nExit status 1\n", "fails"],
])("tells a runner that is missing from a test that fails: %j", (output, result) => {
  expect(classifyTestRun({ code: 1, output }, "a.test.js")).toBe(result);
});

it("does not credit a Go test with the failure of another test in its package", () => {
  const run = { code: 1, output: "--- FAIL: TestOld (0.00s)\nFAIL\nFAIL\tshop\t0.002s\n" };
  expect(classifyTestRun(run, "a_test.go", "func TestNew(t *testing.T) {}")).toBe("passes");
  expect(classifyTestRun(run, "a_test.go", "func TestOld(t *testing.T) {}")).toBe("fails");
});

it.each([
  ["    --- FAIL: TestCart/TestNew (0.00s)", "func (s *Cart) TestNew() {}", "fails"],
  ["    --- FAIL: TestCart/TestOld (0.00s)", "func (s *Cart) TestNew() {}", "passes"],
  ["  [FAILED] in [It] - /shop/a_test.go:9", 'var _ = It("adds", func() {})', "fails"],
  ["  [FAILED] in [It] - /shop/b_test.go:9", 'var _ = It("adds", func() {})', "passes"],
])("finds the owner of a Go failure under a shared entry point: %s", (line, content, result) => {
  const output = `--- FAIL: TestCart (0.00s)\n${line}\nFAIL\nFAIL\tshop\t0.002s\n`;
  expect(classifyTestRun({ code: 1, output }, "a_test.go", content)).toBe(result);
});

const red = (output, code = 1) => readChecks({ code, output });
const typeError = (line, name) => `a.ts(${line},1): error TS2304: Cannot find name '${name}'.\n`;

it.each([
  [
    "the same failure, timed anew",
    printed("node-spec-failed"),
    printed("node-spec-failed").replace(/\d+ms/g, "1ms"),
    0,
  ],
  ["an old error that has moved", typeError(3, "x"), typeError(9, "x"), 0],
  ["a new error beside an old one", typeError(3, "x"), typeError(3, "x") + typeError(4, "y"), 1],
  ["a file that stops loading", printed("jest-failed"), printed("jest-missing"), 1],
  ["a crash before the old failure", printed("jest-failed"), "Killed", 1],
])("on a red baseline, weighs %s", (_, before, after, failures) => {
  expect(newFailures(red(before), red(after))).toHaveLength(failures);
});
