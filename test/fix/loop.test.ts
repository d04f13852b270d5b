import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { noise } from "../checks/secrets-samples.js";
import { openStored, triage, undo } from "../support/internals.js";
import { toolCall } from "../support/model-server.js";
import { scratchFolder } from "../support/repository.js";
import {
  bugIn,
  config,
  editOf,
  fixOf,
  logOf,
  moduleOf,
  nodeTest,
  outcomes,
  play,
  project,
  QUICK,
  quickProof,
  rulings,
  where,
} from "./support.js";

const loop = { loop: true };
const quality = { category: "design", severity: "medium" };
const again = (name, fields = {}) => bugIn(name, { quote: "return 2;", ...fields });
const touchUp = (name) =>
  fixOf(name, { edits: [editOf(name, "return 2; // sure", "return 2;")], proof: undefined });

describe("green", () => {
  it("reviews its fixes no deeper than the level that was named", async () => {
    const { report, asked } = await play(
      project(["a"]),
      { ...loop, level: "inline" },
      { found: [bugIn("a")] },
    );
    expect(report.loop).toMatchObject({ ending: "green" });
    expect(asked("finder").map(({ name }) => name)).toEqual(
      Array(2).fill(expect.stringContaining("inline")),
    );
  });

  it("shows the review of a fix the functions that the fix calls, without secrets", async () => {
    const password = noise("beside a fix", 24);
    const repository = project(["a"], QUICK, {
      // In a tree this large, only the fix's edit of b.js brings the password into view.
      ...Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`more/${index}.txt`, "a"])),
      ".pgpass": "db:5432:shop:ann:sunflower\n",
      "src/b.js": `${moduleOf("b")}const password = "${password}";\n`,
      "src/due.js": moduleOf("due", `3 - 2 || "${password}"`),
    });
    // The proof passes only where the secret file is absent under its new name too.
    repository.git("mv", ".pgpass", "pgpass.bak");
    const proof = quickProof("a", "test -e pgpass.bak && exit 1");
    const edits = [
      editOf("b", 'import { a } from "./a.js";\nexport function', "export function"),
      editOf("a", "return 2 * due();"),
      editOf("a", 'import { due } from "./due.js";\nexport function', "export function"),
    ];
    const { asked } = await play(repository, loop, {
      found: [bugIn("a")],
      fixer: () => fixOf("a", { edits, proof }),
    });
    expect(asked("finder")[1]!.brief).toMatch(/settled findings/);
    expect(asked("finder")[1]!.brief).toMatch(
      /src\/due.js:\n1 .*\n2 +return 3 - 2 \|\| "\[secret masked\]";/,
    );
  });

  it("fixes in batches of the display cap, and reviews only each batch's edits", async () => {
    const names = ["a", "b", "c", "d", "e"];
    const repository = project(names);
    const { report, asked } = await play(repository, loop, {
      found: names.map((name) => bugIn(name)),
    });
    expect(report).toMatchObject({
      exitCode: 0,
      status: "complete",
      loop: { ending: "green", rounds: 2 },
    });
    const [, second, third] = asked("finder");
    expect([second!.files.length, third!.files]).toEqual([4, ["src/e.js"]]);
    expect(second!.brief).toMatch(
      /\[fixed\] src\/a.js:2 wrong-a[^]*\[known\] src\/e.js[^]*2- {3}return 1;\n2\+ {3}return 2;/,
    );
    expect(asked("arbiter").at(-1)!.brief).toContain("These fixes change 10 lines");
    expect(report.usage.byRole.fixer!.requests).toBe(5);
  });

  it("counts only new failures on a red baseline, and narrows a red batch to one edit", async () => {
    const names = ["a", "breaks", "c"];
    const repository = project(
      names,
      { ...QUICK, check: "node test/all.test.js" },
      {
        "test/all.test.js": `${nodeTest("assert.ok(breaks() < 2);", 'import { breaks } from "../src/breaks.js";')}test("old", () => assert.fail());\n`,
      },
    );
    const { report, asked } = await play(repository, loop, {
      found: names.map((name) => bugIn(name)),
    });
    expect(outcomes(report)).toEqual({
      a: "fixed: It gives 2 now",
      breaks: "parked: The edit broke the checks: holds",
      c: "fixed: It gives 2 now",
    });
    expect(repository.read("src/breaks.js")).toBe(moduleOf("breaks"));
    expect(
      asked("fixer")
        .filter(({ name }) => name === "fix-F2")
        .map(({ brief }) => brief.includes("broke the checks")),
    ).toEqual([false, true]);
    expect(report.notes.join()).toMatch(/failed before the fixes.*: old/);
    expect(report).toMatchObject({ exitCode: 1, loop: { ending: "waiting" } });
  });

  it("lets the arbiter shrink one fix and back another out from under a third", async () => {
    const repository = project([]);
    const lines = ["one", "two", "three"].map(
      (name) => `export const ${name} = 1;\n// a\n// b\n// c\n// d\n// e\n// f\n`,
    );
    repository.write({ "src/a.js": lines.join("") });
    const found = ["one", "two", "three"].map((name, index) =>
      bugIn("a", {
        ...quality,
        quote: `${name} = 1`,
        line: 1 + 7 * index,
        slug: name,
        summary: name,
      }),
    );
    const { report } = await play(repository, loop, {
      found,
      fixer: (_, __, { brief }) => {
        const name = /design: (\w+)/.exec(brief)![1];
        return fixOf("a", {
          proof: undefined,
          edits: [editOf("a", `${name} = ${brief.includes("smaller") ? 2 : 2222}`, `${name} = 1`)],
        });
      },
      arbiter: () => ({
        revisit: [
          { id: "F1", ruling: "back-out", opinion: "Not worth it" },
          { id: "F2", ruling: "shrink", opinion: "Too long" },
        ],
      }),
    });
    expect(repository.read("src/a.js").match(/\d+/g)).toEqual(["1", "2", "2222"]);
    expect(report.findings.map(({ outcome }) => outcome)).toEqual(["skipped", "fixed", "fixed"]);
    expect(report.loop!.ending).toBe("green");
  });
});

