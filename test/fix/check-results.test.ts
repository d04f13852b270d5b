import { expect, it } from "vitest";
import { checkReachOf, readChecks } from "../support/internals.js";

const LINT = "src/old.js:1:1: error unused\n";
const TESTS = "not ok 1 - old\n# duration_ms 4\n";
const PYTEST = "FAILED a.py::old\n1 failed in 0.1s\n";
const scripts = {
  lint: "eslint src test",
  unit: "node --test",
  test: "npm run lint && npm run unit",
  both: "node --test a && node --test b",
  preall: "eslint .",
  all: "node --test",
  self: "npm run self",
};

it.each([
  ["node --test", TESTS, "complete"],
  ["npm test", TESTS, "complete"],
  ["cd api && python3 -m pytest -q", PYTEST, "complete"],
  ["npm run lint", LINT, "linter"],
  ["./analyse", LINT, "linter"],
  ["npm test", LINT, "partial"],
  ["npm run all", LINT, "partial"],
  ["npm run both", TESTS, "partial"],
  ["npm run self", LINT, "partial"],
  ["npm run unit --workspaces", TESTS, "partial"],
  ["node --test && eslint .", TESTS, "partial"],
  ["node --test", "not ok 1 - test/a.test.js\nnot ok 2 - old\n# duration_ms 4\n", "partial"],
  ["pytest -xq", PYTEST, "partial"],
  ["make check", LINT, "partial"],
  ["sh ci.sh", TESTS, "partial"],
  ["node test/all.js", "AssertionError: failed\n", "partial"],
])("a red `%s` that prints %j is %s", (command, output, reach) => {
  expect(checkReachOf(command, readChecks({ code: 1, output }), scripts)).toBe(reach);
});
