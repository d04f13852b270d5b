// For each API, what a conversation of several turns sends: the reasoning setting, the model's
// earlier reasoning, and the cache mark. The servers are mocks that speak each format.
import { LLMock } from "@copilotkit/aimock";
import { expect, onTestFinished, test } from "vitest";
import { cartRepository, KEY, reviewAfresh, startRecorder, textsIn } from "../models/fixture.js";
import { parseBrief, usualAnswer } from "../support/answers.js";

const TURNS = 4;
const MARKS = /"(?:cache_control|cachePoint|prompt_cache_breakpoint)"/g;

const thought = (turn: number) => `thought-of-turn-${turn}`;
const signature = (turn: number) => `signature-of-turn-${turn}`;

/** The calls of a turn: six at once, more than a request may have marks, and at last the answer. */
function callsOf(turn: number, body: unknown) {
  const call = (name: string, input: unknown, index = 0) => ({
    id: `call_${turn}_${index}`,
    name,
    arguments: JSON.stringify(input),
  });
  if (turn === TURNS - 1) return [call("submit", usualAnswer(parseBrief(textsIn(body))))];
  return Array.from({ length: 6 }, (_, index) => call("read", { path: "cart.js" }, index));
}

const asStream = (chunks: object[]) =>
  chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("");

/** Replies for the formats in which aimock leaves the signed reasoning out. */
const SIGNED = {
  responses(turn, calls) {
    const reasoning = { type: "reasoning", id: `rs_${turn}`, summary: [] };
    const items = [
      { ...reasoning, encrypted_content: signature(turn) },
      ...calls.map((call) => ({
        ...call,
        type: "function_call",
        call_id: call.id,
        status: "completed",
      })),
    ];
    return asStream([
      ...items.flatMap((item, output_index) =>
        ["added", "done"].map((step) => ({
          type: `response.output_item.${step}`,
          output_index,
          item,
        })),
      ),
      { type: "response.completed", response: { usage: { input_tokens: 0, output_tokens: 9 } } },
    ]);
  },
  gemini(turn, calls) {
    const parts = calls.map(({ name, arguments: input }) => ({
      functionCall: { name, args: JSON.parse(input) },
      thoughtSignature: signature(turn),
    }));
    return asStream([
      { candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] },
    ]);
  },
  converse(turn, calls) {
    const reasoningText = { text: thought(turn), signature: signature(turn) };
    const uses = calls.map(({ id, name, arguments: input }) => ({
      toolUse: { toolUseId: id, name, input: JSON.parse(input) },
    }));
    return JSON.stringify({
      output: {
        message: { role: "assistant", content: [{ reasoningContent: { reasoningText } }, ...uses] },
      },
      stopReason: "tool_use",
      usage: { inputTokens: 0, outputTokens: 9, totalTokens: 9 },
    });
  },
  openrouter(turn, calls) {
    const detail = { type: "reasoning.text", text: thought(turn), signature: signature(turn) };
    const tool_calls = calls.map(({ id, ...call }, index) => ({
      index,
      id,
      type: "function",
      function: call,
    }));
    return asStream([
      { choices: [{ index: 0, delta: { role: "assistant", reasoning_details: [detail] } }] },
      { choices: [{ index: 0, delta: { tool_calls }, finish_reason: "tool_calls" }] },
    ]);
  },
};

