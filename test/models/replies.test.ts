import { beforeAll, describe, expect, test } from "vitest";
import type { ReviewOptions } from "../../src/index.js";
import { inquest } from "../support/inquest.js";
import {
  chatReply,
  httpError,
  type Received,
  type Script,
  startModelServer,
  toolCall,
} from "../support/model-server.js";
import { scratchFolder, type TestRepository, writeFiles } from "../support/repository.js";
import {
  cartRepository,
  KEY,
  longFile,
  reviewAfresh,
  rightAnswer,
  startRecorder,
} from "./fixture.js";

let small: TestRepository;
let large: TestRepository;

beforeAll(() => {
  small = cartRepository({ "rates.js": longFile(3000) });
  large = cartRepository({}, { "rates.js": longFile(350) });
});

async function reviewWith(script: Script, options: ReviewOptions = {}, repository = small) {
  const server = await startModelServer(script);
  const warnings: string[] = [];
  const report = await reviewAfresh(repository, {
    ...server.options,
    onProgress: (event) => event.type === "warning" && warnings.push(event.message),
    ...options,
  });
  const problems = report.problems.map(({ message }) => message).join("\n");
  return { report, problems, warnings, requests: server.requests };
}

const say = (received: Received, content: string, finish = "stop") =>
  chatReply(received, { content }, finish);

const FOUND = { status: "complete", findings: [{ file: "cart.js", verdict: "confirmed" }] };
const INCOMPLETE = { status: "incomplete", exitCode: 3 };

test.each<[string, (json: string) => string]>([
  ["in a fence", (json) => `\`\`\`json\n${json}\n\`\`\``],
  ["after prose", (json) => `I read the loop { closely.\n\n${json}`],
  ["after reasoning with braces", (json) => `<think>Is {"a": 1} or { right?</think>${json}`],
  [
    "as a written-out call",
    (json) => `<tool_call>{"name":"submit","arguments":${json}}</tool_call>`,
  ],
])("JSON %s is accepted", async (_, wrap) => {
  const { report, requests } = await reviewWith((received) =>
    say(received, wrap(JSON.stringify(rightAnswer(received)))),
  );
  expect(report).toMatchObject(FOUND);
  expect(requests).toHaveLength(2);
});

describe("a reply that is cut off", () => {
  const cutOff = (received: Received) =>
    say(received, JSON.stringify(rightAnswer(received)), "length");

  test("is asked for again with more room", async () => {
    const { report, requests } = await reviewWith((received) =>
      received.body.max_tokens > 16_000 ? rightAnswer(received) : cutOff(received),
    );
    expect(report).toMatchObject(FOUND);
    expect(requests.slice(0, 2).map(({ body }) => body.max_tokens)).toEqual([16_000, 32_000]);
  });

  test("is never clean, and never repeated as it was", async () => {
    const { report, requests } = await reviewWith(cutOff);
    expect(report).toMatchObject({ ...INCOMPLETE, findings: [] });
    expect(new Set(requests.map(({ body }) => JSON.stringify(body))).size).toBe(requests.length);
  });
});

test.each<[string, Script, RegExp]>([
  ["an empty reply", (received) => say(received, ""), /no answer/],
  ["prose", (received) => say(received, "Looks good to me!"), /no answer/],
  ["an empty submit", (received) => toolCall(received, "submit", {}), /no answer/],
  [
    "a web page",
    () => (response) => response.writeHead(200, { "content-type": "text/html" }).end("<p>Sign in"),
    /web page/,
  ],
  ["a server error", () => httpError(500, "It broke"), /500: It broke/],
  ["a dropped connection", () => (response) => response.destroy(), /connect/],
])("%s on every call is incomplete after three requests", async (_, script, cause) => {
  const { report, problems, requests } = await reviewWith(script);
  expect(report).toMatchObject({ ...INCOMPLETE, files: [{ status: "unread" }] });
  expect(problems).toMatch(cause);
  expect(requests).toHaveLength(3);
  expect(report.usage.requests).toBe(3);
});

test("a reply over the size limit fails at once", async () => {
  const { problems, requests } = await reviewWith((received) => say(received, "x".repeat(5e6)));
  expect(problems).toContain("limit of 4 MB");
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
    const { report, requests } = await reviewWith((received) =>
      refuses(received.body)
        ? httpError(status, message)
        : say(received, JSON.stringify(rightAnswer(received))),
    );
    expect(report).toMatchObject(FOUND);
    expect(requests).toHaveLength(2 + refusals);
    const { body, brief } = requests.at(-1)!;
    expect(body.max_tokens ?? body.max_completion_tokens).toBeGreaterThan(0);
    expect(brief.includes("JSON Schema")).toBe(body.tools === undefined);
  });

  test("or drops the tools in silence, is shown the answer's format", async () => {
    const { report } = await reviewWith((received) => {
      const knowsFormat = received.brief.includes("JSON Schema");
      return say(received, knowsFormat ? JSON.stringify(rightAnswer(received)) : "It has a bug.");
    });
    expect(report).toMatchObject(FOUND);
  });
});

