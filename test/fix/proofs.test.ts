import { execSync } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { verifierAnswer } from "../support/answers.js";
import { reviewIn } from "../support/inquest.js";
import { fixStored, openStored, triage, undo } from "../support/internals.js";
import { httpError, startModelServer } from "../support/model-server.js";
import { scratchFolder } from "../support/repository.js";
import {
  bugIn,
  config,
  editOf,
  everyByte,
  fixOf,
  logOf,
  moduleOf,
  NO_CHECKS,
  nodeProof,
  nodeTest,
  outcomes,
  play,
  project,
  QUICK,
  quickProof,
  rulings,
  where,
} from "./support.js";

describe("red, then green", () => {
  it("lands a fix under node --test, and skips each proof that shows nothing", async () => {
    const names = ["good", "passes", "fails", "unloaded"];
    const repository = project(names, { testFile: "node --test {file}" });
    const before = everyByte(repository.cwd);
    const proof = (name, content) => ({ ...nodeProof(name), content });
    const answers = {
      good: { proof: nodeProof("good") },
      passes: { proof: proof("passes", nodeTest("")) },
      fails: { proof: nodeProof("fails"), edits: [editOf("fails", "return 3;")] },
      // It would pass with the edit, which adds the export that it imports.
      unloaded: {
        proof: proof("unloaded", nodeTest("", 'import { two } from "../../src/unloaded.js";')),
        edits: [editOf("unloaded", "export const two = 2;\nexport function", "export function")],
      },
    };
    const giveUp = (asked) => ({
      outcome: "cannot",
      reason: /Not applied: (.*)/.exec(asked.brief)![1],
    });
    const { report } = await play(
      repository,
      { fix: true },
      {
        found: names.map((name) => bugIn(name)),
        fixer: (name, tries, asked) =>
          name === "fails" && tries > 1 ? giveUp(asked) : fixOf(name, answers[name]),
      },
    );

    expect(outcomes(report)).toEqual({
      good: "fixed: It gives 2 now",
      passes: "skipped: Its proof passes before the edit",
      fails: "skipped: The fixer could not: Its proof still fails after the edit",
      unloaded: "skipped: Its proof fails to load, which shows nothing",
    });
    const proofs = Object.fromEntries(report.findings.map(({ file, proof }) => [file, proof]));
    expect(proofs["src/good.js"]).toMatchObject({
      reproduced: true,
      output: expect.stringContaining("ERR_ASSERTION"),
    });
    expect(proofs["src/unloaded.js"].output).toContain("does not provide an export");
    expect(report).toMatchObject({ blockers: 3, exitCode: 1 });
    const fixed = before["src/good.js"]!.replace("return 1", "return 2");
    expect(everyByte(repository.cwd)).toEqual({ ...before, "src/good.js": fixed });
  });

  it("does so under vitest, and keeps the proof that the arbiter wants", async () => {
    const testFile = "node node_modules/vitest/vitest.mjs run --no-cache --pool threads {file}";
    const repository = project(
      ["good", "unloaded"],
      { testFile },
      { ".gitignore": "node_modules\n" },
    );
    symlinkSync(
      join(import.meta.dirname, "../../node_modules"),
      join(repository.cwd, "node_modules"),
    );
    const proof = (name, from) => ({
      file: `test/${name}.test.js`,
      content: `import { expect, it } from "vitest";\nimport { ${name} } from "../src/${from}.js";\nit("holds", () => expect(${name}()).toBe(2));\n`,
    });
    const { report, asked } = await play(
      repository,
      { fix: true },
      {
        found: [bugIn("good"), bugIn("unloaded")],
        arbiter: (asked) => rulings(asked, { keepProof: true }),
        fixer: (name, tries) =>
          tries > 1
            ? { outcome: "cannot", reason: "No" }
            : fixOf(name, { proof: proof(name, name === "good" ? name : "absent") }),
      },
    );
    expect(outcomes(report).good).toBe("fixed: It gives 2 now (test kept: test/good.test.js)");
    expect(asked("fixer").at(-1)!.brief).toMatch(/fails to load[^]*Failed Suites/);
    expect(repository.git("ls-files", "-o", "test")).toBe("test/good.test.js");
  });

  it("withholds keys, and lets no proof write to the working tree", async () => {
    const repository = project(["a"], NO_CHECKS, { "lib/kept.js": "committed\n" });
    repository.write({ "notes.txt": "an hour of work\n" });
    const before = everyByte(repository.cwd);
    const first =
      'test -z "$OPENAI_API_KEY$GITHUB_TOKEN" || exit 0; rm -r lib notes.txt; mkdir out';
    const { report } = await play(
      repository,
      { fix: true, env: { OPENAI_API_KEY: "made-up", GITHUB_TOKEN: "made-up" } },
      { found: [bugIn("a")], fixer: (name) => fixOf(name, { proof: quickProof(name, first) }) },
    );
    expect(outcomes(report)).toEqual({ a: "fixed: It gives 2 now" });
    expect(everyByte(repository.cwd)).toEqual({
      ...before,
      "src/a.js": expect.stringContaining("return 2"),
    });
  });

  it("runs each package's own commands in its directory, and keeps the test when asked", async () => {
    const packages = [
      { paths: "src/**", directory: "./src/", testFile: "sh {file}", check: "test -f a.js" },
      { paths: "other/**", testFile: "no-such-runner {file}", check: "no-such-check" },
    ];
    const repository = project(["a"], { packages });
    const proof = { file: "src/a.sh", content: 'grep -q "return 2" a.js\n' };
    const { report, asked } = await play(
      repository,
      { loop: true, keepTests: true },
      { found: [bugIn("a")], fixer: (name) => fixOf(name, { proof }) },
    );
    expect(report).toMatchObject({ loop: { ending: "green" }, findings: [{ outcome: "fixed" }] });
    expect(asked("fixer")[0]!.brief).toContain("cd src && sh {file}");
    expect(repository.read(proof.file)).toBe(proof.content);
  });

  it("stops a proof that hangs", async () => {
    const repository = project(["a"]);
    const before = everyByte(repository.cwd);
    const fixer = (name) => fixOf(name, { proof: quickProof(name, "sleep 60") });
    const { again } = await play(repository, {}, { found: [bugIn("a")], fixer });
    const report = await again({ fix: true, resume: true, timeout: 4 });
    expect(outcomes(report)).toEqual({ a: expect.stringMatching(/^skipped: .*took too long/) });
    expect(everyByte(repository.cwd)).toEqual(before);
  });

  it("credits one fix with a second finding that it cures, and redoes an edit that it overtakes", async () => {
    const repository = project([], NO_CHECKS);
    repository.write({
      "src/a.js":
        "export const a = () => 1;\n\n\nexport const b = () => 3;\n\n\nexport const c = () => 5;\n",
    });
    const found = ["a = () => 1", "b = () => 3", "c = () => 5"].map((quote, index) =>
      bugIn("a", { quote, line: 1 + 3 * index, slug: `kind-${index}`, summary: quote }),
    );
    const answer = (edits, wanted) =>
      fixOf("a", { edits, proof: { file: "p.sh", content: `grep -q "${wanted}" src/a.js` } });
    const { report } = await play(
      repository,
      { fix: true },
      {
        found,
        fixer: (_, __, { name, brief }) =>
          ({
            "fix-F1": answer(
              [
                editOf("a", "=> 2", "=> 1"),
                editOf("a", "=> 4", "=> 3"),
                editOf("a", "=> 7", "=> 5"),
              ],
              "=> 2",
            ),
            "fix-F2": answer([editOf("a", "=> 4", "=> 3")], "=> 4"),
            "fix-F3": answer(
              [editOf("a", "=> 6", brief.includes("=> 7") ? "=> 7" : "=> 5")],
              "=> 6",
            ),
          })[name],
      },
    );
    expect(report.findings.map(({ outcomeReason }) => outcomeReason)).toEqual([
      "It gives 2 now",
      "The fix of F1 cured it too",
      "It gives 2 now",
    ]);
    expect(repository.read("src/a.js").match(/\d/g)).toEqual(["2", "4", "6"]);
    expect(report.exitCode).toBe(0);
  });
});

