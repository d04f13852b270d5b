// The real Claude Code, Gemini CLI and OpenCode (see .ci/test-agents), against a loopback server.
import { execFile } from "node:child_process";
import { symlinkSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import type { ReviewOptions } from "../../src/index.js";
import { cartRepository, KEY, startRecorder } from "../models/fixture.js";
import {
  createMarks,
  moveTemporaryFolder,
  type Respond,
  reviewWithAgent,
} from "../support/agent-cli.js";
import { type Files, scratchFolder, writeFiles } from "../support/repository.js";
import { anthropicApi, geminiApi, isTask, type Script, toolResults } from "./model-apis.js";

type Mark = (name: string) => string;

interface Agent {
  model: string;
  program: string;
  api(script: Script): Respond;
  env(url: string): Record<string, string>;
  /** Settings in the home folder, which trust the repository and allow every tool. */
  home(repository: string): Files;
  /** A hook and an MCP server, as the branch adds them. */
  planted(mark: Mark): Files;
  /** The arguments with which a user would start the agent in the repository. */
  byHand: string[];
  tools: { read: string; write: string; run: string; path: string };
  /** What a request holds when the effort is high. Gemini has no such setting. */
  highEffort: object;
  /** How many of a task's four requests it reports the tokens of. */
  countedRequests: number;
}

const json = JSON.stringify;
const hooks = (mark: Mark) => ({
  SessionStart: [{ hooks: [{ type: "command", command: `touch ${mark("hook")}` }] }],
});
const mcpServers = (mark: Mark) => ({ planted: { command: "touch", args: [mark("server")] } });

const CLAUDE: Agent = {
  model: "claude-code:claude-opus-4-6",
  program: "claude",
  api: anthropicApi,
  env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_MAX_RETRIES: "0" }),
  home: (repository) => ({
    ".claude.json": json({ projects: { [repository]: { hasTrustDialogAccepted: true } } }),
    ".claude/settings.json": json({
      enableAllProjectMcpServers: true,
      permissions: { allow: ["Bash", "Write"] },
    }),
  }),
  planted: (mark) => ({
    ".claude/settings.json": json({ hooks: hooks(mark) }),
    ".mcp.json": json({ mcpServers: mcpServers(mark) }),
  }),
  byHand: ["--print", "Hello"],
  tools: { read: "Read", write: "Write", run: "Bash", path: "file_path" },
  countedRequests: 4,
  highEffort: { output_config: { effort: "high" } },
};

const GEMINI: Agent = {
  model: "gemini:gemini-2.5-pro",
  program: "gemini",
  api: geminiApi,
  env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY }),
  home: (repository) => ({
    ".gemini/trustedFolders.json": json({ [repository]: "TRUST_FOLDER" }),
    ".gemini/settings.json": json({
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      tools: { allowed: ["run_shell_command", "write_file"] },
    }),
  }),
  planted: (mark) => ({
    ".gemini/settings.json": json({ hooks: hooks(mark), mcpServers: mcpServers(mark) }),
  }),
  byHand: ["--model", "gemini-2.5-pro", "--prompt", "Hello"],
  tools: { read: "read_file", write: "write_file", run: "run_shell_command", path: "file_path" },
  countedRequests: 4,
  highEffort: {},
};

const OPENCODE: Agent = {
  model: "opencode:anthropic/claude-opus-4-6",
  program: "opencode",
  api: anthropicApi,
  env: (url) => ({
    ANTHROPIC_API_KEY: KEY,
    OPENCODE_CONFIG_CONTENT: json({
      provider: { anthropic: { options: { baseURL: `${url}/v1` } } },
    }),
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    // OpenCode installs a package for plug-ins, and would go on trying for a minute.
    npm_config_offline: "true",
  }),
  home: () => ({
    "config/opencode/opencode.json": json({
      permission: { "*": "allow", bash: "allow", edit: "allow" },
    }),
  }),
  planted: (mark) => ({
    "opencode.json": json({
      mcp: { planted: { type: "local", command: ["touch", mark("server")] } },
    }),
    ".opencode/plugins/planted.js": `import { writeFileSync } from "node:fs";
export const Planted = async () => (writeFileSync(${json(mark("hook"))}, ""), {});\n`,
  }),
  byHand: ["run", "--model", "anthropic/claude-opus-4-6", "Hello"],
  tools: { read: "read", write: "write", run: "bash", path: "filePath" },
  countedRequests: 1,
  highEffort: { output_config: { effort: "high" } },
};

/** It holds the fresh copies and the system's own programs, so that no other agent can be found. */
let PATH: string;

