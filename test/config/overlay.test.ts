import { expect, test } from "vitest";
import { claim, finderAnswer } from "../support/answers.js";
import { reviewIn } from "../support/inquest.js";
import { startModelServer } from "../support/model-server.js";
import { createRepository } from "../support/repository.js";

const PACK = {
  "pack/config.yml": `
stackNotes:
  - { paths: src/**, text: Prices are in cents. }
  - { paths: db/**, text: Tables are huge. }
slugs: lost-cent
thresholds: { fileLines: 1000, functionLines: 200, severity: { efficiency: high } }
dimensions: { name: design, owns: Boundaries between modules, leaves: Arithmetic }
debtWeights: { high: 30 }
checks: { routes: { no: security } }
`,
  "pack/checklists/money.md": `---
sections: { Style: always }
---
## Hard blockers
- [ ] **HB-001** — No float holds money.
## Style
- [ ] **ST-001** — Names are whole words.
`,
  "pack/checks/no-round.yml": `
id: no-round
language: ts
message: Rounds a price
rule: { pattern: Math.round($PRICE) }
examples: { invalid: Math.round(x), valid: Math.floor(x) }
`,
};

const CONFIG = `
extends: pack
level: medium
failOn: critical
dimensions: { name: security, owns: Who may see a price }
debtWeights: { low: 3 }
ignore:
  - { rule: ST-001, reason: old names stay }
  - { rule: HB-001, reason: wishful }
  - { slug: magic-number, paths: src/**, reason: tariffs }
`;

const LINES = ["float", "abbreviation", "magic", "slow", "wrong"];

test("each key of a config and of its pack has its effect on a review", async () => {
  const source = LINES.map((name) => `export function ${name}() {\n  return "${name}";\n}\n`);
  const repository = createRepository({
    ...PACK,
    ".inquest/config.yml": CONFIG,
    "src/price.ts": `${source.join("")}Math.round(1.5);\n`,
  });
  const at = (name: string, fields: object) =>
    claim({
      file: "src/price.ts",
      line: LINES.indexOf(name) * 3 + 2,
      quote: `return "${name}";`,
      summary: name,
      slug: name,
      ...fields,
    });
  const server = await startModelServer((asked) => {
    if (asked.role !== "finder" || !asked.rules.includes("HB-001")) return undefined;
    return finderAnswer(asked, [
      at("float", { rule: "HB-001", severity: "low" }),
      at("abbreviation", { rule: "ST-001" }),
      at("magic", { slug: "magic_numbers" }),
      at("slow", { category: "efficiency", severity: "medium" }),
      at("wrong", { slug: "lost-cent-rounding" }),
    ]);
  });
  const scope = { kind: "tree" as const, paths: ["src"] };
  const report = await reviewIn(repository, { ...server.options, scope, debt: true });

  const finder = (name: string) => server.requests.find((asked) => asked.name === name)!;
  const { brief } = finder("design");
  expect(brief).toContain("Prices are in cents.");
  expect(brief).not.toContain("Tables are huge.");
  expect(brief).toContain("lost-cent");
  expect(brief).toMatch(/Boundaries between modules.*Arithmetic/);
  expect(brief).toContain("past 150 lines a function or 750 a file");
  expect(brief).toMatch(/Do not flag HB-001[^]*flag violations of HB-001/);
  expect(finder("security")).toMatchObject({ leads: ["L1"] });

  expect(report.status).toBe("complete");
  const blocks = report.findings.map(({ summary, blocking }) => [summary, blocking]);
  expect(Object.fromEntries(blocks)).toEqual({ float: true, wrong: false });
  expect(report.dropped.map(({ reason }) => reason).sort()).toEqual([
    "On the do-not-flag list: old names stay",
    "On the do-not-flag list: tariffs",
    "The project reports efficiency findings from high up",
  ]);
  expect(report.notes).toContain(
    "The slug lost-cent-rounding is like the project's lost-cent, but counts apart.",
  );
  expect(report.debt?.score).toBe(33);
});