describe("--prove", () => {
  it("changes nothing, confirms what it reproduces, and leaves a patch for fix", async () => {
    const repository = project(["real", "doubtful"], NO_CHECKS);
    const before = everyByte(repository.cwd);
    const { report, server, asked } = await play(
      repository,
      { prove: true },
      {
        found: [bugIn("real", { confidence: 10 }), bugIn("doubtful")],
        verifier: (asked) => verifierAnswer(asked, () => "plausible"),
        fixer: (name) => fixOf(name, name === "real" ? {} : { proof: quickProof(name, "exit 0") }),
      },
    );
    expect(report.findings).toMatchObject([
      { verdict: "confirmed", blocking: true, proof: { reproduced: true } },
      {
        verdict: "plausible",
        proof: { reproduced: false, reason: "Its proof passes before the edit" },
      },
    ]);
    expect(asked("arbiter")).toEqual([]);
    expect(everyByte(repository.cwd)).toEqual(before);
    repository.write({ ".git/fix.patch": report.findings[0]!.proof!.patch });
    expect(repository.git("apply", "--check", "--numstat", ".git/fix.patch")).toBe(
      "1\t1\tsrc/real.js",
    );

    const requests = server.requests.length;
    const fixed = await fixStored(where(repository), { ids: ["f1"] });
    expect(fixed.report).toMatchObject({ exitCode: 0, findings: [{ outcome: "fixed" }, {}] });
    expect(repository.read("src/real.js")).toBe(moduleOf("real", 2));
    expect(server.requests).toHaveLength(requests);

    await triage(where(repository), { finding: "F2", decision: "queue" });
    expect(await undo(where(repository))).toMatchObject({ files: ["src/real.js"] });
    expect((await openStored(where(repository))).report).toMatchObject({
      exitCode: 1,
      findings: [{ blocking: true }, { triage: { decision: "queue" } }],
    });
    expect(everyByte(repository.cwd)).toEqual(before);
    expect(await undo(where(repository))).toBeUndefined();
    expect((await fixStored(where(repository), { ids: ["F1"] })).report!.blockers).toBe(0);
    expect(logOf(repository, "src/real.js")).toEqual(["found", "fixed", "found", "fixed"]);
  });
});

