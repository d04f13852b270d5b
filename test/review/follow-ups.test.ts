import { describe, expect, it } from "vitest";
import { claim, finderAnswer, verifierAnswer } from "../support/answers.js";
import { cartRepository, finding, offByOne } from "../support/cart.js";
import { reviewIn } from "../support/inquest.js";
import { startModelServer } from "../support/model-server.js";
import { createRepository, writeFiles } from "../support/repository.js";

const constants = (length) =>
  Array.from({ length }, (_, n) => `export const value${n} = ${n};\n`).join("");
const inTable = (n, fields = {}) =>
  claim({
    file: "src/table.js",
    line: n + 1,
    quote: `value${n} = ${n};`,
    summary: `part${n}`,
    slug: `part${n}`,
    severity: "low",
    ...fields,
  });
const TABLE = { "src/table.js": constants(6) };

async function review(repository, level, script?) {
  const server = await startModelServer(script);
  const report = await reviewIn(repository, { ...server.options, level });
  const sent = (name) => server.requests.filter((asked) => asked.name === name);
  return { report, sent, requests: server.requests };
}

describe("the predicate trace", () => {
  const status = (values) => ({ "src/status.ts": `export type Status = ${values};\n` });
  const tester = (name) => ({
    [`src/${name}.ts`]: `import type { Status } from "./status";\nexport function ${name}(status: Status) {\n  return status === "open" || status === "paid";\n}\n`,
  });
  const grown = (sites) =>
    createRepository(
      { ...status('"open" | "paid" | "sent"'), ...sites },
      status('"open" | "paid" | "sent" | "held"'),
    );

  it("opens when two sites test one type, and its cascade is critical under any wording", async () => {
    const stuck = claim({ file: "src/status.ts", line: 1, quote: '"held"', severity: "medium" });
    const stranded = { ...stuck, confidence: 7, cascade: "stranded-state" };
    const { report, sent } = await review(
      grown({ ...tester("canShip"), ...tester("canCancel") }),
      "high",
      finding({ "predicate-trace": [stranded], "line-scan": [stuck] }),
    );
    expect(sent("predicate-trace")).toHaveLength(1);
    expect(report.findings).toMatchObject([
      {
        source: "line-scan",
        severity: "critical",
        notes: ["From medium to critical: it cascades into stranded state"],
      },
    ]);
  });

  it("does not make a confirmed claim block through a cascade that is only plausible", async () => {
    const local = claim({ file: "src/status.ts", line: 1, quote: '"held"', severity: "medium" });
    const stranded = { ...local, summary: "Stranded", slug: "stuck", cascade: "stranded-state" };
    const doubt = (text) =>
      text.includes("Stranded") ? { verdict: "plausible", sameAs: "C2" } : {};
    const { report } = await review(
      grown({ ...tester("canShip"), ...tester("canCancel") }),
      "high",
      (asked) =>
        asked.role === "verifier"
          ? verifierAnswer(asked, doubt)
          : finding({ "predicate-trace": [stranded], "line-scan": [local] })(asked),
    );
    expect(report).toMatchObject({ blockers: 0, merged: 1, findings: [{ severity: "medium" }] });
  });

  it("is opened by auto for a new state, and not by level low", async () => {
    const repository = grown({ ...tester("canShip"), ...tester("canCancel") });
    const { report } = await review(repository, "auto");
    expect(report.levelReason).toMatch(/added predicate-trace.*left out .*interactions, sweep/);
    expect((await review(repository, "low")).sent("predicate-trace")).toEqual([]);
  });

  it("stays shut for one site", async () => {
    expect((await review(grown(tester("canShip")), "high")).sent("predicate-trace")).toEqual([]);
  });
});

describe("interactions", () => {
  const parts = [0, 1, 2, 3].map((n) => inTable(n));
  const also = [{ file: "src/table.js", line: 1, quote: "value0" }];
  const together = (fields = {}) =>
    offByOne({
      summary: "together",
      parts: ["C1", "C2"],
      also,
      cascade: "Duplicate processing",
      ...fields,
    });
  const script =
    (interaction, refuted = "nothing") =>
    (asked) => {
      if (asked.role === "verifier") {
        return verifierAnswer(asked, (text) => (text.includes(refuted) ? "refuted" : "confirmed"));
      }
      return finding({ "line-scan": parts, interactions: [interaction] })(asked);
    };

  it("open with two files and four candidates", async () => {
    const { report, sent } = await review(cartRepository({}, TABLE), "medium", script(together()));
    expect(sent("interactions")[0].candidates).toHaveLength(4);
    expect(report.findings[0]).toMatchObject({
      summary: "together",
      severity: "critical",
      source: "interactions",
    });
  });

  it.each([
    ["three candidates", () => cartRepository({}, TABLE), parts.slice(1)],
    ["one file", () => createRepository({ "README.md": "" }, TABLE), parts],
  ])("stay shut with %s", async (_, repository, candidates) => {
    expect(
      (await review(repository(), "medium", finding({ "line-scan": candidates }))).sent(
        "interactions",
      ),
    ).toEqual([]);
  });

  it.each([
    ["a part is refuted", script(together(), "part1"), "verifier"],
    ["it quotes one file", script(together({ also: [] })), "contract"],
    ["it names one known part", script(together({ parts: ["C1", "C9"] })), "contract"],
  ])("fall when %s", async (_, answers, by) => {
    const { report, sent } = await review(cartRepository({}, TABLE), "medium", answers);
    expect(report.dropped).toContainEqual(expect.objectContaining({ summary: "together", by }));
    expect(report.blockers).toBe(0);
    expect(sent("verifier")).toHaveLength(1);
  });
});

