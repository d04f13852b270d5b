import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import type { ReviewOptions } from "../../src/index.js";
import { type Asked, parseBrief, usualAnswer } from "../support/answers.js";
import { scratchFolder, type TestRepository } from "../support/repository.js";
import {
  afterThisFile,
  cartRepository,
  KEY,
  reviewAfresh,
  rightAnswer,
  startRecorder,
} from "./fixture.js";

const STAND_IN = `"${process.execPath}" "${fileURLToPath(new URL("stand-in.js", import.meta.url))}"`;

const atEnd = afterThisFile();
let repository: TestRepository;
/** Holds git and the stand-in alone, so that no real agent can be found. */
let PATH: string;

beforeAll(() => {
  repository = cartRepository({}, { ".claude/settings.json": "{}\n" });
  PATH = scratchFolder("bin");
  const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  symlinkSync(git, join(PATH, "git"));
  writeFileSync(join(PATH, "claude"), `#!/bin/sh\nexec ${STAND_IN} "$@"\n`, { mode: 0o755 });
});

type Program = (asked: Asked) => { stdout?: string; stderr?: string; code?: number } | undefined;

/** A program that gives nothing hangs. */
async function reviewWith(model: string, program: Program, options: ReviewOptions = {}) {
  const { url, requests } = await startRecorder(({ body }, response) => {
    const output =
      body.args[0] === "auth"
        ? {
            stdout: JSON.stringify({
              loggedIn: body.variables.includes("CLAUDE_CODE_OAUTH_TOKEN"),
            }),
          }
        : program(parseBrief(body.brief));
    if (output) response.end(JSON.stringify(output));
  }, atEnd);
  const env = { PATH, STAND_IN_URL: url, SOME_TOKEN: KEY, ...options.env };
  const report = await reviewAfresh(repository, { model, ...options, env });
  return { report, runs: requests.map(({ body }) => body) };
}

describe.concurrent("exec", () => {
  const model = `exec:${STAND_IN}`;

  test("gets the whole brief on stdin, and answers on stdout", async () => {
    const { report, runs } = await reviewWith(model, (asked) => ({
      stdout: `Here it is:\n${JSON.stringify(rightAnswer(asked))}`,
    }));
    expect(report).toMatchObject({ status: "complete", findings: [{ verdict: "confirmed" }] });
    expect(report.usage).toMatchObject({ requests: 2, costUsd: null });
    expect(runs[0]!.cwd).toBe(repository.cwd);
    expect(runs[0]!.brief).toMatch(
      /cart\.js.*JSON Schema.*"fileCoverage".*\nAnswer for: [^\n]*\n?$/s,
    );
  });

  test.each<[string, Program, string, ReviewOptions?]>([
    ["prints prose", () => ({ stdout: "Fine." }), "no JSON object"],
    ["crashes", () => ({ code: 4, stderr: `Bad ${KEY}` }), "code 4: Bad <SOME_TOKEN>"],
    ["floods", () => ({ stdout: "x".repeat(5e6) }), "limit of 4 MB"],
    ["hangs", () => undefined, "--timeout", { timeout: 1 }],
  ])("fails its task when it %s", async (_, program, cause, options) => {
    const { report } = await reviewWith(model, program, options);
    expect(report).toMatchObject({ status: "incomplete", exitCode: 3 });
    expect(JSON.stringify(report.problems)).toContain(cause);
  });
});

