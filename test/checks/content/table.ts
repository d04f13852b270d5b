import { beforeAll, expect, test } from "vitest";
import { reviewIn } from "../../support/inquest.js";
import type { Report } from "../../support/internals.js";
import { createRepository, type Files } from "../../support/repository.js";

/** A severity for a finding. */
type Outcome = "critical" | "high" | "medium" | "lead" | "nothing";

/** A new file's text, or a file's text before and after. `null` deletes it. */
type Content = string | [before: string, after: string | null];

/** A row's name is an extension, or a whole path in which `*` stands for the row's number. */
export type Row = [name: string, content: Content];

export type Table = Record<string, Partial<Record<Outcome, Row[]>>>;

/** Both sides of a file, from lines of which some start with a minus or a plus. */
export function diff(...lines: string[]): Content {
  const side = (other: string) =>
    lines
      .filter((line) => !line.startsWith(other))
      .map((line) => `${line.replace(/^[-+]/, "")}\n`)
      .join("");
  return [side("+"), side("-")];
}

function casesOf(table: Table) {
  const cases = Object.entries(table).flatMap(([check, outcomes]) =>
    Object.entries(outcomes).flatMap(([outcome, rows]) =>
      rows.map(([name, content]) => ({ check, outcome, name, content })),
    ),
  );
  return cases.map(({ name, content, ...expected }, index) => {
    const path = (/^\w+$/.test(name) ? `src/row*.${name}` : name).replace("*", String(index));
    const [before, after] = typeof content === "string" ? [undefined, content] : content;
    return { ...expected, path, before, after };
  });
}

function outcomesAt(report: Report, check: string, path: string) {
  const isAt = (hit: { file: string; also: { file: string }[] }) =>
    [hit, ...hit.also].some(({ file }) => file === path);
  const findings = report.findings.filter((finding) => finding.source === check && isAt(finding));
  const leads = report.leads.filter((lead) => lead.check === check && isAt(lead));
  const outcomes = [...findings.map(({ severity }) => severity), ...leads.map(() => "lead")];
  return [...new Set(outcomes)].join(" and ") || "nothing";
}

/** Gives each row a file of its own, reviews them all as one commit, and makes a test of each. */
export function testTable(table: Table) {
  const cases = casesOf(table);
  let report: Report;

  beforeAll(async () => {
    const base: Files = {};
    const head: Files = {};
    for (const { path, before, after } of cases) {
      if (before !== undefined) base[path] = before;
      head[path] = after;
    }
    const repository = createRepository(base, head);
    report = await reviewIn(repository, { scope: { kind: "commit", revisions: ["HEAD"] } });
  });

  test.each(Object.keys(table))("%s runs, and leaves nothing out", (id) => {
    const check = report.checks.find((row) => row.id === id);
    expect(["warn", "fail"]).toContain(check?.status);
    expect(check?.detail).toBeUndefined();
  });

  test.each(cases)("$check gives $outcome for $path", ({ check, outcome, path, after }) => {
    expect(outcomesAt(report, check, path), after ?? "deleted").toBe(outcome);
  });
}