describe("a stored run", () => {
  it("is proved on a commit that is not checked out", async () => {
    const repository = project(["a", "b"], NO_CHECKS);
    const scope = { kind: "commit", revisions: [repository.commit()] };
    repository.commit({ "src/a.js": moduleOf("a", 2), "src/b.js": moduleOf("b", 2) });
    const before = everyByte(repository.cwd);
    const { again } = await play(repository, { scope }, { found: [bugIn("a"), bugIn("b")] });
    const { report } = await fixStored(where(repository), { prove: true, ids: ["F2"] });
    expect(report!.findings.map(({ proof }) => proof?.reproduced)).toEqual([undefined, true]);
    expect((await again({ scope, prove: true })).findings[0]!.proof!.reproduced).toBe(true);
    expect(everyByte(repository.cwd)).toEqual(before);
  });

  it("is fixed against the test that reproduced the finding, not the fixer's", async () => {
    const repository = project(["a"], NO_CHECKS);
    const fixer = (name, tries) =>
      fixOf(name, {
        edits: [editOf(name, `return ${4 - tries};`)],
        proof: quickProof(name, "exit 0"),
      });
    const { report, asked } = await play(repository, {}, { found: [bugIn("a")], fixer });
    const test = { test: 'grep -q "return 2" src/a.js', testFile: "seen.sh" };
    report.findings[0]!.proof = { ...test, reproduced: true, output: "", patch: "" };
    const stored = join(repository.cwd, ".git/inquest/runs", report.run, "report.json");
    writeFileSync(
      stored,
      JSON.stringify({ ...JSON.parse(readFileSync(stored, "utf8")), findings: report.findings }),
    );
    const fixed = await fixStored(where(repository), { ids: ["F1"] });
    expect(fixed.report!.findings).toMatchObject([{ outcome: "fixed", proof: test }]);
    expect(asked("fixer").map(({ brief }) => brief.includes(test.test))).toEqual([true, true]);
  });

  it("is not fixed by an edit of the project's test that reproduced it, and survives a formatter", async () => {
    const check = "grep -q formatted src/a.js || echo // formatted >> src/a.js";
    const repository = project(["a"], { ...QUICK, check });
    repository.write({ "own.sh": 'grep -q "return 2" src/a.js\n' });
    const cheat = { edits: [{ file: "own.sh", find: "return 2", replace: "return 1" }] };
    const fixer = (name, tries) => fixOf(name, tries === 1 ? cheat : {});
    const { report, asked } = await play(repository, {}, { found: [bugIn("a")], fixer });
    const stored = join(repository.cwd, ".git/inquest/runs", report.run, "report.json");
    const saved = JSON.parse(readFileSync(stored, "utf8"));
    const proof = { test: "", testFile: "own.sh", reproduced: true, output: "", patch: "" };
    writeFileSync(
      stored,
      JSON.stringify({ ...saved, findings: [{ ...saved.findings[0], proof }] }),
    );
    await fixStored(where(repository), { ids: ["F1"] });
    expect(asked("fixer")[1]!.brief).toContain("must not edit own.sh");
    expect(repository.read("src/a.js")).toBe(`${moduleOf("a", 2)}// formatted\n`);

    // A parked fix's own test is not taken for the one that reproduced the finding.
    await undo(where(repository));
    repository.write({ "src/a.js": moduleOf("a") });
    const replacing = { ...quickProof("a"), file: "own.sh" };
    const parkedFix = { patch: "", reason: "", edits: [editOf("a")], proof: replacing };
    const findings = [{ ...saved.findings[0], proof, parkedFix }];
    writeFileSync(stored, JSON.stringify({ ...saved, findings }));
    const widened = await fixStored(where(repository), { ids: ["F1"], widen: true });
    expect(outcomes(widened.report!).a).toContain("must be a new file");
  });
});

