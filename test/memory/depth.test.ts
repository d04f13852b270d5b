// The deeper parts of a review: precedents, peers, audits and debt.
import { expect, it } from "vitest";
import { claim, finderAnswer } from "../support/answers.js";
import { finding } from "../support/cart.js";
import { inquest, reviewIn } from "../support/inquest.js";
import { debtOf, openStored, renderMarkdown } from "../support/internals.js";
import { startModelServer } from "../support/model-server.js";
import { createRepository } from "../support/repository.js";

const sectionsOf = (markdown: string): Record<string, string> =>
  Object.fromEntries(
    markdown
      .split(/^## /m)
      .slice(1)
      .map((section) => [section.split("\n", 1)[0], section.replace(/^.*/, "").trim()]),
  );

it("the record has the peer table, and only precedents and fixes that the head descends from", async () => {
  const loop = (bound) => ({ "src/loop.js": `for (let i = 0; i < ${bound}; i++) add(i);\n` });
  const repository = createRepository({ ...loop(1), "src/OrderHandler.js": "audit();\n" });
  repository.commit(loop(2), "Raise the bound");
  repository.git("switch", "-qc", "mend");
  repository.commit(loop(3), "Fix the bound");
  const found = claim({ file: "src/loop.js", line: 1, quote: "i < limit", severity: "low" });
  const row = { file: "src/RefundHandler.js", peer: "src/OrderHandler.js", member: "audit" };
  const server = await startModelServer((asked) =>
    asked.role === "finder"
      ? { ...finderAnswer(asked, [found]), peers: [{ ...row, status: "missing" }] }
      : undefined,
  );
  async function recordOn(branch: string) {
    repository.git("switch", "-qf", branch);
    repository.write({ ...loop("limit"), "src/RefundHandler.js": "refund();\n" });
    const scope = { kind: "uncommitted" } as const;
    const report = await reviewIn(repository, { ...server.options, scope, level: "low" });
    return sectionsOf(renderMarkdown(report));
  }

  const mended = await recordOn("mend");
  expect(mended["Severity: medium"]).toContain("2 earlier changes to these lines needed a fix");
  expect(mended.Precedents).toMatch(/Raise the bound \| `src\/loop.js:1` \| `[0-9a-f]+`/);
  expect(mended.Peers).toContain(
    "| `src/RefundHandler.js` | `src/OrderHandler.js` | `audit` | missing |",
  );
  expect(Object.values(mended)).not.toContain("");

  const unmended = await recordOn("main");
  expect(unmended["Severity: medium"]).toBeUndefined();
  expect(unmended.Precedents).toMatch(/Raise the bound \| `src\/loop.js:1` \|$/m);
  expect(unmended.Precedents).not.toContain("Fix the bound");
});

const CHECK = `id: no-log
language: JavaScript
severity: info
message: A log line
rule: { pattern: console.log($A) }
examples: { invalid: [console.log(1)], valid: [log(1)] }
`;
const CODE = {
  "src/half.js":
    "export function half(n) {\n  return own(n);\n}\nfunction own(n) {\n  return n / 2;\n}\n",
  "src/rows.js": Array.from({ length: 16 }, (_, n) => `console.log(${n});\n`).join(""),
};
const onRows = (severity: string, from: number, to: number) =>
  Array.from({ length: to - from }, (_, n) =>
    claim({
      file: "src/rows.js",
      line: from + n + 1,
      quote: `console.log(${from + n});`,
      severity,
    }),
  );

it("an audit reads by the project's dimensions, and --debt tightens, warns and scores", async () => {
  const config =
    "dimensions:\n  - { name: money, owns: rounding }\n  - { name: design, owns: size }\n";
  const repository = createRepository({
    ...CODE,
    ".inquest/config.yml": config,
    ".inquest/checks/no-log.yml": CHECK,
  });
  const server = await startModelServer(
    finding({
      money: [...onRows("critical", 0, 1), ...onRows("high", 1, 2)],
      design: [...onRows("medium", 2, 3), ...onRows("low", 3, 4), ...onRows("info", 4, 5)],
    }),
  );
  const designBrief = () => server.requests.findLast(({ name }) => name === "design")!.brief;
  const statusOf = ({ checks }) => checks.find(({ id }) => id === "no-log").status;

  const scope = { kind: "tree" as const, paths: ["src"] };
  const audit = { ...server.options, scope, level: "medium" as const };
  const plain = await reviewIn(repository, audit);
  expect([plain.debt, statusOf(plain)]).toEqual([undefined, "info"]);
  expect(designBrief()).toContain("60 lines a function or 500 a file");

  const report = await reviewIn(repository, { ...audit, debt: true });
  expect(report.passes.slice(0, 2)).toMatchObject([{ name: "money" }, { name: "design" }]);
  expect(designBrief()).toContain("45 lines a function or 375 a file");
  expect(statusOf(report)).toBe("warn");
  expect(report.debt).toEqual({
    score: 15,
    band: "healthy",
    byDimension: { money: 12, design: 3 },
  });
  expect(report.gaps).toMatchObject([
    { file: "src/half.js", note: "half has no test and no error path" },
  ]);
});

it("debt has its bands and its cap", async () => {
  const repository = createRepository({ "a.json": "{}\n" });
  repository.write({ "a.json": "{\n" });
  const { findings } = (await inquest(repository, ["--debt", "--format", "json"])).json();
  const { snapshot } = (await openStored(repository)).run;
  const bands = [
    [0, 0, "pristine"],
    [25, 25, "healthy"],
    [26, 26, "needs attention"],
    [74, 74, "needs attention"],
    [75, 75, "stop and fix"],
    [150, 100, "stop and fix"],
  ] as const;
  for (const [points, score, band] of bands) {
    snapshot.config.debtWeights.high = points;
    expect(debtOf(snapshot, findings)).toMatchObject({ score, band });
  }
});
