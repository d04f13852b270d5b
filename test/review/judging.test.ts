// What a verifier is given, and what its rating of harm does to the gate and the text.
import { expect, it } from "vitest";
import { claim, finderAnswer, verifierAnswer } from "../support/answers.js";
import { cartRepository, offByOne } from "../support/cart.js";
import { reviewIn } from "../support/inquest.js";
import { renderText, triage } from "../support/internals.js";
import { startModelServer } from "../support/model-server.js";
import { createRepository } from "../support/repository.js";

const table = (length) => Array.from({ length }, (_, n) => `export const v${n} = ${n};\n`).join("");
const onRow = (n, fields = {}) =>
  claim({
    file: "src/table.js",
    line: n + 1,
    quote: `v${n} = ${n};`,
    summary: `fault${n}`,
    slug: `fault${n}`,
    ...fields,
  });
const serve = (findings, judge?) =>
  startModelServer((asked) =>
    asked.role === "verifier" ? verifierAnswer(asked, judge) : finderAnswer(asked, findings(asked)),
  );
const verifiers = (server) => server.requests.filter(({ role }) => role === "verifier");

it("blocks on what both think serious, names every real defect, and counts the minor", async () => {
  const cases = [
    ["high", "serious", "high"],
    ["high", undefined, "high"],
    ["critical", "real", "medium"],
    ["low", "real", "medium"],
    ["low", "serious", "medium"],
    ["medium", "minor", "medium"],
    ["low", "minor", "low"],
  ];
  const server = await serve(
    () => cases.map(([severity], n) => onRow(n, { severity })),
    (_, id) => ({ harm: cases[id.slice(1) - 1][1] }),
  );
  const repository = createRepository({ "a.txt": "a\n" }, { "src/table.js": table(9) });
  const report = await reviewIn(repository, server.options);

  const byLine = report.findings.toSorted((a, b) => a.line - b.line);
  expect(byLine.map(({ severity }) => severity)).toEqual(cases.map((row) => row[2]));
  expect(byLine.filter(({ minor }) => minor)).toMatchObject([{ line: 7, held: true }]);
  expect(report.blockers).toBe(2);
  const text = renderText(report, {});
  expect(text.match(/fault\d/g).sort()).toEqual([0, 1, 2, 3, 4, 5].map((n) => `fault${n}`));
  expect(text).toContain("1 minor finding: inquest show --all");

  const [{ brief }] = verifiers(server);
  expect(brief).toContain("correctness, rated critical: fault2");
  expect(brief.match(/v8 = 8/g), "seven claims share one listing").toHaveLength(1);
});

it("gives claims that share a place to one verifier, whatever their files", async () => {
  const also = [{ file: "src/table.js", line: 1, quote: "v0 = 0;" }];
  const rows = (from) => [0, 1, 2, 3, 4, 5].map((n) => onRow(from + n));
  const claims = { "line-scan": rows(0), "cross-file": rows(6), security: [offByOne({ also })] };
  const server = await serve(({ name }) => claims[name] ?? []);
  const repository = cartRepository({}, { "src/table.js": table(12) });
  await reviewIn(repository, { ...server.options, level: "medium" });
  const withCart = verifiers(server).find(({ brief }) => brief.includes("The loop reads"));
  expect(withCart.brief).toContain("rated high: fault0");
  expect(withCart.brief).toMatch(/^3- .*i < items.*\n3\+ .*i <= items/m);
});

it.each([
  ["another fault with its slug", "high", {}, [false, true]],
  ["a lesser fault", "critical", {}, [false, true]],
  ["itself in other words", "high", { sameAs: "K1" }, [false]],
])("a skip, when the line next shows %s", async (_, severity, ruling, blocking) => {
  let found = offByOne({ severity });
  const server = await serve(
    () => [found],
    () => ruling,
  );
  const repository = cartRepository();
  await reviewIn(repository, server.options);
  await triage(
    { cwd: repository.cwd, env: repository.env },
    { finding: "F1", decision: "skip", reason: "Later" },
  );
  found = offByOne({ summary: "A null cart throws" });
  const report = await reviewIn(repository, { ...server.options, cache: false });
  expect(report.findings.map((finding) => finding.blocking).sort((a, b) => +a - +b)).toEqual(
    blocking,
  );
});

