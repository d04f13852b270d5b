import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { finderAnswer, verifierAnswer } from "../support/answers.js";
import { cartRepository, offByOne } from "../support/cart.js";
import { seeded } from "../support/fuzz.js";
import { reviewIn } from "../support/inquest.js";
import { checkAnswer, tidy } from "../support/internals.js";
import { httpError, startModelServer } from "../support/model-server.js";

/** Reviews with one finder that gives these findings, each under a summary and slug of its own. */
async function reviewClaims(claims, repository = cartRepository()) {
  const findings = Object.entries(claims).map(([name, fields]) =>
    offByOne({ summary: name, slug: name, ...fields }),
  );
  const server = await startModelServer((asked) =>
    asked.role === "finder" ? finderAnswer(asked, findings) : undefined,
  );
  const report = await reviewIn(repository, server.options);
  return Object.fromEntries([
    ...report.findings.map(({ summary, line, endLine, side }) => [
      summary,
      `${side ?? "new"} ${line}-${endLine}`,
    ]),
    ...report.dropped.map(({ summary, by }) => [summary, by]),
  ]);
}

describe("quotes", () => {
  it("are found despite white space, gutters and a wrong line", async () => {
    const places = await reviewClaims({
      spacing: { quote: "for(let i=0;i<=items.length;i++){" },
      part: { quote: "i <= items.length", line: 40 },
      several: { quote: "  let sum = 0;\r\n  for (let i = 0;" },
      gutter: { quote: "3+   for (let i = 0; i <= items.length; i++) {" },
      diff: {
        quote:
          "-  for (let i = 0; i < items.length; i++) {\n+  for (let i = 0; i <= items.length; i++) {",
      },
      removed: { quote: "i < items.length" },
      path: { file: "./src/cart.js", line: "3", severity: "High", also: null },
      absolute: { file: "/some/checkout/src/cart.js" },
    });
    expect(places).toEqual({
      spacing: "new 3-3",
      part: "new 3-3",
      several: "new 2-3",
      gutter: "new 3-3",
      diff: "new 3-3",
      removed: "old 3-3",
      path: "new 3-3",
      absolute: "new 3-3",
    });
  });

  it("sit on the second of two equal statements when that is meant", async () => {
    const twice =
      "export function a() {\n  close(file);\n}\n\nexport function b() {\n  close(file);\n}\n";
    const at = (line) => ({ file: "src/twice.js", quote: "close(file);", line });
    const places = await reviewClaims(
      { first: at(2), second: at(6), near: at(5) },
      cartRepository({}, { "src/twice.js": twice }),
    );
    expect(places).toEqual({ first: "new 2-2", second: "new 6-6", near: "new 6-6" });
  });

  it("drop what cannot be placed, is out of scope or breaks the contract, each alone", async () => {
    const caller = { file: "src/page.js", line: 1, quote: "show(total(cart));" };
    const places = await reviewClaims(
      {
        invented: { quote: "items.forEach(add);" },
        nowhere: { file: "src/basket.js" },
        outside: caller,
        caller: { ...caller, also: [{ file: "src/cart.js", line: 3, quote: "i <= items.length" }] },
        bare: { impact: undefined },
        minor: { impact: undefined, severity: "low" },
        unsure: { category: "security", confidence: 7 },
        oddExtra: { safe: "perhaps" },
      },
      cartRepository({ "src/page.js": "show(total(cart));\n" }),
    );
    expect(places).toEqual({
      invented: "quote",
      nowhere: "quote",
      outside: "scope",
      caller: "new 1-1",
      bare: "contract",
      minor: "new 3-3",
      unsure: "confidence",
      oddExtra: "new 3-3",
    });
  });
});