describe("the sweep", () => {
  it("holds the verified list, and what it adds is verified; a gap is only noted", async () => {
    const { report, sent } = await review(
      cartRepository({}, TABLE),
      "high",
      finding({ "line-scan": [offByOne()], sweep: [inTable(2)] }),
    );
    expect(sent("sweep")[0].brief).toContain("src/cart.js:3 The loop reads");
    expect([report.gaps.length, sent("gaps")]).toEqual([1, []]);
    expect(sent("cross-file")[0].brief).not.toContain("The loop reads");
    expect(report.findings).toMatchObject([
      { source: "line-scan" },
      { source: "sweep", verdict: "confirmed" },
    ]);
  });
});

describe("gaps", () => {
  it("are notes that never block, and get a second look at max", async () => {
    const { report, sent } = await review(cartRepository({}, TABLE), "max");
    expect(report).toMatchObject({ exitCode: 0, findings: [], gaps: [{ file: "src/table.js" }] });
    expect(sent("gaps")).toMatchObject([{ files: ["src/table.js"] }]);
    expect(sent("advisor")).toEqual([]);
  });
});

describe("the user's other models", () => {
  it("advise, and answer for a role or an angle", async () => {
    const repository = cartRepository(
      {
        ".inquest/config.yml": "dimensions:\n  - { name: money, owns: rounding of prices }\n",
      },
      TABLE,
    );
    const models =
      "models:\n  advisor: compatible:second\n  verifier: compatible:judge\n  reuse: compatible:cheap\n";
    writeFiles(repository.env.XDG_CONFIG_HOME, { "inquest/config.yml": models });
    const { report, sent } = await review(
      repository,
      "max",
      finding({ "line-scan": [inTable(0)] }),
    );
    expect([report.gaps, sent("gaps")], "a candidate closes a gap").toEqual([[], []]);
    expect(report.advisor).toEqual({ model: "compatible:second", opinion: "Nothing to add" });
    expect(["verifier", "reuse", "money"].map((name) => sent(name)[0].body.model)).toEqual([
      "judge",
      "cheap",
      "scripted",
    ]);
  });
});

describe("history", () => {
  /** Each feature commit on the loop is followed by a fix to the same line. */
  function troubledRepository() {
    const loop = (bound) => ({
      "src/loop.js": `export function total(items) {\n  for (let i = 0; i < ${bound}; i++) add(items[i]);\n}\n`,
    });
    const repository = createRepository(loop("1"));
    for (const n of [2, 4]) {
      repository.commit(loop(n), "Change the bound");
      repository.commit(loop(n + 1), "Fix the bound");
    }
    repository.write(loop("limit"));
    return repository;
  }
  const onLoop = (severity) =>
    claim({
      file: "src/loop.js",
      line: 2,
      quote: "i < limit",
      severity,
      summary: severity,
      slug: severity,
    });

  it("opens its angle, and precedents raise a finding, though never into blocking", async () => {
    const { report, sent } = await review(
      troubledRepository(),
      "medium",
      finding({ history: [onLoop("low"), onLoop("medium")] }),
    );
    expect(sent("history")[0].brief).toMatch(/Fix the bound\n1 .*\n2- .*i < 4.*\n2\+ .*i < 5/);
    expect(sent("line-scan")[0].brief).not.toContain("Fix the bound");
    expect(report.findings.map(({ summary, severity }) => [summary, severity])).toEqual([
      ["low", "medium"],
      ["medium", "medium"],
    ]);
    expect(report.blockers).toBe(0);
  });
});

