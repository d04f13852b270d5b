import { expect, test } from "vitest";
import { parse } from "yaml";
import { present, type Report } from "../support/internals.js";
import { finding, FULL, poisoned, report } from "./sample-report.js";

const markdown = (data: Report) => present(data, { format: "markdown", patches: [] });

async function sections(data: Report) {
  const parts = (await markdown(data)).split(/^## (.*)\n/m).slice(1);
  const titles = parts.filter((_, index) => index % 2 === 0);
  return Object.fromEntries(titles.map((title, index) => [title, parts[2 * index + 1].trim()]));
}

test("the front matter is YAML, whatever its values hold", async () => {
  const data = poisoned(FULL);
  const [, frontMatter] = (await markdown(data)).split(/^---\n/m);
  expect(parse(frontMatter)).toMatchObject({
    run: data.run,
    model: data.model,
    status: "incomplete",
    findings: 5,
    blockers: 1,
  });
});

test("a section with nothing to say is left out", async () => {
  expect(Object.keys(await sections(report()))).toEqual(["Summary", "Files"]);
});

test("the full record has each section, with its own facts", async () => {
  const facts = {
    Warnings: "The model gave no answer",
    Summary: "8 candidates → 5 findings",
    "Severity: critical": "fixed: The log line is gone",
    "Severity: high": "Raised from medium by two precedents",
    "Severity: medium": "Empty carts cost nothing",
    "Minor findings": "2 findings: 1 reuse, 1 design.",
    "Skipped findings": "After the release | when `src/checkout.ts` next changes",
    "Fixed since the last review": "The fee was negative",
    "Safe fixes": "**F4:**",
    "Fixes that need a decision": "**F2:**",
    "Fix order": "1. F1 in `src/cart.ts` (blocking)\n2. F2, F4 in `src/cart.ts`",
    "Open decisions": "1. Align the code (recommended)\n2. Annotate the spec",
    "Second opinion": "> Fix the loop first.\n>\n> The rest can wait.",
    "Follow-ups": "Added F4.",
    Peers: "absent on purpose | Tax is never refunded",
    "Impact on callers": "`src/checkout.ts:3` (by name) and 4 more | none found",
    "What the new code calls": "`rateFor`",
    Predicates: "| `eu` | `us` |",
    Precedents: "Sum by index | `src/cart.ts:7-9` | `facade`",
    "Files that change together": "9 of 10",
    Dependencies: "bumped | `1.0.0` | `2.0.0`",
    "Limits of the map": "No grammar for Kotlin",
    Files: "`src/tax.ts`, was `src/vat.ts`",
    "Worth a second look": "No candidate in 12 changed lines",
    Rules: "It covers src | violated",
    Checks: "not-run | Needs --advisories",
    Leads: "dismissed | It moved to the caller",
    "Files not read": "excluded | A lockfile | `**/yarn.lock`",
    Passes: "There is no spec",
    "Refuted candidates": "Region is a closed union",
    "Other dropped candidates": "misquoted: No such line",
    "Cost by role": "| finder | 7 | 41,200 |",
    Learning: "run inquest learn",
  };
  const expected = Object.entries(facts).map(([title, fact]) => [
    title,
    expect.stringContaining(fact),
  ]);
  expect(Object.entries(await sections(FULL))).toEqual(expected);
});

test("a dismissed finding is listed, but is neither planned for nor a pattern", async () => {
  const triage = { decision: "dismiss" as const, reason: "Meant", date: "2026-03-05" };
  const found = await sections(report({ findings: [finding(), finding({ id: "F2", triage })] }));
  expect(found["Severity: high"]).toContain("dismissed on 2026-03-05: Meant");
  expect(found["Fixes that need a decision"]).not.toContain("F2");
  expect(found).not.toHaveProperty("Patterns likely to recur");
});

test("a pattern is one slug in several findings, or a check's several matches", async () => {
  const also = [{ file: "src/tax.ts", line: 1, quote: "" }];
  const findings = [
    finding({ slug: "one-fault", also }),
    finding({ id: "F2", slug: "matched", source: "APP-01", also }),
    finding({ id: "F3" }),
    finding({ id: "F4", line: 8 }),
  ];
  const found = await sections(report({ findings, checks: FULL.checks }));
  expect(found["Patterns likely to recur"].match(/^.* places/gm)).toEqual([
    "| matched | F2 | 2 places",
    "| off-by-one | F3, F4 | 2 places",
  ]);
});

test("the record does not say one thing many times", async () => {
  const passed = ["A-1", "A-2"].map((id) => ({ id, title: id, status: "pass" as const }));
  const { items } = FULL.map.history!.precedents;
  const precedents = { items: [...items, { ...items[0], start: 9 }], omitted: 0 };
  const map = { ...FULL.map, history: { ...FULL.map.history!, precedents } };
  const findings = [finding({ evidence: finding() }), finding({ id: "F2" })];
  const found = await sections(report({ findings, checks: passed, map }));
  expect(found.Checks).toBe("- **Passed:** A-1, A-2");
  expect(found.Precedents.match(/Sum by index.*/g)).toEqual([
    "Sum by index | `src/cart.ts:7-9`, `src/cart.ts:9` | `facade` |",
  ]);
  expect(found.Files.match(/line-scan/g)).toHaveLength(1);
  expect(found["Severity: high"]).not.toContain("Evidence");
  expect(found).not.toHaveProperty("Fix order");
});

test("a low finding that blocks is given in full", async () => {
  const found = await sections(
    report({ findings: [finding({ severity: "low", blocking: true })] }),
  );
  expect(found["Severity: low"]).toContain("**Impact:**");
});