describe.concurrent("claude-code", () => {
  const result = (fields: object) => ({
    stdout: JSON.stringify({ type: "result", subtype: "success", is_error: false, ...fields }),
  });

  test("runs read-only, in a checkout without the change's agent settings", async () => {
    const usage = { input_tokens: 10, cache_read_input_tokens: 900, output_tokens: 5 };
    const { report, runs } = await reviewWith("claude-code:opus", (asked) =>
      result({ structured_output: rightAnswer(asked), usage, total_cost_usd: 0.25 }),
    );
    expect(report).toMatchObject({ status: "complete", findings: [{ verdict: "confirmed" }] });
    expect(report.usage).toMatchObject({ inputTokens: 1820, cachedTokens: 1800, costUsd: 0.5 });
    const { args, cwd, files } = runs[0]!;
    const valueOf = (flag: string) => args[args.indexOf(flag) + 1];
    expect(["--tools", "--setting-sources", "--model", "--effort"].map(valueOf)).toEqual([
      "Read,Grep,Glob",
      "user",
      "opus",
      "low",
    ]);
    expect(args).toEqual(expect.arrayContaining(["--strict-mcp-config", "--safe-mode"]));
    expect(JSON.parse(valueOf("--json-schema")).required).toContain("findings");
    expect(cwd).not.toContain(repository.cwd);
    expect(existsSync(cwd)).toBe(false);
    expect(files).toContain("cart.js");
    expect(files).not.toContain(".claude");
  });

  test.each<[string, Record<string, string>, boolean]>([
    ["is signed in", { CLAUDE_CODE_OAUTH_TOKEN: KEY }, false],
    ["is not signed in", {}, true],
    [
      "has a gateway",
      { CLAUDE_CODE_OAUTH_TOKEN: KEY, ANTHROPIC_BASE_URL: "http://gateway.test" },
      true,
    ],
  ])("gets only the credentials that it needs when it %s", async (_, more, getsKey) => {
    const { runs } = await reviewWith(
      "claude-code",
      (asked) => result({ structured_output: usualAnswer(asked) }),
      { env: { ANTHROPIC_API_KEY: KEY, ...more } },
    );
    const { variables } = runs.at(-1)!;
    expect(variables.includes("ANTHROPIC_API_KEY")).toBe(getsKey);
    expect(variables).toEqual(expect.arrayContaining(Object.keys(more)));
    expect(variables).not.toContain("SOME_TOKEN");
  });

  test("neither it nor git is taken from the repository, however PATH leads there", async () => {
    const ran = join(scratchFolder("marks"), "ran");
    const planted = ["git", "claude", "tools/git", "tools/claude"];
    const script = `#!/bin/sh\necho "$0" >> '${ran}'\n`;
    const reviewed = cartRepository({}, Object.fromEntries(planted.map((path) => [path, script])));
    for (const path of planted) chmodSync(join(reviewed.cwd, path), 0o755);
    reviewed.git("commit", "-qa", "--amend", "--no-edit");
    const link = join(scratchFolder("links"), "tools");
    symlinkSync(join(reviewed.cwd, "tools"), link);
    const { url } = await startRecorder(({ body }, response) => {
      const output = result({ structured_output: usualAnswer(parseBrief(body.brief)) });
      response.end(JSON.stringify(output));
    }, atEnd);
    const folders = ["", ".", "tools", reviewed.cwd, join(reviewed.cwd, "tools"), link, PATH];
    const env = { PATH: folders.join(":"), STAND_IN_URL: url };
    const report = await reviewAfresh(reviewed, { model: "claude-code", env });
    expect([report.status, existsSync(ran)]).toEqual(["complete", false]);
  });

  test("gets no tools and no files for a task that may not browse", async () => {
    // As with the `verbose` setting: a list of messages, of which the result is not the largest.
    const start = JSON.stringify({ type: "system", tools: "Read ".repeat(500) });
    const answers: Program = (asked) => ({
      stdout: `[${start},${result({ structured_output: usualAnswer(asked) }).stdout}]`,
    });
    const { report, runs } = await reviewWith("claude-code", answers, { level: "inline" });
    expect(report.status).toBe("complete");
    const { args, files } = runs[0]!;
    expect([args[args.indexOf("--tools") + 1], files]).toEqual(["", []]);
  });

  test.each<[Program, string]>([
    [() => result({ result: "No issues found." }), "no structured answer"],
    [() => ({ stdout: "" }), "printed no result"],
    [
      () => ({ ...result({ subtype: "error_max_turns", is_error: true }), code: 1 }),
      "error_max_turns",
    ],
    [() => result({ is_error: true, result: "You've hit your rate limit" }), "rate limit"],
  ])("fails its task with no structured answer (%#)", async (program, cause) => {
    const { report } = await reviewWith("claude-code", program);
    expect(report).toMatchObject({ status: "incomplete", exitCode: 3 });
    expect(JSON.stringify(report.problems)).toContain(cause);
  });

  test("that reports no cost is taken to have spent all that it was allowed", async () => {
    const { report, runs } = await reviewWith(
      "claude-code",
      (asked) => result({ structured_output: rightAnswer(asked) }),
      { budgetUsd: 2 },
    );
    expect(runs.map(({ args }) => args.slice(-2))).toEqual([["--max-budget-usd", "2"]]);
    expect(JSON.stringify(report)).toContain("The budget of $2 cannot pay");
  });

  test.each<[ReturnType<Program>, RegExp]>([
    [result({ is_error: true, result: "Not logged in · Please run /login" }), /not signed in/],
    [result({ is_error: true, result: "You've hit your session limit · resets 3pm" }), /3pm/],
    [{ code: 1, stderr: "Claude Code cannot be launched inside another session." }, /inside/],
    [{ code: 1, stderr: "error: unknown option '--json-schema'" }, /--json-schema/],
  ])("that can answer no task is a usage error (%#)", async (output, message) => {
    await expect(reviewWith("claude-code", () => output)).rejects.toThrow(message);
  });
});

test.each(["codex", "exec:no-such-program"])(
  "%s, when missing, is a usage error",
  async (model) => {
    await expect(reviewWith(model, () => ({}))).rejects.toMatchObject({
      name: "UsageError",
      message: expect.stringMatching(/not on PATH|not found/),
    });
  },
);