describe("Retry-After", () => {
  test("is waited for", async () => {
    const times: number[] = [];
    const { report } = await reviewWith((received) =>
      times.push(Date.now()) === 1
        ? httpError(429, "Slow down", { "retry-after": "2" })
        : rightAnswer(received),
    );
    expect(report).toMatchObject(FOUND);
    expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(2000);
  });

  test("of 90 seconds is not cut short, even when the task runs out of time", async () => {
    const busy = () => httpError(429, "Slow down", { "retry-after": "90" });
    const { problems, warnings, requests } = await reviewWith(busy, { timeout: 3 });
    expect(warnings).toContainEqual(expect.stringContaining("Waiting 90 seconds"));
    expect(problems).toContain("--timeout");
    expect(requests).toHaveLength(1);
  });

  test("of a day fails the task at once", async () => {
    const tomorrow = new Date(Date.now() + 86_400_000).toUTCString();
    const { problems } = await reviewWith(() => httpError(429, "No", { "retry-after": tomorrow }));
    expect(problems).toContain("--resume");
  });
});

describe("a key", () => {
  test("that is refused stops the command at once, with its variable named", async () => {
    const server = await startModelServer(() => httpError(401, `Wrong key ${KEY.slice(0, 9)}…`));
    const { code, stderr } = await inquest(small, ["--level", "medium", ...server.flags], {
      env: { INQUEST_API_KEY: KEY },
    });
    expect(code).toBe(2);
    expect(stderr).toContain("INQUEST_API_KEY");
    expect(stderr).not.toContain(KEY.slice(0, 9));
    expect(server.requests).toHaveLength(1);
  });

  test("that a server repeats is in no report and no warning", async () => {
    const env = { INQUEST_API_KEY: KEY };
    const { report, problems, warnings } = await reviewWith(() => httpError(400, `Bad ${KEY}`), {
      env,
    });
    expect(problems).toContain("Bad <INQUEST_API_KEY>");
    expect(JSON.stringify([report, warnings])).not.toContain(KEY);
  });

  test("does not follow a redirect", async () => {
    const elsewhere = await startRecorder((_, response) => response.end());
    const moved = () => httpError(307, "Moved", { location: elsewhere.url });
    expect((await reviewWith(moved)).report).toMatchObject(INCOMPLETE);
    expect(elsewhere.requests).toEqual([]);
  });
});

describe("a model that would read for ever", () => {
  const promptTokens = ({ body }: Received) => JSON.stringify(body.messages).length / 4;
  const reader: Script = (received) =>
    received.role === "finder" && typeof received.body.tool_choice !== "object"
      ? toolCall(received, "read", { path: "rates.js", start: received.body.messages.length })
      : rightAnswer(received);

  test("is made to answer before the window is full", async () => {
    const { report, requests } = await reviewWith(reader, { contextWindow: 16_000 });
    expect(report).toMatchObject(FOUND);
    expect(requests.length).toBeGreaterThan(3);
    for (const request of requests) {
      expect(promptTokens(request) + request.body.max_tokens).toBeLessThan(16_000);
    }
  });

  test("is made to answer when the server says that the window is full", async () => {
    const { report } = await reviewWith((received) =>
      promptTokens(received) > 9000 ? httpError(400, "The prompt is too long") : reader(received),
    );
    expect(report).toMatchObject(FOUND);
  });

  test("is made to answer while the budget can still pay for verification", async () => {
    const { report } = await reviewWith(reader, { budgetTokens: 60_000 });
    expect(report).toMatchObject(FOUND);
  });

  test("fails if it will not answer", async () => {
    const { report, requests } = await reviewWith((received) => toolCall(received, "list", {}));
    expect(report).toMatchObject(INCOMPLETE);
    expect(requests).toHaveLength(16 + 3);
  });
});

test("a prompt that the server cuts to 4,096 tokens makes the run incomplete", async () => {
  const cutting: Script = (received) =>
    toolCall(received, "submit", rightAnswer(received), { prompt_tokens: 4096 });
  const { report, problems } = await reviewWith(cutting, {}, large);
  expect(report).toMatchObject({ ...INCOMPLETE, findings: [] });
  expect(problems).toMatch(/4,096 tokens.*--context-window/);
});

test("half the budget that a review needs is never exceeded", async () => {
  const options = { level: "medium", concurrency: 50 } as const;
  const spent = ({ usage }) => usage.inputTokens + usage.outputTokens;
  const whole = await reviewWith(() => undefined, options, large);
  const budgetTokens = Math.floor(spent(whole.report) / 2);
  const { report, problems } = await reviewWith(
    () => undefined,
    { ...options, budgetTokens },
    large,
  );
  expect(report).toMatchObject(INCOMPLETE);
  expect(report.passes.map(({ status }) => status)).toContain("answered");
  expect(spent(report)).toBeLessThanOrEqual(budgetTokens);
  expect(problems).toMatch(/--budget-tokens.*--resume/);
});

test("the user's config gives a role its own model and key, and a fallback", async () => {
  const main = await startModelServer(rightAnswer);
  const other = await startRecorder((_, response) => httpError(400, "Not today")(response));
  const XDG_CONFIG_HOME = scratchFolder("config");
  const config = {
    model: main.options.model,
    models: { verifier: "compatible:other" },
    fallback: "compatible:spare",
    endpoints: {
      compatible: { baseUrl: main.options.baseUrl },
      "compatible:other": { baseUrl: other.url, keyVariable: "OTHER" },
    },
  };
  writeFiles(XDG_CONFIG_HOME, { "inquest/config.yml": JSON.stringify(config) });
  const report = await reviewAfresh(small, { env: { XDG_CONFIG_HOME, OTHER: KEY } });

  expect(report).toMatchObject(FOUND);
  expect(other.requests).toMatchObject([{ headers: { authorization: `Bearer ${KEY}` } }]);
  expect(main.requests.map(({ body }) => body.model)).toEqual(["scripted", "spare"]);
  expect(report.notes.join()).toContain("compatible:spare");
});
