import { LLMock } from "@copilotkit/aimock";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import type { ReviewOptions } from "../../src/index.js";
import { parseBrief, usualAnswer } from "../support/answers.js";
import { finderAnswerSchema, openModels, type Trees } from "../support/internals.js";
import type { TestRepository } from "../support/repository.js";
import {
  cartRepository,
  KEY,
  type Recorded,
  reviewAfresh,
  sendEvents,
  startRecorder,
  textsIn,
} from "./fixture.js";
import { ANSWER, job } from "./jobs.js";

const NOTE = "Prices are in cents";
const CLAUDE = "anthropic:claude-sonnet-4-5";
const BEDROCK = "bedrock:us.anthropic.claude-sonnet-4-5-20250929-v1:0";

let repository: TestRepository;

beforeAll(() => {
  repository = cartRepository();
});

/** aimock speaks each format. A recorder in front of it keeps the requests as they were sent. */
async function startAnyProvider(streams: boolean) {
  const mock = new LLMock({ port: 0, host: "127.0.0.1", chunkSize: 200 });
  const call = (name: string, input: unknown) => ({
    toolCalls: [{ name, arguments: JSON.stringify(input) }],
  });
  mock.on({ predicate: () => true }, ({ messages }) => {
    const hasRead = textsIn(messages.filter(({ role }) => role === "tool")).includes(NOTE);
    return hasRead ? call("submit", ANSWER) : call("read", { path: "notes.txt" });
  });
  await mock.start();
  onTestFinished(() => mock.stop());
  return startRecorder(async ({ path, body }, response) => {
    const wholePath = path.replace("-stream", "").replace(/streamG(\w+).*/, "g$1");
    const [to, sent] = streams ? [path, body] : [wholePath, { ...body, stream: undefined }];
    const reply = await fetch(mock.url + to, { method: "POST", body: JSON.stringify(sent) });
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type")! });
    response.end(Buffer.from(await reply.arrayBuffer()));
  });
}

const FINDER_SCHEMA = z.toJSONSchema(finderAnswerSchema, { target: "draft-7" });
const BEARER = { authorization: `Bearer ${KEY}` };

const PROVIDERS = [
  {
    model: CLAUDE,
    root: "",
    path: "/v1/messages",
    variable: "ANTHROPIC_API_KEY",
    sent: { "x-api-key": KEY },
    mark: "cache_control",
  },
  {
    model: "openai:gpt-5",
    root: "/v1",
    path: "/v1/responses",
    variable: "OPENAI_API_KEY",
    has: '"store":false',
  },
  {
    model: "openai:gpt-5.6",
    root: "/v1",
    path: "/v1/responses",
    variable: "OPENAI_API_KEY",
    mark: "prompt_cache_breakpoint",
  },
  {
    model: "azure:gpt-4.1",
    root: "",
    path: "/openai/v1/responses",
    variable: "AZURE_API_KEY",
    sent: { "api-key": KEY },
    has: '"store":false',
  },
  {
    model: "google:gemini-2.5-pro",
    root: "/v1beta",
    path: ":streamGenerateContent",
    variable: "GEMINI_API_KEY",
    sent: { "x-goog-api-key": KEY },
  },
  {
    model: BEDROCK,
    root: "",
    path: "/converse-stream",
    variable: "AWS_BEARER_TOKEN_BEDROCK",
    mark: "cachePoint",
  },
  {
    model: "bedrock:amazon.nova-pro-v1:0",
    root: "",
    path: "/converse-stream",
    variable: "AWS_SECRET_ACCESS_KEY",
    sent: {
      authorization: expect.stringMatching(/^AWS4-HMAC-SHA256 Credential=made-up\/\d+\/eu-west-1/),
    },
  },
  {
    model: "openrouter:anthropic/claude-sonnet-4.5",
    root: "/v1",
    path: "/chat/completions",
    variable: "OPENROUTER_API_KEY",
    mark: "cache_control",
  },
  {
    model: "ollama:qwen3:8b",
    root: "",
    path: "/v1/chat/completions",
    variable: "OLLAMA_API_KEY",
    has: '"model":"qwen3:8b"',
  },
  {
    model: "compatible:local",
    root: "/v1",
    path: "/chat/completions",
    variable: "INQUEST_API_KEY",
  },
];

test.each([true, false].flatMap((streams) => PROVIDERS.map((row) => ({ ...row, streams }))))(
  "$model reads a file and submits (the server streams: $streams)",
  async ({ model, root, path, variable, streams, sent = BEARER, mark, has = "" }) => {
    const { url, requests } = await startAnyProvider(streams);
    const env = { [variable]: KEY, AWS_REGION: "eu-west-1", AWS_ACCESS_KEY_ID: "made-up" };
    const models = await openModels({
      names: [model],
      endpointOf: () => ({ baseUrl: url + root }),
      env,
      cwd: ".",
      budgetTokens: 3e6,
      onWarning: expect.unreachable,
    });
    const trees = { new: { read: async ([name]) => new Map([[name, NOTE]]) } } as Trees;
    const reply = await models.answer(job("reader", { model, trees, schema: FINDER_SCHEMA }));

    expect(reply).toMatchObject({ kind: "answer", value: ANSWER });
    expect(requests).toHaveLength(2);
    const first = JSON.stringify(requests[0]!.body);
    expect(requests[0]).toMatchObject({ path: expect.stringContaining(path), headers: sent });
    expect(first).toContain(has);
    expect(first.includes('"strict":false')).toBe(path.endsWith("/responses"));
    const marks = first.match(/cache_control|cachePoint|prompt_cache_breakpoint/g) ?? [];
    expect(marks).toEqual(mark ? [mark] : []);
  },
);