describe("a finder's claim that cannot be placed", () => {
  const misquoted = (fields = {}) => offByOne({ quote: "i <= items.length; i++);", ...fields });
  const minor = misquoted({ severity: "low", line: 4, summary: "Untidy" });
  const viaCaller = offByOne({ file: "src/page.js", line: 1, quote: "show(", also: [misquoted()] });

  it.each([
    ["blocks once it is corrected", [misquoted()], [offByOne()], 1, []],
    ["leaves the run incomplete if it would block", [misquoted()], [misquoted()], 3, ["quote"]],
    ["does so when it is malformed", [offByOne({ severity: "grave" })], undefined, 3, ["contract"]],
    ["does so when its place in the change is lost", [viaCaller], undefined, 3, ["quote"]],
    ["is only dropped if it would not block", [minor], undefined, 0, ["quote"]],
    ["may be withdrawn, and costs no other claim", [minor, offByOne()], [], 1, ["quote"]],
  ])("%s", async (_, first, second, exitCode, dropped) => {
    const server = await startModelServer((asked) => {
      if (asked.role !== "finder") return undefined;
      const isCorrection = asked.brief.includes("findings.0: ");
      return finderAnswer(asked, isCorrection ? (second ?? first) : first);
    });
    const repository = cartRepository({ "src/page.js": "show(total(cart));\n" });
    const report = await reviewIn(repository, { ...server.options, level: "low" });
    expect(server.requests.filter(({ role }) => role === "finder")).toHaveLength(2);
    expect(report).toMatchObject({ exitCode, dropped: dropped.map((by) => ({ by })) });
    if (exitCode === 0) {
      // The cached answer would leave a stricter run incomplete, so the finder is asked again.
      await reviewIn(repository, { ...server.options, level: "low", failOn: "low" });
      expect(server.requests).toHaveLength(4);
    }
    if (exitCode !== 3) return;
    // The answer is neither kept nor cached, so a resumed run can do better.
    await reviewIn(repository, { ...server.options, level: "low", resume: true });
    expect(server.requests).toHaveLength(4);
  });
});

describe("accounting", () => {
  const row = { path: "src/cart.js", verdict: "reviewed" };
  it("asks once for a correction of each kind of fault, and names it", async () => {
    const slips = {
      "line-scan": [{ fileCoverage: [] }, "no row for src/cart.js"],
      "cross-file": [{ fileCoverage: [row, { ...row, path: "x.js" }] }, "x.js was not asked for"],
      security: [{ fileCoverage: [row, row] }, "has 2 rows"],
      "removed-behaviour": [{ fileCoverage: [{ ...row, verdict: "skipped" }] }, "with no reason"],
      "judgement-lenses": [{ findings: undefined }, "findings: expected a list"],
    };
    const sent = (name) => server.requests.filter((asked) => asked.name === name);
    const server = await startModelServer((asked) => {
      const slip = sent(asked.name).length === 1 ? slips[asked.name]?.[0] : {};
      return { ...finderAnswer(asked), ...slip };
    });
    const report = await reviewIn(cartRepository(), { ...server.options, level: "medium" });
    for (const [name, [, fault]] of Object.entries(slips)) {
      // The fault is the result of `submit`, so the first request is a cached prefix of the second.
      const [first, second] = sent(name).map(({ body }) => body.messages);
      expect(second).toMatchObject([
        ...first,
        { role: "assistant" },
        { role: "tool", content: expect.stringContaining(fault) },
      ]);
    }
    expect(report).toMatchObject({ status: "complete", usage: { requests: 11 } });
  });

  it("fails the task after that, and keeps its well-formed findings", async () => {
    const server = await startModelServer(({ role }) =>
      role === "finder" ? { findings: [offByOne()] } : undefined,
    );
    const report = await reviewIn(cartRepository(), server.options);
    expect(server.requests.map(({ role }) => role)).toEqual(["finder", "finder", "verifier"]);
    expect(report).toMatchObject({
      status: "incomplete",
      exitCode: 1,
      files: [{ status: "unread" }],
      findings: [{ verdict: "confirmed" }],
    });
  });

  it("counts a verdict with invented evidence as none", async () => {
    const evidence = { file: "src/cart.js", line: 3, quote: "if (!items[i]) continue;" };
    const server = await startModelServer((asked) =>
      asked.role === "finder"
        ? finderAnswer(asked, [offByOne()])
        : verifierAnswer(asked, () => ({ verdict: "refuted", evidence })),
    );
    const report = await reviewIn(cartRepository(), server.options);
    expect(report).toMatchObject({
      status: "incomplete",
      dropped: [],
      findings: [{ verdict: "unverified" }],
    });
  });
});

