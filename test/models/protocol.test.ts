// How one job handles a server's quirks and errors. replies.test.ts follows errors to the report.
import { describe, expect, test } from "vitest";
import type { ModelsOptions, Trees } from "../support/internals.js";
import {
  chatReply,
  httpError,
  type Received,
  type Script,
  toolCall,
} from "../support/model-server.js";
import { afterThisFile, say, startRecorder } from "./fixture.js";
import { ANSWER, job, jobs, open } from "./jobs.js";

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

describe("a server that does not stream", () => {
  const whole =
    (message: object, finish_reason = "stop", type = "application/json") =>
    (response) => {
      const usage = { prompt_tokens: 900, completion_tokens: 20 };
      response.writeHead(200, { "content-type": type }).write("\n");
      response.end(JSON.stringify({ choices: [{ message, finish_reason }], usage }));
    };

  test.each(["application/json", "text/plain"])("is asked only once: %s", async (type) => {
    const { replies, requests } = await ask(() => whole({ content: ANSWER_TEXT }, "stop", type));
    expect(replies).toMatchObject([{ ...ANSWERED, usage: { inputTokens: 900, requests: 1 } }]);
    expect(requests).toHaveLength(1);
  });

  test("cannot pass off a cut-off reply as an answer", async () => {
    const { replies } = await ask(() => whole({ content: ANSWER_TEXT }, "length"));
    expect(replies).toMatchObject([{ kind: "too-large" }]);
  });

  test("has its error read, though the status is 200", async () => {
    const { reason } = await ask(() => httpError(200, "The upstream went away"));
    expect(reason).toContain("The upstream went away");
  });

  test.each([
    "Streaming is not supported",
    "This model doesn't support tool use in streaming mode.",
    "Your organization must be verified to stream this model.",
  ])("is adapted to once, and keeps its tools: %s", async (message) => {
    const script: Script = ({ body }) =>
      body.stream ? httpError(400, message) : whole({ content: ANSWER_TEXT });
    const { replies, requests } = await ask(script, { concurrency: 1 }, 2);
    expect(replies).toMatchObject([ANSWERED, ANSWERED]);
    expect(requests).toHaveLength(3);
    expect(requests[1]!.body.tools).toEqual(requests[0]!.body.tools);
  });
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
    expect(brief).toContain("JSON Schema");
    expect("response_format" in body).toBe(body.tools === undefined);
  });

  test("for its window, has the user told of that window", async () => {
    const refusal = "request (9000 tokens) exceeds the available context size (8192 tokens)";
    const { replies, warnings } = await ask(() => httpError(400, refusal));
    expect(replies).toMatchObject([{ kind: "too-large" }]);
    expect(warnings).toEqual([expect.stringMatching(/window of 8,192 tokens.*--context-window/)]);
  });

  test("for its `response_format` too, is asked without one", async () => {
    const { replies, requests } = await ask((received) => {
      if (received.body.tools) return httpError(400, "Tools are not supported");
      if (received.body.response_format) return httpError(400, "response_format is unavailable");
      return say(received, ANSWER_TEXT);
    });
    expect(replies).toMatchObject([ANSWERED]);
    expect(requests).toHaveLength(3);
  });
});

describe("a server that drops the tools in silence", () => {
  async function askInTurn(script: Script) {
    const { answerAll, ...heard } = await open(script);
    const replies = [...(await answerAll([job("first")])), ...(await answerAll([job("second")]))];
    return { ...heard, replies };
  }

  test("is shown the schema, and later jobs open with it", async () => {
    const { replies, requests } = await askInTurn((received) =>
      say(received, received.brief.includes("JSON Schema") ? ANSWER_TEXT : "It has a bug."),
    );
    expect(replies).toMatchObject([ANSWERED, ANSWERED]);
    expect(requests).toHaveLength(3);
  });

  test("and answers in a shape of its own, has the schema when it is corrected", async () => {
    const { requests } = await askInTurn((received) => say(received, '{"bugs": []}'));
    expect(requests.map(({ brief }) => brief.includes("JSON Schema"))).toEqual([false, true]);
  });

  test("is held to the schema on the last try, and from then on", async () => {
    const { replies, requests, warnings } = await askInTurn((received) =>
      say(received, received.body.response_format ? ANSWER_TEXT : "It has a bug."),
    );
    expect(replies).toMatchObject([ANSWERED, ANSWERED]);
    expect(requests.map(({ body }) => "tools" in body)).toEqual([true, true, false, false]);
    expect(requests[2]!.brief).toMatch(/JSON Schema.*\nAnswer for: [^\n]*$/s);
    expect(requests[2]!.body.response_format).toMatchObject({
      json_schema: { schema: job("").schema, strict: false },
    });
    expect(warnings).toEqual([expect.stringContaining("takes no tools")]);
  });
});

test.concurrent.each([
  [400, "property 'reasoning_content' is unsupported", 1],
  [400, "Function call is missing a thought_signature, which this model requires", 1],
  [500, "Conversation roles must alternate", 2],
])(
  "a server that refuses earlier turns gets them flattened: %i %s",
  async (status, words, times) => {
    const trees = { new: { list: async () => ["notes.txt"] } } as Trees;
    const script: Script = (received) => {
      if (received.body.messages.length > 2) return httpError(status, words);
      return received.brief.includes("> notes.txt") ? ANSWER : toolCall(received, "list", {});
    };
    const { answerAll, requests, warnings } = await open(script, {}, atEnd);
    expect(await answerAll([job("reader", { trees })])).toMatchObject([ANSWERED]);
    expect(requests).toHaveLength(2 + times);
    expect(requests.at(-1)!.body.tools).toEqual(requests[0]!.body.tools);
    expect(warnings).toEqual([]);
  },
);

test("a reply that a filter stops is no answer, and is not asked for again", async () => {
  const { reason, requests } = await ask((received) =>
    chatReply(received, { content: ANSWER_TEXT }, "content_filter"),
  );
  expect(reason).toContain("filter");
  expect(requests).toHaveLength(1);
});

describe("a refusal whose status misleads", () => {
  const refuse = (status: number, error: object) => () => (response) =>
    response.writeHead(status).end(JSON.stringify({ error }));

  test.each([
    [400, "The provided model identifier is invalid.", /model's id/],
    [400, "API key not valid. Please pass a valid API key.", /valid key/],
    [400, "Your credit balance is too low", /credit/],
  ])("is the user's to mend: %i %s", async (status, message, remedy) => {
    await expect(ask(refuse(status, { message }))).rejects.toMatchObject({
      remedy: expect.stringMatching(remedy),
    });
  });

  test("splits a task that is larger than a minute's allowance", async () => {
    const message = "Request too large for gpt-4o on tokens per min (TPM): Limit 30000";
    expect((await ask(refuse(429, { message }))).replies).toMatchObject([{ kind: "too-large" }]);
  });

  test("gives the cause that a gateway passes on", async () => {
    const error = { message: "Provider returned error", metadata: { raw: "No such region" } };
    expect((await ask(refuse(400, error))).reason).toContain("No such region");
  });

  test("is waited out when the model is overloaded, for as long as the body says", async () => {
    const error = { message: "The model is overloaded", details: [{ retryDelay: "0.01s" }] };
    let refusals = 0;
    const { replies } = await ask(() => (++refusals <= 5 ? refuse(503, error)() : ANSWER));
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