it("asks a finder at its cap to go on, twice at most, and sums the caps of lenses", async () => {
  let next = 0;
  const server = await serve(({ name }) =>
    name === "line-scan" ? Array.from({ length: 6 }, () => onRow(next++)) : [],
  );
  const repository = createRepository({ "a.txt": "a\n" }, { "src/table.js": table(30) });
  const report = await reviewIn(repository, { ...server.options, level: "medium" });
  expect(report.findings).toHaveLength(18);
  expect(report.passes[0].reason).toContain("cap of 6");
  const briefOf = (finder) => server.requests.findLast(({ name }) => name === finder).brief;
  expect(briefOf("line-scan")).toContain("src/table.js:12 fault11");
  expect(briefOf("mechanical-lenses")).toContain("at most 18 findings");
});

it("auto adds one finder for a risky file, and the report says so and names copies", async () => {
  const server = await serve(({ name }) => (name === "all-angles" ? [offByOne()] : []));
  const copy = "for(let i=0; i<=items.length; i++) {\n}\n";
  const repository = cartRepository(
    { "src/tax.js": copy, "test/tax.test.js": copy },
    { "middleware/auth.js": "export const allow = (user) => user.admin;\n" },
  );
  const report = await reviewIn(repository, server.options);
  expect(report.files.map(({ readBy }) => readBy)).toEqual([
    ["all-angles", "security"],
    ["all-angles"],
  ]);
  const text = renderText(report, { width: 300 });
  expect(text).toMatch(/auto chose low .*added security for boundary code in middleware\/auth.js/);
  expect(text).toContain("No test was found for the new code in middleware/auth.js.");
  expect(text).toMatch(/Copies +src\/tax.js:1\n/);
});

it.each([
  ['bus.on("paid", ship);', true],
  ["if (!seen.has(id)) {\n  await ship(id);\n  seen.add(id);\n}", true],
  ["orders.save(order);\nstock.update(item);", true],
  ["if (id) await show(id);", false],
])("the state angle on %j: %s", async (code, opens) => {
  const server = await startModelServer();
  await reviewIn(cartRepository({}, { "src/ship.js": `${code}\n` }), server.options);
  expect(server.requests[0].brief.includes("what outlives a call")).toBe(opens);
});

it("sends back a table of peers with a gap that is neither reported nor explained", async () => {
  const row = { file: "src/cart.js", peer: "src/order.js", status: "missing" };
  const peers = [
    { ...row, member: "audit" },
    { ...row, member: "close", reason: "It holds nothing open" },
  ];
  const server = await startModelServer((asked) => ({ ...finderAnswer(asked), peers }));
  await reviewIn(cartRepository(), server.options);
  const told = JSON.stringify(server.requests.at(-1).body.messages);
  expect(told.match(/peers: \w+ is missing/g)).toContain("peers: audit is missing");
  expect(told).not.toContain("close is missing");
});

it.each([
  ["spec.md", "in the repository", {}],
  ["(spec)", "that git ignores", { ".gitignore": "spec.md\n" }],
])("a requirement with no code stays open at %s, for a spec %s", async (file, _, base) => {
  const quote = "- The cart can be exported.";
  let found = [claim({ file: "(spec)", line: 1, quote, category: "spec" })];
  const server = await serve(() => found);
  const repository = cartRepository({ ...base, "spec.md": `# Cart\n\n${quote}\n` });
  const options = { ...server.options, spec: "spec.md" };
  const open = { findings: [{ file, line: 3, blocking: true }] };
  expect(await reviewIn(repository, options)).toMatchObject(open);
  found = [];
  repository.write({ "src/other.js": "export const other = 1;\n" });
  expect(await reviewIn(repository, options)).toMatchObject(open);
  expect(verifiers(server).at(-1).name).toBe("recheck");
});