describe("rules and leads", () => {
  const base = {
    ".inquest/checklists/all.md":
      "## Hard blockers\n\n- [ ] **HB-001** — Loops stay within bounds\n",
  };
  const change = { "src/run.js": "export const run = (request) => eval(request.body.code);\n" };

  it.each([
    [
      "stands",
      {},
      "confirmed",
      { rule: "violated", lead: "confirmed", status: "complete", exitCode: 1 },
    ],
    [
      "is refuted",
      {},
      "refuted",
      { rule: "pass", lead: "dismissed", status: "complete", exitCode: 0 },
    ],
    [
      "has an invented quote",
      { quote: "nothing like it" },
      "confirmed",
      { rule: "unanswered", lead: "unanswered", status: "incomplete", exitCode: 3 },
    ],
  ])("follow a finding that %s", async (_, fields, verdict, expected) => {
    const server = await startModelServer((asked) => {
      if (asked.role === "verifier") return verifierAnswer(asked, () => verdict);
      const cite = (field) => (id) =>
        offByOne({ [field]: id, slug: field, summary: field, severity: "low", ...fields });
      return finderAnswer(asked, [
        ...asked.rules.map(cite("rule")),
        ...asked.leads.map(cite("lead")),
      ]);
    });
    const { rules, leads, status, exitCode } = await reviewIn(cartRepository(base, change), {
      ...server.options,
      level: "medium",
    });

    expect({ rule: rules[0].verdict, lead: leads[0].verdict, status, exitCode }).toEqual(expected);
    const firstAttempts = server.requests.filter(({ brief }) => !brief.includes("Rejected."));
    expect(firstAttempts.filter((asked) => asked.leads.length > 0).map(({ name }) => name)).toEqual(
      ["security"],
    );
    expect(firstAttempts.flatMap((asked) => asked.rules)).toEqual(["HB-001"]);
  });

  it.each([
    ["confirmed", 1],
    ["plausible", 0],
  ])("bind a minor finding through a %s duplicate with exit %i", async (verdict, exitCode) => {
    const violation = { line: 4, quote: "items[i].price", summary: "Violation", rule: "HB-001" };
    const claims = [{}, violation].map((fields) => offByOne({ severity: "low", ...fields }));
    const server = await startModelServer((asked) =>
      asked.role === "verifier"
        ? verifierAnswer(asked, (_, id) => (id === "C2" ? { verdict, sameAs: "C1" } : {}))
        : finderAnswer(asked, claims),
    );
    const report = await reviewIn(cartRepository(base), server.options);
    expect(report).toMatchObject({ exitCode, merged: 1, findings: [{ verdict: "confirmed" }] });
  });

  it.each([
    [{}, 2],
    [{ rule: "HB-001" }, 1],
  ])("do not bring a finder to its cap: %j", async (last, requests) => {
    const claims = [{}, {}, {}, last].map((fields) => offByOne(fields));
    const server = await startModelServer((asked) => finderAnswer(asked, claims));
    await reviewIn(cartRepository(base), { ...server.options, level: "inline" });
    expect(server.requests).toHaveLength(requests);
  });

  it("stay unanswered when one part's finding is refuted and another's was never placed", async () => {
    const server = await startModelServer((asked) => {
      if (asked.role === "verifier") return verifierAnswer(asked, () => "refuted");
      if (asked.files.length > 1) return httpError(400, "The maximum context length is 8192");
      const quote = asked.files[0] === "src/cart.js" ? "i <= items" : "nothing like it";
      return finderAnswer(asked, [offByOne({ rule: "HB-001", quote })]);
    });
    const report = await reviewIn(cartRepository(base, { "b.txt": "b\n" }), server.options);
    expect(report).toMatchObject({ exitCode: 3, rules: [{ verdict: "unanswered" }] });
    expect(report.files.map(({ status }) => status)).toEqual(["reviewed", "reviewed"]);
  });
});

it("never throws on an answer, and never takes arbitrary data for one", () => {
  const fields = [
    "fileCoverage",
    "findings",
    "verdicts",
    "decisions",
    "leads",
    "also",
    "file",
    "quote",
    "line",
    "severity",
    "id",
    "__proto__",
  ];
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.jsonValue({ maxDepth: 1 }),
      fc.array(tie("value")),
      fc.dictionary(fc.constantFrom(...fields), tie("value")),
    ),
  }));
  const expected = {
    files: ["a.js"],
    rules: ["R1"],
    leads: [],
    candidates: [{ id: "C1", file: "a.js", line: 1 }],
  };
  const property = fc.property(
    fc.constantFrom("finder", "verifier", "matcher", "arbiter"),
    value,
    (role, answer) => {
      expect(
        checkAnswer({ role, expected, renames: [] }, tidy(answer), () => undefined).status,
      ).toBe("rejected");
    },
  );
  fc.assert(property, seeded(7, 500));
});
