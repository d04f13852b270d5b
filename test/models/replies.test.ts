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
  afterThisFile,
  cartRepository,
  KEY,
  longFile,
  reviewAfresh,
  rightAnswer,
  say,
  startRecorder,
} from "./fixture.js";

const atEnd = afterThisFile();
let small: TestRepository;
let large: TestRepository;

beforeAll(() => {
  small = cartRepository({ "rates.js": longFile(3000) });
  large = cartRepository({}, { "rates.js": longFile(350) });
});

async function reviewWith(script: Script, options: ReviewOptions = {}, repository = small) {
  const server = await startModelServer(script, atEnd);
  const warnings: string[] = [];
  const report = await reviewAfresh(repository, {
    ...server.options,
    onProgress: (event) => event.type === "warning" && warnings.push(event.message),
    ...options,
  });
  const problems = report.problems.map(({ message }) => message).join("\n");
  return { report, problems, warnings, requests: server.requests };
}

const FOUND = { status: "complete", findings: [{ file: "cart.js", verdict: "confirmed" }] };
const INCOMPLETE = { status: "incomplete", exitCode: 3 };

describe("a reply that is cut off", () => {
  const cutOff = (received: Received) =>
    say(received, JSON.stringify(rightAnswer(received)), "length");

  test("is asked for again with more room", async () => {
    const { report, requests } = await reviewWith((received) =>
      received.body.max_tokens > 25_000 ? rightAnswer(received) : cutOff(received),
    );
    expect(report).toMatchObject(FOUND);
    expect(requests.slice(0, 2).map(({ body }) => body.max_tokens)).toEqual([25_000, 100_000]);
  });

  test("is never clean, and never repeated as it was", async () => {
    const { report, requests } = await reviewWith(cutOff);
    expect(report).toMatchObject({ ...INCOMPLETE, findings: [] });
    expect(new Set(requests.map(({ body }) => JSON.stringify(body))).size).toBe(requests.length);
  });
});

// Side by side, as they mostly wait between tries.
test.concurrent.each<[string, Script, RegExp]>([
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
    expect(report.notes).toContainEqual(expect.stringMatching(/cut short.*context window/));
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
    const env = { INQUEST_STATE_DIR: scratchFolder("state") };
    const server = await startModelServer(reader);
    const options = { ...server.options, env, full: true };
    const report = await reviewAfresh(small, { ...options, budgetTokens: 60_000 });
    expect(report).toMatchObject(FOUND);
    expect(report.notes).toContainEqual(expect.stringMatching(/cut short for 1 finder.*budget/));
    // A larger budget buys a new reading, and not the short one from the cache.
    const again = await reviewAfresh(small, options);
    expect(again.notes.join()).toMatch(
      /^(?!.*budget).*cut short for 1 finder by the limit on rounds/,
    );
  });

  test("gets no more of its many results than the budget can pay for", async () => {
    const calls = Array.from({ length: 12 }, (_, index) => ({
      index,
      id: `call-${index}`,
      function: { name: "read", arguments: JSON.stringify({ path: "rates.js", start: index }) },
    }));
    const greedy: Script = (received) =>
      received.role === "finder" && received.body.messages.length === 2
        ? chatReply(received, { tool_calls: calls }, "tool_calls")
        : rightAnswer(received);
    const { report } = await reviewWith(greedy, { budgetTokens: 40_000, contextWindow: 200_000 });
    expect(report).toMatchObject(FOUND);
    expect(report.usage.byRole.finder.requests).toBe(2);
    expect(report.notes).toContainEqual(expect.stringContaining("by the budget"));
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

describe("a server that drops the oldest messages to fit its window, as Ollama does", () => {
  const tokensOf = (value: unknown) => Math.ceil(JSON.stringify(value).length / 3.5);

  /** The finder reads `lines` lines twice. The window has `spare` tokens beside its brief. */
  function reviewWithin(spare: number, lines: number) {
    const script: Script = (received) => {
      if (received.role !== "finder") return undefined;
      const [system, ...messages] = received.body.messages;
      const reads = messages.filter(({ role }) => role === "tool").length;
      const window = tokensOf([system, messages[0]]) + spare;
      while (messages.length > 1 && tokensOf([system, ...messages]) > window) messages.shift();
      const usage = { prompt_tokens: tokensOf([system, ...messages]) };
      const read = { path: "rates.js", start: 1 + reads * lines, end: (reads + 1) * lines };
      if (reads < 2) return toolCall(received, "read", read, usage);
      return toolCall(received, "submit", rightAnswer(received), usage);
    };
    return reviewWith(script);
  }

  test.each([
    ["falls", 300, 10],
    ["still rises", 1500, 60],
  ])("makes the run incomplete when its count %s", async (_, spare, lines) => {
    const { report, problems } = await reviewWithin(spare, lines);
    expect(report).toMatchObject(INCOMPLETE);
    expect(problems).toMatch(/cut the prompt.*--context-window/);
  });

  test("is not blamed while all fits", async () => {
    expect((await reviewWithin(100_000, 200)).report).toMatchObject(FOUND);
  });
});

test("half the budget that a review needs is never exceeded", async () => {
  const options = { level: "medium", concurrency: 50 } as const;
  const spent = ({ usage }) => usage.inputTokens + usage.outputTokens;
  const whole = await reviewWith(() => undefined, options, large);
  const budgetTokens = Math.floor(spent(whole.report) / 2);
  const { report, problems, warnings } = await reviewWith(
    () => undefined,
    { ...options, budgetTokens },
    large,
  );
  expect(report).toMatchObject(INCOMPLETE);
  expect(report.passes.map(({ status }) => status)).toContain("answered");
  expect(spent(report)).toBeLessThanOrEqual(budgetTokens);
  expect(warnings[0]).toMatch(/will not fit the budget.*--budget-tokens/);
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
  expect(other.requests[0]).toMatchObject({ headers: { authorization: `Bearer ${KEY}` } });
  expect(main.requests.map(({ body }) => body.model)).toEqual(["scripted", "spare"]);
  expect(report.notes.join()).toContain("compatible:spare");
});
