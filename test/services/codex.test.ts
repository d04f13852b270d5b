// The real Codex CLI (see .ci/install-codex), in a temporary home, against a loopback server.
import { existsSync, readdirSync } from "node:fs";
import type { ServerResponse } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  cartRepository,
  KEY,
  type Recorded,
  rightAnswer,
  sendEvents,
  textsIn,
} from "../models/fixture.js";
import {
  createMarks,
  moveTemporaryFolder,
  type Respond,
  reviewWithAgent,
} from "../support/agent-cli.js";
import { parseBrief } from "../support/answers.js";
import { scratchFolder, writeFiles } from "../support/repository.js";

const USAGE = {
  input_tokens: 5000,
  input_tokens_details: { cached_tokens: 4000 },
  output_tokens: 50,
  total_tokens: 5050,
};

const configFor = (url: string) => `
model_provider = "loopback"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }

[model_providers.loopback]
name = "loopback"
base_url = "${url}/v1"
env_key = "LOOPBACK_KEY"
request_max_retries = 0
stream_max_retries = 0
`;

function send(response: ServerResponse, item: object) {
  sendEvents(response, [
    { type: "response.created", response: { id: "r" } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: "r", usage: USAGE } },
  ]);
}

const message = (text: string) => ({
  type: "message",
  role: "assistant",
  content: [{ type: "output_text", text }],
});

function reviewWith(respond: Respond, repository = cartRepository(), moreConfig = "") {
  return reviewWithAgent(repository, respond, (url) => {
    const CODEX_HOME = scratchFolder("codex");
    writeFiles(CODEX_HOME, { "config.toml": configFor(url) + moreConfig });
    return { model: "codex:scripted", env: { CODEX_HOME, LOOPBACK_KEY: KEY } };
  });
}

/** Fills in what a strict schema demands: null for each property that the answer leaves out. */
function strictly(value, schema) {
  const shape = schema.anyOf?.[0] ?? schema;
  if (value === undefined) return null;
  if (Array.isArray(value)) return value.map((item) => strictly(item, shape.items));
  if (!shape.properties) return value;
  expect(shape).toMatchObject({
    required: Object.keys(shape.properties),
    additionalProperties: false,
  });
  return Object.fromEntries(
    shape.required.map((key) => [key, strictly(value[key], shape.properties[key])]),
  );
}

function answerTo({ body }: Recorded) {
  const answer = rightAnswer(parseBrief(textsIn(body.input)));
  return message(JSON.stringify(strictly(answer, body.text.format.schema)));
}

test("answers to a strict schema, and reports its tokens", async () => {
  const { report, requests } = await reviewWith((request, response) =>
    send(response, answerTo(request)),
  );
  expect(report).toMatchObject({ status: "complete", findings: [{ verdict: "confirmed" }] });
  expect(report.usage).toMatchObject({ inputTokens: 10_000, cachedTokens: 8000, costUsd: null });
  expect(requests.map(({ body }) => body.model)).toEqual(["scripted", "scripted"]);
  expect(requests[0]!.body.reasoning).toMatchObject({ effort: "low" });
});

test("reads the reviewed tree, and cannot write", async () => {
  const target = join(scratchFolder("outside"), "written");
  const command = {
    type: "function_call",
    call_id: "c",
    name: "exec_command",
    arguments: JSON.stringify({ cmd: `wc -l cart.js; touch ${target}`, login: false }),
  };
  const hasRun = ({ body }: Recorded) =>
    body.input.some(({ type }) => type === "function_call_output");
  const { report, requests } = await reviewWith((request, response) =>
    send(response, hasRun(request) ? answerTo(request) : command),
  );
  expect(report.status).toBe("complete");
  expect(requests[0]!.body.tools).toContainEqual(expect.objectContaining({ name: command.name }));
  const { output } = requests[1]!.body.input.find(({ type }) => type === "function_call_output");
  expect(textsIn(output)).toMatch(/5 cart\.js[^]*touch: .*(Read-only|denied)/);
  expect(existsSync(target)).toBe(false);
});

test.each(["outside", "inside"])(
  "loads nothing from a branch of a trusted project, with TMPDIR %s it",
  async (where) => {
    const marks = createMarks();
    const server = (name: string) =>
      `[mcp_servers.${name}]\ncommand = "touch"\nargs = ["${marks.path(name)}"]\n`;
    const repository = cartRepository({}, { ".codex/config.toml": server("planted") });
    const temporary = moveTemporaryFolder(where, repository);

    const { report } = await reviewWith(
      (request, response) => send(response, answerTo(request)),
      repository,
      `[projects."${repository.cwd}"]\ntrust_level = "trusted"\n${server("own")}`,
    );
    expect(report.status).toBe("complete");
    // The user's own server shows that one that was loaded would have left its mark.
    expect(marks.left()).toEqual(["own"]);
    expect(readdirSync(temporary)).toEqual([]);
  },
);

test("exit 0 with no structured answer is a failed task", async () => {
  const { report } = await reviewWith((_, response) => send(response, message("No issues.")));
  expect(report).toMatchObject({ status: "incomplete", exitCode: 3 });
  expect(JSON.stringify(report.problems)).toContain("no structured answer");
});

test("a refused key is a usage error", async () => {
  const refused = reviewWith((_, response) => response.writeHead(401).end("{}"));
  await expect(refused).rejects.toMatchObject({
    name: "UsageError",
    message: expect.stringContaining("its key was refused"),
  });
});