describe("with Anthropic's cache", () => {
  const USAGE = {
    input_tokens: 500,
    cache_creation_input_tokens: 1000,
    cache_read_input_tokens: 3000,
  };

  /** Thinks and lists the files, and then submits. */
  function eventsFor({ body }: Recorded, readsOn = body.messages.length === 1) {
    const [name, input] = readsOn
      ? ["list", {}]
      : ["submit", usualAnswer(parseBrief(textsIn(body.messages)))];
    return [
      { type: "message_start", message: { id: "m", role: "assistant", usage: USAGE } },
      { type: "content_block_start", index: 0, content_block: { type: "thinking", thinking: "" } },
      { type: "content_block_delta", index: 0, delta: { type: "thinking_delta", thinking: "Hm." } },
      { type: "content_block_delta", index: 0, delta: { type: "signature_delta", signature: "s" } },
      { type: "content_block_stop", index: 0 },
      { type: "content_block_start", index: 1, content_block: { type: "tool_use", id: "t", name } },
      {
        type: "content_block_delta",
        index: 1,
        delta: { type: "input_json_delta", partial_json: JSON.stringify(input) },
      },
      { type: "content_block_stop", index: 1 },
      { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 100 } },
      { type: "message_stop" },
    ];
  }

  async function reviewWith(options: ReviewOptions) {
    const { url, requests } = await startRecorder((request, response) =>
      sendEvents(response, eventsFor(request)),
    );
    const reach = { model: CLAUDE, baseUrl: url, env: { ANTHROPIC_API_KEY: KEY } };
    return { requests, report: await reviewAfresh(repository, { ...reach, ...options }) };
  }

  test("finders share all that stands before the mark, and cached tokens cost less", async () => {
    const { report, requests } = await reviewWith({ level: "medium" });
    const openings = requests
      .map(({ body }) => body)
      .filter(({ messages }) => messages.length === 1);
    const starts = openings.map(({ tools, system, messages }) =>
      JSON.stringify([tools, system, messages[0].content[0]]),
    );
    expect(openings.length).toBeGreaterThan(3);
    expect(new Set(starts).size).toBe(1);
    expect(openings[0]!.messages[0].content).toEqual([
      {
        type: "text",
        text: expect.stringContaining("cart.js"),
        cache_control: { type: "ephemeral" },
      },
      { type: "text", text: expect.stringMatching(/Answer for: .*\n?$/) },
    ]);
    expect(requests.at(-1)!.body.messages.slice(1)).toMatchObject([
      { content: [{ type: "thinking", thinking: "Hm.", signature: "s" }, { type: "tool_use" }] },
      { content: [{ type: "tool_result", cache_control: { type: "ephemeral" } }] },
    ]);

    const { length } = requests;
    expect(report.usage).toMatchObject({ inputTokens: 4500 * length, cachedTokens: 3000 * length });
    const dollarsPerMillion = 500 * 3 + 1000 * 3.75 + 3000 * 0.3 + 100 * 15;
    expect(report.usage.costUsd).toBeCloseTo((length * dollarsPerMillion) / 1e6, 4);
  });

  test("signed thinking is sent back under the same tools, even when an answer is due", async () => {
    const { url, requests } = await startRecorder((request, response) =>
      sendEvents(response, eventsFor(request, !textsIn(request.body).includes("answer now"))),
    );
    const model = "anthropic:claude-opus-5-5";
    const env = { ANTHROPIC_API_KEY: KEY };
    const report = await reviewAfresh(repository, { model, baseUrl: url, env });
    expect(report.status).toBe("complete");
    expect(requests).toHaveLength(16 + 1);
    expect(requests.at(-1)!.body.tools).toEqual(requests[0]!.body.tools);
  });

  test("a budget in dollars is kept", async () => {
    const { report } = await reviewWith({ level: "medium", budgetUsd: 0.05 });
    expect(report.status).toBe("incomplete");
    expect(report.usage.costUsd).toBeGreaterThan(0);
    expect(report.usage.costUsd).toBeLessThanOrEqual(0.05);
    expect(JSON.stringify(report.problems)).toMatch(/--budget-usd.*--resume/);
  });
});

test.each<[ReviewOptions, RegExp]>([
  [{ model: "gpt-5" }, /no known provider.*anthropic, openai/],
  [{ model: "openai:" }, /has no id/],
  [{ model: "exec" }, /has no command/],
  [{ model: CLAUDE }, /ANTHROPIC_API_KEY is not set/],
  [{ model: "azure:x", env: { AZURE_API_KEY: KEY } }, /--base-url/],
  [{ model: BEDROCK }, /AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID/],
  [{ model: BEDROCK, env: { AWS_BEARER_TOKEN_BEDROCK: KEY } }, /AWS_REGION/],
  [{ model: "compatible:x", baseUrl: undefined }, /--base-url/],
  [{ model: "compatible:x", baseUrl: "http://me:secret@127.0.0.1:1" }, /^(?!.*secret).*plain http/],
  [{ model: "compatible:x", budgetUsd: 1 }, /price of compatible:x is unknown/],
])("%j is refused before anything is sent", async (options, message) => {
  const { url, requests } = await startRecorder((_, response) => response.end());
  const baseUrl = options.model === "azure:x" ? undefined : url;
  const error = await reviewAfresh(repository, { baseUrl, ...options }).catch((cause) => cause);
  expect(error.name).toBe("UsageError");
  expect(`${error.message} ${error.remedy}`).toMatch(message);
  expect(requests).toEqual([]);
});