describe("what green rests on", () => {
  const lint = "sh lint.sh";
  const test = "grep -q 'return 1' src/kept.js";
  const base = {
    "lint.sh": 'echo "src/old.js:1:1: error unused"; exit 1\n',
    "src/kept.js": moduleOf("kept"),
  };

  it("is not a red command that may have stopped early, until its steps are listed", async () => {
    const repository = project(["a", "tidy"], { ...QUICK, check: `${lint} && ${test}` }, base);
    const { report, again } = await play(repository, loop, {
      found: [bugIn("a"), bugIn("tidy", quality)],
    });
    expect(report).toMatchObject({ exitCode: 3, loop: { ending: "stopped" } });
    expect(report.loop!.reason).toContain("may have stopped early");
    expect(outcomes(report)).toMatchObject({
      a: "fixed: It gives 2 now",
      tidy: expect.stringMatching(/^skipped: Only the checks can judge/),
    });
    expect(repository.read("src/tidy.js")).toBe(moduleOf("tidy"));

    repository.write(config({ ...QUICK, check: [lint, test] }));
    expect((await again({ resume: true })).loop!.ending).toBe("green");
  });

  it("compares each command of a list with itself", async () => {
    const check = [lint, "grep -q 'return 1' src/b.js"];
    const repository = project(["a", "b"], { ...QUICK, check }, base);
    const { report } = await play(repository, loop, { found: [bugIn("a"), bugIn("b")] });
    expect(report.findings.map(({ outcome }) => outcome)).toEqual(["fixed", "parked"]);
  });

  it("judges each package by its own checks", async () => {
    const packages = [
      { paths: "src/a.js", check: "true" },
      { paths: "src/tidy.js", check: "false lint" },
      { paths: "src/kept.js", check: "grep -q lint src/kept.js" },
    ];
    const commands = { testFile: QUICK.testFile, packages };
    const repository = project(["a", "tidy"], commands, { "src/kept.js": "// lint\n" });
    const { report } = await play(
      repository,
      { fix: true },
      {
        found: [bugIn("tidy", quality)],
      },
    );
    expect(report.findings[0]!.outcomeReason).toContain("the checks prove nothing");

    const { again } = await play(repository, loop, { found: [] });
    repository.write({ "src/kept.js": "// broken\n" });
    expect((await again({ resume: true })).loop!.reason).toContain("not seen before the edits");
  });

  it("includes a review and a check of a hand edit outside the change", async () => {
    const repository = project(["a"], { ...QUICK, check: test }, base);
    const { report, again, asked } = await play(repository, loop, {
      found: [bugIn("a")],
      later: (review) => {
        if (review === 1) repository.write({ "src/new.js": moduleOf("added") });
        return [];
      },
    });
    expect(report.loop!.ending).toBe("green");
    expect(asked("finder").at(-1)!.files).toEqual(["src/new.js"]);

    repository.write({ "src/kept.js": moduleOf("kept", 3) });
    expect(await again({ resume: true })).toMatchObject({
      exitCode: 3,
      loop: { reason: expect.stringContaining("not seen before the edits") },
    });
    expect(asked("finder").at(-1)!.files).toEqual(["src/kept.js"]);
  });
});