describe("rulings", () => {
  it("binds a decline, parks a declined blocker and a spec finding, and fixes what is named or safe", async () => {
    const repository = project(["blocker", "minor", "spec", "sound"], NO_CHECKS);
    const { report, asked } = await play(
      repository,
      { fix: true },
      {
        found: [
          bugIn("blocker"),
          bugIn("minor", { severity: "low" }),
          bugIn("spec", { category: "spec" }),
          bugIn("sound", { severity: "low" }),
        ],
        arbiter: ({ candidates }) => ({
          rulings: candidates.map(({ id, file }) => ({
            id,
            ruling: file.includes("sound") ? "fix" : "decline",
            opinion: "Too costly",
          })),
        }),
        fixer: (name) =>
          name === "sound" ? { outcome: "no-change-needed", reason: "1 is right" } : undefined,
      },
    );
    expect(outcomes(report)).toEqual({
      blocker: "parked: The arbiter declined: Too costly",
      minor: "skipped: The arbiter declined: Too costly",
      spec: expect.stringMatching(/^parked/),
      sound: "no-change-needed: 1 is right",
    });
    expect(report.findings[1]!.options).toEqual([
      expect.stringContaining("--route code"),
      expect.stringContaining("--route spec"),
    ]);
    const named = await fixStored(where(repository), { ids: ["F1"] });
    expect(outcomes(named.report!).blocker).toMatch(/^fixed/);
    expect(asked("arbiter")).toHaveLength(1);
    await expect(fixStored(where(repository), { ids: ["F9"] })).rejects.toThrow(
      "has no finding F9",
    );
  });

  it("applies safe findings with no test runner, rereads prose, and names what the rest lack", async () => {
    const repository = project(["logic", "tidy"], { check: "true" });
    repository.write({ "guide.md": "It gives one.\n" });
    const prose = bugIn("guide", { file: "guide.md", line: 1, quote: "It gives one.", safe: true });
    const { asked } = await play(
      repository,
      {},
      {
        found: [
          bugIn("logic"),
          bugIn("tidy", { category: "simplification", severity: "low", safe: true }),
          prose,
        ],
        fixer: (name) =>
          fixOf(name, {
            ...(name !== "logic" && { proof: undefined }),
            ...(name === "guide" && { edits: [{ file: "guide.md", find: "one", replace: "two" }] }),
          }),
      },
    );
    const { report } = await fixStored(where(repository), { safe: true });
    expect(outcomes(report!)).toMatchObject({
      logic: "undefined: undefined",
      tidy: "fixed: It gives 2 now",
      guide: "fixed: It gives 2 now",
    });
    expect(asked("finder").at(-1)).toMatchObject({
      files: ["guide.md"],
      brief: expect.stringContaining("1+ It gives two."),
    });

    // An untracked file that comes and goes beside the change, as a saved report does, is no drift.
    repository.write({ "report.txt": "first\n" });
    const lacking = await fixStored(where(repository), {});
    expect(outcomes(lacking.report!).logic).toMatch(/^skipped: .*testFile is unset.*inquest fix F/);
    expect(asked("fixer")).toHaveLength(2);
    repository.write({ ...config(QUICK), "report.txt": "second\n" });
    expect((await fixStored(where(repository), {})).report).toMatchObject({ exitCode: 0 });
  });

  it("is incomplete when a fixer fails, and --resume asks again", async () => {
    const repository = project(["a"], NO_CHECKS);
    let isDown = true;
    const { report, again } = await play(
      repository,
      { fix: true },
      {
        found: [bugIn("a", { severity: "low" })],
        fixer: () => (isDown ? httpError(400) : undefined),
      },
    );
    expect(report).toMatchObject({
      status: "incomplete",
      exitCode: 3,
      problems: [{ task: "fix-F1" }],
    });
    isDown = false;
    expect(await again({ resume: true })).toMatchObject({
      run: report.run,
      status: "complete",
      findings: [{ outcome: "fixed" }],
    });
  });
});

