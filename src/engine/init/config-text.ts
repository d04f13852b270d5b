import { stringify } from "yaml";
import type { Commands } from "../../project/detect/toolchain.js";

/** `schema` is the path from the config to its JSON Schema, where everyone has it at the same. */
export function configText({ check, testFile }: Commands, schema?: string): string {
  const lines = [
    ...(schema ? [`# yaml-language-server: $schema=${schema}`] : []),
    "# How Inquest reviews this repository. `inquest doctor` shows the settings in effect.",
    "",
    "# How much to spend: auto, inline, low, medium, high or max.",
    "level: auto",
    "# The lowest severity that blocks: critical, high, medium, low or never.",
    "failOn: high",
    "",
    "# For --fix, --loop and --prove: the project's checks, which are run and compared one by one,",
    "# and the command for the one test file at {file}.",
    (check ?? testFile) ? "commands:" : "# commands:",
    ...(check
      ? ["  check:", ...check.map((each) => `    - ${scalar(each)}`)]
      : ["#   check: [make lint, make test]"]),
    testFile ? `  testFile: ${scalar(testFile)}` : "#   testFile: ./run-test {file}",
    "",
    "# What not to flag.",
    "# ignore:",
    '#   - { check: SEC-01, paths: ["test/fixtures/**"], reason: sample keys }',
  ];
  return `${lines.join("\n")}\n`;
}

function scalar(text: string): string {
  return stringify(text, { lineWidth: 0, blockQuote: false }).trimEnd();
}