describe("waiting", () => {
  it("tells a second fault of one kind in one function from the first, and doubts a fix by hand", async () => {
    const repository = project([]);
    const source = "export function a(x, y) {\n  use(x.id);\n  use(y.id);\n}\n";
    repository.write({ "src/a.js": source });
    const unguarded = (name, line, quote = `use(${name}.id);`) =>
      bugIn("a", { line, quote, summary: `${name} can be null` });
    const { report, again } = await play(repository, loop, {
      found: [unguarded("x", 2)],
      later: (review) => [unguarded("y", 3, review > 1 ? "use(y.key);" : undefined)],
      fixer: (name, tries) =>
        tries > 1
          ? { outcome: "cannot", reason: "No" }
          : fixOf(name, {
              proof: { file: "p.sh", content: "grep -qF x?.id src/a.js" },
              edits: [editOf(name, "x?.id", "x.id")],
            }),
    });
    expect(report.findings).toMatchObject([
      { summary: "x can be null", outcome: "fixed" },
      { summary: "y can be null", outcome: "parked" },
    ]);
    expect(report.findings[1]!.inFix).toBeUndefined();

    repository.write({ "src/a.js": repository.read("src/a.js").replace("y.id", "y.key") });
    await triage(where(repository), { finding: "F2", decision: "fixed" });
    expect(await again({ resume: true })).toMatchObject({
      blockers: 1,
      findings: [{}, { blocking: true }],
    });
  });

  it("retries a fix that is found again once, then parks it", async () => {
    const repository = project(["a"]);
    const { report, asked } = await play(repository, loop, {
      found: [bugIn("a", quality)],
      later: () => [again("a", quality)],
      fixer: (name, tries) => (tries > 1 ? touchUp(name) : undefined),
    });
    expect(asked("fixer")).toHaveLength(2);
    expect(report).toMatchObject({
      exitCode: 0,
      loop: { ending: "waiting" },
      findings: [{ id: "F1", outcome: "parked" }],
    });
  });

  it("goes on through triage and --resume, and reviews what the user edited by hand", async () => {
    const repository = project(["code", "hand", "spec"]);
    const spec = join(scratchFolder(), "spec.md");
    writeFileSync(spec, "Each function returns 2.\n");
    const { report, again, asked } = await play(
      repository,
      { ...loop, spec },
      {
        found: [
          bugIn("code", { category: "spec" }),
          bugIn("hand"),
          bugIn("spec", { category: "spec" }),
        ],
        arbiter: (asked) => rulings(asked, { ruling: "decline" }),
      },
    );
    expect(report).toMatchObject({
      exitCode: 1,
      loop: { ending: "waiting", reason: "F1, F2, F3 need you" },
    });
    repository.write({ "src/hand.js": moduleOf("hand", 2) });
    appendFileSync(spec, "The one named spec may return 1.\n");
    for (const [finding, decision] of [
      ["F1", "route-code"],
      ["F2", "fixed"],
      ["F3", "route-spec"],
    ] as const) {
      await triage(where(repository), { finding, decision });
    }

    const resumed = await again({ resume: true });
    expect(resumed).toMatchObject({ run: report.run, exitCode: 0, loop: { ending: "green" } });
    expect(resumed.findings.map(({ outcome }) => outcome)).toEqual(["fixed", "parked", "routed"]);
    expect(
      asked("finder")
        .slice(1)
        .map(({ files }) => files),
    ).toEqual([["src/hand.js"], ["src/code.js"]]);
  });
});