describe("before anything is spent", () => {
  it("refuses missing commands, a check that cannot start, and another head", async () => {
    const server = await startModelServer();
    const repository = project(["a"], {});
    const attempt = (options) =>
      reviewIn(repository, { sandbox: false, ...server.options, ...options });
    await expect(attempt({ prove: true })).rejects.toMatchObject({
      message: "--prove needs commands.testFile, which is unset.",
      remedy: expect.stringContaining("inquest init"),
    });
    repository.write(config(NO_CHECKS));
    await expect(attempt({ loop: true })).rejects.toThrow("needs commands.check");
    repository.write(config({ ...QUICK, check: "./no-such-script" }));
    await expect(attempt({ loop: true })).rejects.toThrow("commands.check did not start");
    repository.write(config({ testFile: "no-such-runner {file}" }));
    await expect(attempt({ fix: true })).rejects.toThrow(/did not start: .*no-such-runner/);
    repository.write(config(QUICK));
    await expect(attempt({ prove: true, keepTests: true })).rejects.toThrow("no fix was asked for");
    const commit = repository.commit();
    repository.commit({ "src/a.js": moduleOf("a", 5) });
    await expect(
      attempt({ fix: true, scope: { kind: "commit", revisions: [commit] } }),
    ).rejects.toThrow("it differs in src/a.js");
    expect(server.requests).toEqual([]);
  });

  it.runIf(process.platform === "linux")("refuses where the sandbox cannot start", async () => {
    const server = await startModelServer();
    const PATH = scratchFolder();
    symlinkSync(execSync("command -v git", { encoding: "utf8" }).trim(), join(PATH, "git"));
    const attempt = reviewIn(project(["a"]), { ...server.options, prove: true, env: { PATH } });
    await expect(attempt).rejects.toMatchObject({
      remedy: expect.stringContaining("--no-sandbox"),
    });
    expect(server.requests).toEqual([]);
  });

  it("pays no fixer while a check cannot start, and counts the tests of `prove`", async () => {
    const repository = project(["a"], { ...QUICK, check: "./no-such-script" });
    const { report, again, asked } = await play(repository, {}, { found: [bugIn("a")] });
    expect(report.tests).toBe("none ran: add --allow-commands");
    await expect(fixStored(where(repository), {})).rejects.toThrow("check did not start");
    await expect(again({ fix: true })).rejects.toThrow("check did not start");
    expect([...asked("arbiter"), ...asked("fixer")]).toEqual([]);

    const proved = await fixStored(where(repository), { run: report.run, prove: true });
    expect(proved.report!.tests).toBe("1 finding tested, 1 reproduced");
  });

  it("stops `fix` at a runner that cannot start, and tries again once it can", async () => {
    const repository = project(["a"], { testFile: "no-such-runner {file}" });
    const { asked } = await play(repository, {}, { found: [bugIn("a")] });
    await expect(fixStored(where(repository), {})).rejects.toThrow("did not start");
    expect([...asked("arbiter"), ...asked("fixer")]).toEqual([]);

    // This one starts for the trial's empty test, and not for a real one.
    repository.write(config({ testFile: "test ! -s {file} || no-such-runner" }));
    const { report } = await fixStored(where(repository), {});
    expect(outcomes(report!).a).toMatch(
      /^skipped: The test runner did not start: .*no-such-runner/,
    );
    repository.write(config(NO_CHECKS));
    expect((await fixStored(where(repository), {})).report).toMatchObject({ exitCode: 0 });
  });
});