describe("severity", () => {
  it("is settled by code, with a note for each move", async () => {
    const claims = [
      inTable(0, { category: "security", severity: "critical" }),
      inTable(1, { category: "security", severity: "critical", taintSource: "the query string" }),
      inTable(2, { category: "reuse", severity: "medium", impact: "It is untidy" }),
      inTable(3, { category: "reuse", severity: "medium", impact: "3 copies to keep in step" }),
      inTable(4, { severity: "medium", cascade: "stranded-state" }),
      inTable(5, { category: "security", severity: "critical" }),
      inTable(5, { category: "security", confidence: 8, taintSource: "a duplicate names it" }),
    ];
    const { report } = await review(
      cartRepository({}, TABLE),
      "low",
      finding({ "all-angles": claims }),
    );
    const settled = Object.fromEntries(
      report.findings.map(({ summary, severity, notes }) => [summary, [severity, notes.length]]),
    );
    expect(settled).toEqual({
      part0: ["high", 1],
      part1: ["critical", 0],
      part2: ["low", 1],
      part3: ["medium", 0],
      part4: ["medium", 0],
      part5: ["critical", 0],
    });
  });

  it("keeps an untraced breach at the gate, but no remark on quality without a counted cost", async () => {
    const claims = [
      inTable(0, { category: "security", severity: "critical" }),
      inTable(1, { category: "efficiency", severity: "critical", impact: "It runs out of memory" }),
    ];
    const server = await startModelServer(finding({ "all-angles": claims }));
    const options = { ...server.options, level: "low", failOn: "critical" } as const;
    expect((await reviewIn(cartRepository({}, TABLE), options)).findings).toMatchObject([
      { category: "security", blocking: true },
      { category: "efficiency", severity: "low", blocking: false },
    ]);
  });

  it.each([
    ["low", "all-angles", "low"],
    ["medium", "peers", "medium"],
  ])(
    "of a peer gap at %s never falls, and rises for a guard or a dispatch site",
    async (level, finder, elsewhere) => {
      const handler = (name) =>
        `export function handle${name}(event) {\n  return save("${name}", event);\n}\n`;
      const table = (names) =>
        `${names.map((name) => `import { handle${name} } from "./${name}Handler.js";\n`).join("")}export const handlers = [${names.map((name) => `handle${name}`).join(", ")}];\n`;
      const repository = createRepository(
        { "src/OrderHandler.js": handler("Order"), "src/registry.js": table(["Order"]) },
        {
          "src/RefundHandler.js": handler("Refund"),
          "src/registry.js": table(["Order", "Refund"]),
        },
      );
      const gap = (summary, fields) =>
        claim({
          file: "src/RefundHandler.js",
          line: 2,
          quote: "return save(",
          summary,
          slug: summary,
          severity: "low",
          ...fields,
        });
      const also = [{ file: "src/registry.js", line: 3, quote: "export const handlers" }];
      const claims = [
        gap("method", { invariant: "method" }),
        gap("guard", { invariant: "guard" }),
        gap("dispatched", { invariant: "guard", also }),
        gap("grave", { invariant: "method", severity: "critical" }),
        gap("elsewhere", { invariant: "guard", ...also[0] }),
      ];
      const peers = [
        {
          file: "src/RefundHandler.js",
          peer: "src/OrderHandler.js",
          member: "audit",
          status: "absent-on-purpose",
        },
      ];
      const { report } = await review(repository, level, (asked) =>
        asked.name === finder ? { ...finderAnswer(asked, claims), peers } : undefined,
      );

      const settled = report.findings.map(({ summary, severity }) => [summary, severity]);
      expect(Object.fromEntries(settled)).toEqual({
        dispatched: "high",
        guard: "medium",
        method: "low",
        grave: "critical",
        elsewhere,
      });
      expect(report.peers).toMatchObject([{ member: "audit", status: "missing" }]);
    },
  );
});

describe("an audit", () => {
  it("reads whole files by dimension, and scores debt", async () => {
    const lonely =
      "export function half(n) {\n  const a = n;\n  const b = a / 2;\n  return b;\n}\n";
    const repository = createRepository({
      ...TABLE,
      "src/half.js": `${lonely}export function third(n) {\n  if (!n) return 0;\n  return n / 3;\n}\n`,
      "docs/out.md": "Not audited\n",
    });
    const claims = {
      correctness: [inTable(0, { severity: "critical" })],
      design: [inTable(1, { category: "design" })],
    };
    const server = await startModelServer(finding(claims));
    const report = await reviewIn(repository, {
      ...server.options,
      scope: { kind: "tree", paths: ["src"] },
      level: "medium",
      debt: true,
    });

    expect(report.passes.map(({ name }) => name)).toEqual(["correctness", "security", "design"]);
    expect(report.files.map(({ path }) => path)).toEqual(["src/half.js", "src/table.js"]);
    expect(report.debt).toEqual({
      score: 9,
      band: "healthy",
      byDimension: { correctness: 8, design: 1 },
    });
    expect(report.gaps).toEqual([
      {
        file: "src/half.js",
        line: 1,
        quote: "export function half(n) {",
        note: "half has no test and no error path",
      },
    ]);
  });
});

describe("the project's overlay", () => {
  it("adds stack notes by path, and drops what it does not want flagged, with the reason", async () => {
    const config = `
stackNotes:
  - { paths: ["src/**"], text: Prices are in cents }
  - { paths: ["ios/**"], text: Views are structs }
ignore:
  - { slug: part0, reason: accepted, since: 2026-01-31 }
thresholds:
  severity: { design: medium }
`;
    const claims = [inTable(0), inTable(1, { category: "design" }), inTable(2)];
    const { report, requests } = await review(
      cartRepository({ ".inquest/config.yml": config }, TABLE),
      "low",
      finding({ "all-angles": claims }),
    );
    expect(requests[0].brief).toContain("Prices are in cents");
    expect(requests[0].brief).not.toContain("Views are structs");
    expect(report.dropped).toMatchObject([
      { by: "memory", reason: expect.stringContaining("accepted") },
      { by: "cap" },
    ]);
    expect(report.findings).toHaveLength(1);
  });
});
