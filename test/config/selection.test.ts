import { expect, test } from "vitest";
import { reviewIn } from "../support/inquest.js";
import { httpError, startModelServer } from "../support/model-server.js";
import { createRepository } from "../support/repository.js";
import { causes, CODE, LAST_COMMIT, undecided, withExamplePack } from "./projects.js";

const HARD = "Hard blockers are walked on every run";

test("a path, the sections in its gap and the hard blockers load, each with its cause", async () => {
  const repository = createRepository(withExamplePack(), {
    "api/routes/cart.ts": CODE,
    "tests/cart.test.ts": CODE,
    "db/schema.sql": "alter table carts add column note text;\n",
  });

  const report = await reviewIn(repository, { scope: LAST_COMMIT });

  const byPath = "Path endpoint, because of api/routes/cart.ts";
  const migrations = "Migrations, because of db/schema.sql; not covered by endpoint";
  expect(causes(report)).toEqual({
    "SE-001": HARD,
    "SE-002": HARD,
    "AZ-001": byPath,
    "AZ-002": byPath,
    "API-001": byPath,
    "API-002": byPath,
    "TS-002": byPath,
    "DB-001": migrations,
    "DB-002": migrations,
    "TS-001": "Testing, because of tests/cart.test.ts; not covered by endpoint",
  });
  expect(undecided(report)).toEqual(["background-job"]);
});

test("triggers, secondary paths and exclusions", async () => {
  const path = (frontMatter: string, id: string) => `---\n${frontMatter}\n---\n- ${id} Text\n`;
  const checklist = `---
sections:
  Covered: always
  Open: "src/**"
  Both parts: { paths: "docs/**", added: answer }
  Removed only: { added: obsolete }
---
${["Covered", "Open", "Both parts", "Removed only"].map((name, index) => `## ${name}\n- [ ] **SC-00${index}** — Text`).join("\n")}
`;
  const repository = createRepository(
    {
      "src/a.ts": "// obsolete\n",
      ".inquest/checklists/all.md": checklist,
      ".inquest/paths/main.md": path("primary: src/**\ncovers: Covered", "MAIN-1"),
      ".inquest/paths/met.md": path("secondary: src/**\ncovers: Covered", "MET-1"),
      ".inquest/paths/unmet.md": path("secondary: src/**\ncovers: [Covered, Open]", "UNMET-1"),
      ".inquest/paths/barred.md": path("primary: tests/**\nexclude: { roles: test }", "BARRED-1"),
      ".inquest/paths/mixed.md": path("primary: always\nexclude: { roles: test }", "MIXED-1"),
    },
    { "src/a.ts": CODE, "tests/a.test.ts": CODE, "docs/a.md": "Text\n" },
  );

  expect(causes(await reviewIn(repository, { scope: LAST_COMMIT }))).toEqual({
    "MAIN-1": "Path main, because of src/a.ts",
    "MIXED-1": "Path mixed, because of docs/a.md, src/a.ts",
    "UNMET-1": "Path unmet, because of src/a.ts (a secondary trigger)",
  });
});

const ENGLISH_PACK = {
  ".inquest/checklists/server.md": `# Server

## Hard blockers (always)
- [ ] **HB-001** — No secret is logged

## Billing
- [ ] **BI-001** — Amounts are whole numbers of the smallest unit
- [ ] **BI-002** — A refund never exceeds its charge
- [ ] **BI-003** — Invoices are numbered without gaps

## Authorization
- [ ] **AZ-001** — Each action names its permission
- [ ] **AZ-002** — Denials are recorded
- [ ] **AZ-003** — Roles are not hard-coded

## Search
- [ ] **SR-001** — Results are paged

## Sources
- \`billing.md\` has more
`,
  ".inquest/checklists/web.md": "## Hard blockers\n- [ ] **HB-001** — No inline script\n",
  ".inquest/paths/README.md": "- ZZ-001 Not a path\n",
  ".inquest/paths/refund.md": `# Refunds

## When to load this path

**PRIMARY trigger** (load when):
- A new refund handler
**SECONDARY trigger**:
- A new report on refunds

**DO NOT load when**:
- Only tests change

## Rules
- BI-001..BI-002 (money)
- AZ-001 Permission
- UI-001 Show the currency

## Coverage map vs full checklist

- §Billing — BI-001..BI-002 (AZ-002 and AZ-003 are NOT loaded)
- §Authorization (carried over) — AZ-001

This path does NOT cover:

- Searching → load §Search (SR-001)
`,
  ".inquest/paths/export.md": `## When to load this path
### Primary
- A new export
### Do not load
- The export is for operators only

## Rules
- EX-001 Stream it
`,
};
const englishRepository = () => createRepository(ENGLISH_PACK, { "src/refund.ts": CODE });

test("the matcher decides English triggers, and each rule goes to one finder", async () => {
  const matched = /refund:primary|export:(primary|exclude)|billing|authorization/;
  const server = await startModelServer(({ role, rules }) => {
    const decisions = rules.map((id) => ({ id, matches: matched.test(id), file: "src/refund.ts" }));
    return role === "matcher" ? { decisions } : undefined;
  });
  const options = { ...server.options, scope: LAST_COMMIT, level: "medium" as const };

  const report = await reviewIn(englishRepository(), options);

  const byPath = "Path refund, because of src/refund.ts";
  const gap = "Authorization, because of src/refund.ts; not covered by refund";
  expect(causes(report)).toEqual({
    "HB-001": HARD,
    "HB-001#2": HARD,
    "BI-001": byPath,
    "BI-002": byPath,
    "AZ-001": byPath,
    "UI-001": byPath,
    "AZ-002": gap,
    "AZ-003": gap,
  });
  expect(report.status).toBe("complete");
  const [matcher, ...finders] = server.requests;
  expect(matcher!.rules).toEqual([
    "path:export:primary",
    "path:export:exclude",
    "path:refund:primary",
    "path:refund:secondary",
    "path:refund:exclude",
    "section:server:billing",
    "section:server:authorization",
    "section:server:search",
  ]);
  expect(matcher!.brief).toContain(`+${CODE}`);
  expect(finders.flatMap(({ rules }) => rules).sort()).toEqual(Object.keys(causes(report)).sort());
  const security = finders.find(({ name }) => name.includes("security"));
  expect(security!.rules).toEqual(["HB-001", "AZ-001", "AZ-002", "AZ-003"]);
  expect(security!.brief).toContain("Each action names its permission");
});

test("with no model, English triggers are undecided", async () => {
  const report = await reviewIn(englishRepository(), { scope: LAST_COMMIT });
  expect(Object.keys(causes(report))).toEqual(["HB-001", "HB-001#2"]);
  expect(undecided(report)).toEqual([
    "export",
    "refund",
    "server:billing",
    "server:authorization",
    "server:search",
  ]);
});

test.each([
  ["cannot be reached", () => httpError(400)],
  ["cites no changed file", (ids) => ({ decisions: ids.map((id) => ({ id, matches: true })) })],
])("everything loads when the matcher %s", async (_name, reply) => {
  const server = await startModelServer(({ role, rules }) =>
    role === "matcher" ? reply(rules) : undefined,
  );

  const report = await reviewIn(englishRepository(), { ...server.options, scope: LAST_COMMIT });

  expect(Object.keys(causes(report)).sort().join(" ")).toBe(
    "AZ-001 AZ-002 AZ-003 BI-001 BI-002 BI-003 EX-001 HB-001 HB-001#2 SR-001 UI-001",
  );
  expect(report.notes.join("\n")).toContain("The matcher gave no answer");
});