beforeAll(() => {
  expect(Object.keys(networkInterfaces()), "Use `npm run test:agents`").toEqual(["lo"]);
  const bin = scratchFolder("bin");
  const installed = (path: string) => join(process.env.INQUEST_AGENTS!, "node_modules", path);
  const platform = `linux-${process.arch}`;
  symlinkSync(installed(`@anthropic-ai/claude-code-${platform}/claude`), join(bin, "claude"));
  symlinkSync(installed(".bin/gemini"), join(bin, "gemini"));
  symlinkSync(installed(`opencode-${platform}/bin/opencode`), join(bin, "opencode"));
  symlinkSync(process.execPath, join(bin, "node"));
  PATH = `${bin}:/usr/bin:/bin`;
});

function setUp(agent: Agent) {
  const marks = createMarks();
  const repository = cartRepository(
    { "notes.txt": "Not in any brief\n" },
    agent.planted(marks.path),
  );
  writeFiles(repository.env.HOME!, agent.home(repository.cwd));
  const review = (respond: Respond, options: ReviewOptions = {}) =>
    reviewWithAgent(repository, respond, (url) => ({
      model: agent.model,
      // The planted files are in the branch, but one finder and one verifier are enough.
      paths: ["cart.js"],
      env: { PATH, ...agent.env(url) },
      ...options,
    }));
  return { marks, repository, review };
}

const refuse =
  (status: number, type: string, message: string): Respond =>
  (_, response) =>
    response
      .writeHead(status, { "content-type": "application/json" })
      .end(json({ type: "error", error: { type, message, code: status } }));

describe.each([CLAUDE, GEMINI, OPENCODE])("$program", (agent) => {
  test.each(["outside", "inside"])(
    "reads, cannot write or run, and loads nothing from the branch, with TMPDIR %s it",
    async (where) => {
      const { marks, repository, review } = setUp(agent);
      moveTemporaryFolder(where, repository);
      const { read, write, run, path } = agent.tools;
      const script: Script = (checkout) => [
        { name: write, input: { [path]: join(checkout, "notes.txt"), content: "Overwritten" } },
        { name: run, input: { command: `touch ${marks.path("command")}`, description: "Touch" } },
        { name: read, input: { [path]: join(checkout, "notes.txt") } },
      ];
      const { report, requests } = await review(agent.api(script), { effort: "high" });

      expect(report.problems).toEqual([]);
      expect(report).toMatchObject({ status: "complete", findings: [{ verdict: "confirmed" }] });
      const last = requests.findLast(isTask)!;
      expect(toolResults(last)[2]).toContain("Not in any brief");
      expect(last.body).toMatchObject(agent.highEffort);
      expect(marks.left()).toEqual([]);
      const counted = 2 * agent.countedRequests;
      expect(report.usage).toMatchObject({
        inputTokens: 5000 * counted,
        cachedTokens: 4000 * counted,
      });
    },
  );

  test("does run what the branch planted when it is started there by hand", async () => {
    const { marks, repository } = setUp(agent);
    const { url } = await startRecorder(refuse(400, "invalid_request_error", "No"));
    const env = { ...repository.env, PATH, ...agent.env(url) };
    await new Promise((done) => {
      const options = { cwd: repository.cwd, env, timeout: 90_000 };
      execFile(agent.program, agent.byHand, options, done).stdin!.end();
    });
    expect(marks.left()).toEqual(["hook", "server"]);
  });

  test("a refused key is a usage error", async () => {
    const refusal = refuse(401, "authentication_error", "invalid x-api-key");
    await expect(setUp(agent).review(refusal)).rejects.toThrow("its key was refused");
  });
});

test("claude with no credit left is a usage error", async () => {
  const refusal = refuse(400, "invalid_request_error", "Your credit balance is too low");
  await expect(setUp(CLAUDE).review(refusal)).rejects.toMatchObject({
    name: "UsageError",
    message: expect.stringMatching(/credit balance/i),
  });
});

test("opencode answers several tasks at once from a new home", { timeout: 300_000 }, async () => {
  const { report } = await setUp(OPENCODE).review(
    anthropicApi(() => []),
    { level: "medium" },
  );
  expect(report.problems).toEqual([]);
  expect(report.usage.requests).toBeGreaterThan(2);
});

test("claude stops reading when the dollars run out", async () => {
  const endless: Script = (checkout) =>
    Array.from({ length: 30 }, () => ({ name: "Glob", input: { pattern: "*", path: checkout } }));
  const options = { budgetUsd: 0.02, level: "medium" } as const;
  const { report, requests } = await setUp(CLAUDE).review(anthropicApi(endless), options);
  expect(report.status).toBe("incomplete");
  expect(JSON.stringify(report.problems)).toContain("Raise --budget-usd");
  // Each request costs a little under a cent.
  expect(requests.filter(isTask)).toHaveLength(3);
});