async function capture(model: string, format?: keyof typeof SIGNED) {
  const mock = new LLMock({ port: 0, host: "127.0.0.1", chunkSize: 200 });
  await mock.start();
  onTestFinished(() => mock.stop());
  const { url, requests } = await startRecorder(async ({ path, body }, response) => {
    const turn = requests.length - 1;
    const toolCalls = callsOf(turn, body);
    if (format) return response.end(SIGNED[format](turn, toolCalls));
    mock.clearFixtures();
    const reasoning = { reasoning: thought(turn), reasoningSignature: signature(turn) };
    mock.on({ predicate: () => true }, { toolCalls, ...reasoning });
    const reply = await fetch(mock.url + path, { method: "POST", body: JSON.stringify(body) });
    return response.end(await reply.text());
  });
  const keys = ["ANTHROPIC", "OPENAI", "AZURE", "GEMINI", "OPENROUTER"].map((name) => [
    `${name}_API_KEY`,
    KEY,
  ]);
  const env = {
    ...Object.fromEntries(keys),
    AWS_BEARER_TOKEN_BEDROCK: KEY,
    AWS_REGION: "eu-west-1",
  };
  const report = await reviewAfresh(cartRepository(), {
    model,
    baseUrl: `${url}/v1`,
    env,
    effort: "high",
  });
  expect(report).toMatchObject({ status: "complete", problems: [] });
  return requests.map(({ body }) => body);
}

const ADAPTIVE = { thinking: { type: "adaptive" }, output_config: { effort: "high" } };
const BUDGETED = { thinking: { type: "enabled", budget_tokens: 16_384 } };
const RESPONSES = {
  reasoning: { effort: "high" },
  include: ["reasoning.encrypted_content"],
  max_output_tokens: 48_000,
};
const CHAT = { reasoning_effort: "high", max_tokens: 48_000 };

test.each([
  {
    model: "anthropic:claude-sonnet-5-5",
    setting: { ...ADAPTIVE, max_tokens: 48_000 },
    isMarked: true,
  },
  {
    model: "anthropic:claude-haiku-4-5",
    setting: { ...BUDGETED, max_tokens: 48_000 },
    isMarked: true,
  },
  { model: "openai:gpt-5.1", format: "responses", setting: RESPONSES },
  { model: "openai:gpt-5.6", format: "responses", setting: RESPONSES, isMarked: true },
  { model: "azure:our-reviewer", format: "responses", setting: RESPONSES },
  {
    model: "google:gemini-2.5-pro",
    format: "gemini",
    setting: { generationConfig: { thinkingConfig: { thinkingBudget: 16_384 } } },
  },
  {
    model: "google:gemini-3.1-pro-preview",
    format: "gemini",
    setting: { generationConfig: { thinkingConfig: { thinkingLevel: "high" } } },
  },
  {
    model: "bedrock:us.anthropic.claude-sonnet-5-5",
    format: "converse",
    setting: { additionalModelRequestFields: ADAPTIVE },
    isMarked: true,
  },
  {
    model: "bedrock:us.anthropic.claude-haiku-4-5-20251001-v1:0",
    format: "converse",
    setting: { additionalModelRequestFields: BUDGETED, inferenceConfig: { maxTokens: 48_000 } },
    isMarked: true,
  },
  {
    model: "openrouter:anthropic/claude-sonnet-5.5",
    format: "openrouter",
    setting: { reasoning: { effort: "high" } },
    isMarked: true,
  },
  { model: "ollama:qwen3", setting: CHAT, sentBack: thought },
  { model: "compatible:qwen3", setting: CHAT, sentBack: thought },
])("$model", async ({ model, format, setting, isMarked, sentBack = signature }) => {
  const bodies = await capture(model, format);
  expect(bodies).toHaveLength(TURNS);
  for (const [turn, body] of bodies.entries()) {
    expect(body).toMatchObject(setting);
    const text = JSON.stringify(body);
    for (let earlier = 0; earlier < turn; earlier++) expect(text).toContain(sentBack(earlier));

    // One mark ends the shared prefix, and the other follows the latest tool result.
    const marks = [...text.matchAll(MARKS)].map(({ index }) => index);
    expect(marks).toHaveLength(isMarked ? Math.min(turn + 1, 2) : 0);
    if (isMarked && turn > 0) {
      expect(marks[1]).toBeGreaterThan(text.lastIndexOf(`call_${turn - 1}_5`));
    }
  }
});
