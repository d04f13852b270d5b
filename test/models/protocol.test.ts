// What one job makes of a server's ways. replies.test.ts follows faults through to the report.
import { describe, expect, test } from "vitest";
import type { ModelsOptions } from "../../src/models/models.js";
import { httpError, type Script } from "../support/model-server.js";
import { afterThisFile, say, startRecorder } from "./fixture.js";
import { ANSWER, jobs, open } from "./jobs.js";

const ANSWER_TEXT = JSON.stringify(ANSWER);
const ANSWERED = { kind: "answer", value: ANSWER };
const atEnd = afterThisFile();

async function ask(script: Script, options: Partial<ModelsOptions> = {}, amount = 1) {
  const { answerAll, ...heard } = await open(script, options, atEnd);
  const replies = await answerAll(jobs(amount));
  return { ...heard, replies, reason: replies[0].reason };
}

test.each<[string, (json: string) => string]>([
  ["in a fence", (json) => `\`\`\`json\n${json}\n\`\`\``],
  ["after prose", (json) => `I read the loop { closely.\n\n${json}`],
  ["after reasoning with braces", (json) => `<think>Is {"a": 1} or { right?</think>${json}`],
  [
    "as a written-out call",
    (json) => `<tool_call>{"name":"submit","arguments":${json}}</tool_call>`,
  ],
])("JSON %s is accepted", async (_, wrap) => {
  const { replies, requests } = await ask((received) => say(received, wrap(ANSWER_TEXT)));
  expect(replies).toMatchObject([ANSWERED]);
  expect(requests).toHaveLength(1);
});

test("a reply over the size limit fails at once", async () => {
  const { reason, requests } = await ask((received) => say(received, "x".repeat(5e6)));
  expect(reason).toContain("limit of 4 MB");
  expect(requests).toHaveLength(1);
});

describe("a server that refuses part of a request", () => {
  test.each<[string, (body: Received["body"]) => unknown, number, number]>([
    ["Unsupported value: 'temperature'", (body) => "temperature" in body, 400, 0],
    [
      "'max_tokens' is not supported. Use 'max_completion_tokens'.",
      (body) => body.max_tokens,
      400,
      1,
    ],
    ["max_tokens is too large: at most 4096", (body) => body.max_tokens > 4096, 400, 1],
    [
      "This model's maximum context length is 8192 tokens",
      (body) => body.max_tokens > 8000,
      400,
      1,
    ],
    ["Extra inputs are not permitted: stream_options", (body) => body.stream_options, 422, 1],
    ["scripted does not support tools", (body) => body.tools, 400, 1],
    ["No endpoints found that support tool use", (body) => body.tools, 404, 1],
    ["tools param requires --jinja flag", (body) => body.tools, 500, 1],
    ['"auto" tool choice requires --enable-auto-tool-choice', (body) => body.tools, 400, 1],
  ])("is adapted to once: %s", async (message, refuses, status, refusals) => {
    const script: Script = (received) =>
      refuses(received.body) ? httpError(status, message) : say(received, ANSWER_TEXT);
    const { replies, requests } = await ask(script, { concurrency: 1 }, 2);
    expect(replies).toMatchObject([ANSWERED, ANSWERED]);
    expect(requests).toHaveLength(2 + refusals);
    const { body, brief } = requests.at(-1)!;
    expect(body.max_tokens ?? body.max_completion_tokens).toBeGreaterThan(0);
    expect(brief.includes("JSON Schema")).toBe(body.tools === undefined);
  });

  test("for its window, has the user told of that window", async () => {
    const refusal = "request (9000 tokens) exceeds the available context size (8192 tokens)";
    const { replies, warnings } = await ask(() => httpError(400, refusal));
    expect(replies).toMatchObject([{ kind: "too-large" }]);
    expect(warnings).toEqual([expect.stringMatching(/window of 8,192 tokens.*--context-window/)]);
  });

  test("or drops the tools in silence, is shown the answer's format", async () => {
    const { replies } = await ask((received) => {
      const knowsFormat = received.brief.includes("JSON Schema");
      return say(received, knowsFormat ? ANSWER_TEXT : "It has a bug.");
    });
    expect(replies).toMatchObject([ANSWERED]);
  });
});

// Side by side with the next ones, as all of them mostly wait.
test.concurrent("a key does not follow a redirect", async () => {
  const elsewhere = await startRecorder((_, response) => response.end(), atEnd);
  const { replies } = await ask(() => httpError(307, "Moved", { location: elsewhere.url }));
  expect(replies).toMatchObject([{ kind: "failed" }]);
  expect(elsewhere.requests).toEqual([]);
});

describe.concurrent("Retry-After", () => {
  test("is waited for", async () => {
    const times: number[] = [];
    const { replies } = await ask(() =>
      times.push(Date.now()) === 1 ? httpError(429, "Slow down", { "retry-after": "2" }) : ANSWER,
    );
    expect(replies).toMatchObject([ANSWERED]);
    expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(2000);
  });

  test("of 90 seconds is not cut short, even when the task runs out of time", async () => {
    const busy = () => httpError(429, "Slow down", { "retry-after": "90" });
    const { reason, warnings, requests } = await ask(busy, { timeoutSeconds: 3 });
    expect(warnings).toContainEqual(expect.stringContaining("Waiting 90 seconds"));
    expect(reason).toContain("--timeout");
    expect(requests).toHaveLength(1);
  });

  test("of a day fails the task at once", async () => {
    const tomorrow = new Date(Date.now() + 86_400_000).toUTCString();
    const { reason } = await ask(() => httpError(429, "No", { "retry-after": tomorrow }));
    expect(reason).toContain("--resume");
  });
});
