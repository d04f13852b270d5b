import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { UsageError } from "../../src/index.js";
import { cartRepository, finding, offByOne } from "../support/cart.js";
import { inquest, reviewIn } from "../support/inquest.js";
import { startModelServer } from "../support/model-server.js";
import { scratchFolder, writeFiles } from "../support/repository.js";

describe("the command", () => {
  it("prints the report on stdout and progress on stderr, and `show` repeats it", async () => {
    const server = await startModelServer(finding({ "all-angles": [offByOne()] }));
    const repository = cartRepository();
    const reviewed = await inquest(repository, server.flags);
    expect(reviewed.code).toBe(1);
    expect(reviewed.stdout).toContain("src/cart.js:3");
    expect(reviewed.stderr).toMatch(/Estimate: 1 task[^]*verifier: answered/);

    const elsewhere = { ...repository, cwd: scratchFolder() };
    const shown = await inquest(elsewhere, [
      "show",
      "-C",
      repository.cwd,
      "--output",
      join(elsewhere.cwd, "report.txt"),
    ]);
    expect(shown.code).toBe(1);
    expect(readFileSync(join(elsewhere.cwd, "report.txt"), "utf8")).toBe(reviewed.stdout);
    expect(repository.git("status", "--porcelain")).toBe("M src/cart.js");
  });

  it("plans with --dry-run, with no key, no call and no run", async () => {
    const repository = cartRepository();
    const server = await startModelServer();
    const args = [
      "--dry-run",
      "--model",
      "openai:gpt-4o",
      "--base-url",
      server.options.baseUrl,
      "--format",
      "json",
    ];
    const plan = (await inquest(repository, args)).json();
    expect(plan).toMatchObject({ level: "low", tasks: [{ name: "all-angles" }] });
    expect(plan.estimate.costUsd).toBeGreaterThan(0);
    expect(server.requests).toEqual([]);
    expect((await inquest(repository, ["show"])).stderr).toContain("no run yet");
  });

  it.each([
    [["--levle", "low"], "Did you mean --level"],
    [["--staged", "--since", "HEAD"], "two scopes"],
    [["--require-model"], "no model is named"],
    [["--output", "missing/report.md"], "does not exist"],
  ])("exits 2 for %j", async (args, message) => {
    const { code, stderr } = await inquest(cartRepository(), args);
    expect(stderr).toContain(message);
    expect(code).toBe(2);
  });

  it("validates any reviewer's answer, on the axes that are given", async () => {
    const repository = cartRepository();
    const folder = scratchFolder();
    writeFiles(folder, {
      "files.json": (await inquest(repository, ["files"])).stdout,
      "rules.json": JSON.stringify({ selectedRules: [{ id: "SE-001" }] }),
      "answer.json": JSON.stringify({
        fileCoverage: [{ path: "src/cart.js", verdict: "reviewed" }],
      }),
    });
    const validate = (...more) =>
      inquest({ ...repository, cwd: folder }, [
        "validate",
        "answer.json",
        "--coverage",
        "files.json",
        ...more,
      ]);
    expect((await validate()).code).toBe(0);
    expect(await validate("--criteria", "rules.json")).toMatchObject({
      code: 1,
      stdout: "ruleCoverage: no row for SE-001\n",
    });
  });

  it("finds the faults planted in the example of `npm start`", () => {
    const output = execFileSync(process.execPath, ["scripts/start.js"], {
      encoding: "utf8",
      stdio: "pipe",
    });
    expect(output).toContain("src/receipt.ts:5");
    expect(output).toContain("src/badge.ts:4");
  });
});

describe("the library", () => {
  it.each([
    [{ level: "extreme" }],
    [{ failon: "low" }],
    [{ scope: { kind: "commit" } }],
    [{ model: "nobody:x" }],
  ])("refuses %j", async (options) => {
    await expect(reviewIn(cartRepository(), options)).rejects.toBeInstanceOf(UsageError);
  });

  it.each([
    ["medium", 1],
    ["high", 0],
    ["never", 0],
  ])("with failOn %s gives exit code %i for a medium finding", async (failOn, exitCode) => {
    const server = await startModelServer(
      finding({ "all-angles": [offByOne({ severity: "medium" })] }),
    );
    expect((await reviewIn(cartRepository(), { ...server.options, failOn })).exitCode).toBe(
      exitCode,
    );
  });
});