describe("stopped", () => {
  it("when a whole pass finds a fixed finding again", async () => {
    const repository = project(["a", "untouched"]);
    const options = { ...loop, scope: { kind: "uncommitted" } } as const;
    const { report, asked } = await play(repository, options, {
      found: [bugIn("a")],
      arbiter: () => ({ wholePass: true }),
      later: (review) => (review === 2 ? [again("a", { summary: "Still wrong" })] : []),
    });
    expect(asked("finder").at(-1)!.files).toHaveLength(2);
    expect(report).toMatchObject({
      exitCode: 1,
      loop: { ending: "stopped", reason: "a whole pass found F1 again after its fix" },
    });
  });

  it("when an answered question returns", async () => {
    const repository = project(["a"]);
    const spec = { category: "spec", severity: "medium" };
    const { again: resume } = await play(repository, loop, {
      found: [bugIn("a", spec)],
      later: () => [again("a", spec)],
    });
    await triage(where(repository), { finding: "F1", decision: "route-code" });
    expect(await resume({ resume: true })).toMatchObject({
      exitCode: 3,
      loop: { ending: "stopped", reason: "F1 came back after you had answered it" },
    });
  });

  it("when a fourth round brings new findings, which go when the fixes are undone", async () => {
    const repository = project(["a"]);
    const { report } = await play(repository, loop, {
      found: [bugIn("a", quality)],
      later: (review) => [
        bugIn("a", { ...quality, quote: `return ${review + 1};`, slug: `fault-${review}` }),
      ],
      fixer: (name, tries) =>
        fixOf(name, {
          proof: undefined,
          edits: [editOf(name, `return ${tries + 1};`, `return ${tries};`)],
        }),
    });
    expect(report.findings.map(({ id }) => id)).toEqual(["F1", "F2", "F3", "F4", "F5"]);
    expect(report).toMatchObject({
      exitCode: 3,
      candidates: 5,
      loop: { ending: "stopped", rounds: 4, reason: "round 4 still brought F5" },
    });

    await undo(where(repository));
    const undone = (await openStored(where(repository))).report!;
    expect(undone).toMatchObject({ exitCode: 0, findings: [{ id: "F1", quote: "  return 1;" }] });
    expect([undone.findings[0]!.outcome, undone.dropped.length]).toEqual([undefined, 4]);
    expect(logOf(repository, "src/a.js")).toEqual(["found", "fixed", "found"]);
  });

  it("when the budget ends, and --resume takes it to green", async () => {
    const cast = { found: [bugIn("a", { severity: "medium" })] };
    const { report, again } = await play(
      project(["a"]),
      { loop: true, budgetTokens: 200_000 },
      {
        ...cast,
        fixer: (name, _, asked) =>
          toolCall(asked, "submit", fixOf(name), { prompt_tokens: 200_000 }),
      },
    );
    expect(report).toMatchObject({
      exitCode: 3,
      status: "incomplete",
      loop: { ending: "stopped", reason: expect.stringContaining("budget") },
    });
    expect(await again({ resume: true })).toMatchObject({
      exitCode: 0,
      status: "complete",
      loop: { ending: "green" },
    });
  });
});
