import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { newFailures, readChecks, readProofRun } from "../support/internals.js";

/** What jest 29 and Node 20's spec reporter printed, less their stack traces. */
const printed = (name) => readFileSync(new URL(`outputs/${name}.txt`, import.meta.url), "utf8");

it.each([
  ["jest-failed", "failed"],
  ["jest-syntax", "unloaded"],
  ["jest-missing", "unloaded"],
  ["node-spec-failed", "failed"],
  ["node-spec-missing", "unloaded"],
  ["node-spec-crashed", "unloaded"],
])("reads %s as %s", (name, verdict) => {
  expect(readProofRun({ code: 1, output: printed(name) })).toBe(verdict);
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
