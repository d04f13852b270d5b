import { expect, test } from "vitest";
import { annotations, type Format, present, type Report } from "../support/internals.js";
import { file, finding, FULL, PATCHES, poisoned, report } from "./sample-report.js";
import { sarifFaults } from "./sarif-schema.js";

async function parsed(format: Format, data: Report) {
  return JSON.parse(await present(data, { format, patches: PATCHES }));
}

const sarifRun = async (data: Report) => (await parsed("sarif", data)).runs[0];

test.each([
  ["a clean run", report()],
  ["a full run", FULL],
  ["hostile text", poisoned(FULL)],
  ["a finding on no line", report({ findings: [finding({ file: "(spec)", line: 0 })] })],
])("SARIF of %s is valid", async (_, data) => {
  expect(sarifFaults(await parsed("sarif", data))).toEqual([]);
});

test("the SARIF schema refuses a wrong log", async () => {
  const log = await parsed("sarif", FULL);
  log.runs[0].results[0].level = "high";
  expect(sarifFaults(log)).toHaveLength(1);
});

test("SARIF lists open findings, held ones included, and tells of an incomplete run", async () => {
  const { results, invocations } = await sarifRun(FULL);
  expect(results.map(({ properties, ruleId, level }) => [properties.id, ruleId, level])).toEqual([
    ["F1", "correctness", "error"],
    ["F2", "spec", "warning"],
    ["F4", "RE-001", "note"],
    ["F5", "design", "note"],
  ]);
  expect(invocations[0].executionSuccessful).toBe(false);
  expect(invocations[0].toolExecutionNotifications[0].message.text).toContain("no answer");
  expect((await sarifRun(report())).invocations[0].executionSuccessful).toBe(true);
});

test("SARIF gives GitHub an identity, a score and a literal message for each result", async () => {
  const shared = { fingerprint: "same", category: "security" as const, file: "a b/[id]#é.ts" };
  const findings = [
    finding({ ...shared, severity: "critical", summary: "[a](1) {0}" }),
    finding({ ...shared, id: "F2", severity: "medium" }),
  ];
  const { results, tool } = await sarifRun(report({ findings }));
  expect(results.map(({ partialFingerprints }) => partialFingerprints)).toEqual([
    { primaryLocationLineHash: "same" },
    { primaryLocationLineHash: "same:2" },
  ]);
  expect(
    tool.driver.rules.map(({ id, properties }) => [id, properties["security-severity"]]),
  ).toEqual([
    ["security/critical", "9.5"],
    ["security/medium", "5.5"],
  ]);
  expect(results[0].message.text).toContain("\\[a\\](1) {{0}}");
  const { uri } = results[0].locations[0].physicalLocation.artifactLocation;
  expect(uri).toBe("a%20b/%5Bid%5D%23%C3%A9.ts");
});

test("SARIF keeps the first 5,000 results, and says so", async () => {
  const findings = Array.from({ length: 5002 }, (_, index) => finding({ id: `F${index + 1}` }));
  const { results, invocations } = await sarifRun({ ...report(), findings });
  expect(results.at(-1).properties.id).toBe("F5000");
  expect(invocations[0].toolExecutionNotifications[0].message.text).toMatch(/^2 findings/);
});

test("a removed line is placed on the head line that follows it", async () => {
  const findings = [finding({ side: "old", line: 42 }), finding({ side: "old", file: "gone.ts" })];
  const issues = await parsed("gitlab", report({ findings }));
  expect(issues.map(({ location }) => location.lines.begin)).toEqual([41, 1]);
  expect(issues[0].description).toContain("about removed line 42");
});

test("a finding in no file is put on a real one, and says so", async () => {
  const nowhere = { file: "(APP-01)", line: 1, quote: "" };
  const findings = [finding({ ...nowhere, also: [nowhere], suggestion: "right" })];
  const data = report({ findings, files: [file("gone.ts", { added: 0 }), file("kept.ts")] });
  const [result] = (await sarifRun(data)).results;
  expect(result).toMatchObject({
    message: { text: expect.stringContaining("(about APP-01, not this file)") },
    locations: [{ physicalLocation: { artifactLocation: { uri: "kept.ts" } } }],
    relatedLocations: [],
  });
  expect(await parsed("gitlab", data)).toMatchObject([{ location: { path: "kept.ts" } }]);
  const [{ location, suggestions }] = (await parsed("rdjson", data)).diagnostics;
  expect([location.path, suggestions]).toEqual(["kept.ts", undefined]);
  expect(annotations(data)).toEqual([expect.stringMatching(/^::warning title=/)]);
  expect(await present(data, { format: "text", patches: [] })).toContain("(APP-01) · confirmed");
});

test("Code Quality has the fields that GitLab requires", async () => {
  expect(await parsed("gitlab", report({ findings: [finding()] }))).toEqual([
    {
      description: "The loop reads one item past the end",
      check_name: "correctness",
      fingerprint: "print-F1",
      severity: "critical",
      location: { path: "src/cart.ts", lines: { begin: 7, end: 7 } },
    },
  ]);
});

test("rdjson escapes its messages, and suggests only what is safe to apply", async () => {
  const findings = [
    finding({ suggestion: "right", summary: "/merge @all" }),
    finding({ suggestion: "right", verdict: "plausible" }),
    finding({ suggestion: "right", side: "old" }),
    finding({ suggestion: "key = [secret masked]" }),
  ];
  const [first, ...others] = (await parsed("rdjson", report({ findings }))).diagnostics;
  const range = { start: { line: 7 }, end: { line: 7 } };
  expect(first).toMatchObject({
    message: expect.stringContaining("\\/merge @&#8203;all"),
    severity: "ERROR",
    location: { path: "src/cart.ts", range },
    suggestions: [{ range, text: "right" }],
  });
  expect(others.map(({ suggestions }) => suggestions)).toEqual([undefined, undefined, undefined]);
});

test("an incomplete run is never an empty list", async () => {
  const data = report({ status: "incomplete", files: FULL.files });
  const location = { path: "src/huge.ts" };
  expect(await parsed("gitlab", data)).toMatchObject([
    { check_name: "incomplete-review", location },
  ]);
  expect((await parsed("rdjson", data)).diagnostics).toMatchObject([
    { severity: "ERROR", location },
  ]);
});
