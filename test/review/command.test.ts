import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { UsageError } from "../../src/index.js";
import { cartRepository, finding, offByOne } from "../support/cart.js";
import { inquest, reviewIn } from "../support/inquest.js";
import { openStored } from "../support/internals.js";
import { startModelServer } from "../support/model-server.js";
import { scratchFolder, writeFiles } from "../support/repository.js";

/** For calls that store nothing. */
const untouched = cartRepository();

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
    const model = ["--model", "openai:gpt-4o", "--base-url", server.options.baseUrl];
    const plan = (await inquest(repository, ["--dry-run", ...model, "--format", "json"])).json();
    expect(plan).toMatchObject({ level: "low", tasks: [{ name: "all-angles" }] });
    expect(plan.estimate.costUsd).toBeGreaterThan(0);
    expect(server.requests).toEqual([]);
    await expect(openStored(repository)).rejects.toThrow("no run yet");
  });

  it.each([
    [["--levle", "low"], "Did you mean --level"],
    [["--staged", "--since", "HEAD"], "two scopes"],
    [["--since", "HEAD", "--base", "main"], "--base and --since are two scopes"],
  ])("exits 2 for %j", async (args, message) => {
    const { code, stderr } = await inquest(untouched, args);
    expect(stderr).toContain(message);
    expect(code).toBe(2);
  });

  it("validates any reviewer's answer, on the axes that are given", async () => {
    const repository = untouched;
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
    [{ requireModel: true }],
  ])("refuses %j", async (options) => {
    await expect(reviewIn(untouched, options)).rejects.toBeInstanceOf(UsageError);
  });

  it("blocks on a medium finding only from failOn medium down", async () => {
    const server = await startModelServer(
      finding({ "all-angles": [offByOne({ severity: "medium" })] }),
    );
    const repository = cartRepository();
    for (const [failOn, exitCode] of Object.entries({ medium: 1, high: 0, never: 0 })) {
      const report = await reviewIn(repository, { ...server.options, failOn, resume: true });
      expect(report.exitCode).toBe(exitCode);
    }
  });
});
