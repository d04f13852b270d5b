// Reasoning effort and room for output, and what is tried when a server refuses them.
import { describe, expect, test } from "vitest";
import type { ReviewOptions } from "../../src/index.js";
import { reviewIn } from "../support/inquest.js";
import {
  chatReply,
  httpError,
  type Script,
  startModelServer,
  toolCall,
} from "../support/model-server.js";
import { scratchFolder, writeFiles } from "../support/repository.js";
import { cartRepository, longFile, reviewAfresh, rightAnswer } from "./fixture.js";
import { ANSWER, job, open } from "./jobs.js";

const ANSWERED = { kind: "answer", value: ANSWER };

test("the effort follows the flag, the config or the level, and none reuses another's answers", async () => {
  const repository = cartRepository();
  const { options, requests } = await startModelServer(rightAnswer);
  const XDG_CONFIG_HOME = scratchFolder("config");
  async function effortsWith(given: ReviewOptions) {
    await reviewIn(repository, { ...options, level: "low", env: { XDG_CONFIG_HOME }, ...given });
    const sent = requests.splice(0).map(({ role, body }) => `${role} ${body.reasoning_effort}`);
    return [...new Set(sent)];
  }
  expect(await effortsWith({})).toEqual(["finder low", "verifier low"]);
  expect(await effortsWith({ level: "medium" })).toEqual(["finder medium", "verifier medium"]);
  writeFiles(XDG_CONFIG_HOME, { "inquest/config.yml": "effort: None\nefforts: {verifier: max}" });
  expect(await effortsWith({})).toEqual(["finder none", "verifier max"]);
  expect(await effortsWith({ effort: "high" })).toEqual(["finder high", "verifier high"]);
});

async function askTwice(script: Script, fields = {}) {
  const { answerAll, ...heard } = await open(script);
  const ask = (name: string) => answerAll([job(name, { effort: "max", ...fields })]);
  return { ...heard, replies: [...(await ask("first")), ...(await ask("second"))] };
}

const over = (limit: number) => (body) => body.max_tokens > limit;
const hasEffort = (body) => body.reasoning_effort;

test.each([
  [
    400,
    "reasoning_effort must be low, medium or high",
    (body) => body.reasoning_effort === "max",
    "high",
    48_000,
  ],
  [400, '"scripted" does not support thinking', hasEffort, undefined, 16_000],
  [422, "Invalid request", hasEffort, undefined, 16_000],
  [400, "Invalid request", over(10_000), "max", 8192],
  [400, "max_tokens is too large for gpt-2024-05-13: at most 8,192", over(8192), "max", 8192],
  [400, "maxOutputTokens has a range of 1 to 8193 (exclusive)", over(8192), "max", 8192],
  [402, "You requested up to 58000 tokens, but can only afford 9000", over(9000), "max", 9000],
  [429, "Request too large for it on tokens per min: Limit 30000", over(29_000), "max", 16_384],
])("%i %s is adapted to once", async (status, message, refuses, effort, output) => {
  const { replies, requests } = await askTwice(({ body }) =>
    refuses(body) ? httpError(status, message) : ANSWER,
  );
  expect(replies).toMatchObject([ANSWERED, { ...ANSWERED, usage: { requests: 1 } }]);
  const { reasoning_effort, max_tokens } = requests.at(-1)!.body;
  expect([reasoning_effort, max_tokens]).toEqual([effort, output]);
});

test.each([
  [400, "reasoning_effort does not support 'none'", { effort: "none" as const }, "low", 25_000],
  [502, "No upstream for kimi-k2-thinking", {}, "high", 48_000],
  [502, 'Post "http://llm:8000/v1/chat": context deadline exceeded', {}, "high", 48_000],
  [413, "Too large", { prefix: "word ".repeat(8000) }, "high", 16_384],
])("one job's %i %s changes nothing for the next", async (status, message, fields, ...retry) => {
  let calls = 0;
  const { answerAll, requests } = await open(() =>
    ++calls === 1 ? httpError(status, message) : ANSWER,
  );
  await answerAll([job("first", { effort: "high", ...fields })]);
  await answerAll([job("second", { effort: "high" })]);
  const sent = requests.slice(1).map(({ body }) => [body.reasoning_effort, body.max_tokens]);
  expect(sent).toEqual([retry, ["high", 48_000]]);
});

test("a spend cap is not waited out", async () => {
  const capped = () => httpError(429, "enforced_spend_limit_reached");
  await expect(askTwice(capped)).rejects.toMatchObject({
    remedy: expect.stringContaining("credit"),
  });
});

test.each([
  [400, "Bad request"],
  [500, "n_keep (19000) >= n_ctx (9000)"],
])("an overflow told as %i %s splits the task", async (status, message) => {
  const repository = cartRepository({}, { "a.js": longFile(300), "b.js": longFile(300) });
  const { options } = await startModelServer((received) =>
    received.brief.split("rate299 =").length > 2
      ? httpError(status, message)
      : rightAnswer(received),
  );
  const report = await reviewAfresh(repository, options);
  expect(report).toMatchObject({ status: "complete", findings: [{ file: "cart.js" }] });
  expect(report.usage.requests).toBeGreaterThan(3);
});

describe("a model that thinks until its output is used up", () => {
  const thinking: Script = (received) =>
    chatReply(received, { reasoning_content: "Hm. ".repeat(20) }, "length");

  test("is asked for less effort", async () => {
    const { replies, warnings } = await askTwice((received) =>
      received.body.reasoning_effort === "low" ? ANSWER : thinking(received),
    );
    expect(replies).toMatchObject([ANSWERED, ANSWERED]);
    expect(warnings[0]).toContain("ran out of room to think");
  });

  test("is not called too large", async () => {
    const { replies } = await askTwice(thinking);
    expect(replies[0]).toMatchObject({
      kind: "failed",
      reason: expect.stringContaining("room to think"),
    });
  });
});

test.each(["submit<|channel|>commentary", "functions.submit", "submitjson"])(
  "a call of %s with its lists as strings is an answer",
  async (name) => {
    const row = {
      type: "object",
      properties: { line: { type: "integer" }, quote: { type: "string" } },
    };
    const schema = { type: "object", properties: { rows: { type: "array", items: row } } };
    const rows = JSON.stringify([JSON.stringify({ line: "3", quote: "[1]" })]);
    const { replies } = await askTwice(
      (received) => toolCall(received, name, { rows, more: "[]" }),
      {
        schema,
      },
    );
    expect(replies[0]).toMatchObject({
      value: { rows: [{ line: 3, quote: "[1]" }], more: [] },
      usage: { requests: 1 },
    });
  },
);

test("a malformed call is asked for again, and does not end the reading", async () => {
  let calls = 0;
  const { replies, requests } = await askTwice((received) =>
    ++calls === 1 ? chatReply(received, {}, "MALFORMED_FUNCTION_CALL") : ANSWER,
  );
  expect(replies[0]).toMatchObject(ANSWERED);
  expect(requests[1]!.body).toEqual(requests[0]!.body);
});
