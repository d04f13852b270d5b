// These need hundreds of jobs or an exact order, which a review cannot arrange.
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../support/fuzz.js";
import { estimate, workloadsOf } from "../support/internals.js";
import { httpError, type Script, toolCall } from "../support/model-server.js";
import { longFile } from "./fixture.js";
import { ANSWER, job, jobs, MODEL, open } from "./jobs.js";

test("siblings wait until the first reply begins, but not until it ends", async () => {
  const order: string[] = [];
  let finishFirst = () => {};
  const { answerAll } = await open(async (received) => {
    order.push(received.name);
    if (received.name === "2") finishFirst();
    if (received.name !== "0") return ANSWER;
    await sleep(100);
    return (response) => {
      order.push("begun");
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.write('data: {"choices":[{"delta":{"content":"{\\"a\\": 1}"}}]}\n\n');
      finishFirst = () => response.end('data: {"choices":[{"finish_reason":"stop"}]}\n\n');
    };
  });
  const replies = await answerAll(jobs(3, { prefix: longFile(100) }));
  expect(order.slice(0, 2)).toEqual(["0", "begun"]);
  expect(replies.map(({ kind }) => kind)).toEqual(["answer", "answer", "answer"]);
});

test("waiting siblings hold no slot, and then go before other shards", async () => {
  const { answerAll, requests } = await open(() => ANSWER, { concurrency: 1 });
  const shard = (name: string) =>
    [1, 2].map((n) => job(name + n, { prefix: name + longFile(100) }));
  await answerAll(["a", "b", "c"].flatMap(shard));
  expect(requests.map(({ name }) => name)).toEqual(["a1", "a2", "b1", "b2", "c1", "c2"]);
});

test.each([
  { model: "ollama:qwen3:8b", concurrency: undefined, most: 1 },
  { model: MODEL, concurrency: 3, most: 3 },
])("$model runs $most at once", async ({ model, concurrency, most }) => {
  const running: number[] = [];
  let now = 0;
  const script = async () => {
    running.push(++now);
    // Until the limit has been reached once, a slow machine gets time to reach it.
    while (running.length > 1 && !running.includes(most)) await sleep(5);
    await sleep(10);
    now--;
  };
  const { answerAll } = await open(script, { names: [model], concurrency });
  await answerAll(jobs(8, { model }));
  expect(Math.max(...running)).toBe(most);
});

test("stops early when every call fails", async () => {
  const { answerAll, requests, warnings } = await open(() => httpError(400, "Broken"));
  const replies = await answerAll(jobs(300));
  expect(replies.every((reply) => reply.kind === "failed" && /Broken/.test(reply.reason))).toBe(
    true,
  );
  // Only the first job also tries two smaller output limits.
  expect(requests.length).toBeLessThanOrEqual(16 + 2);
  expect(warnings).toEqual([expect.stringContaining("keeps failing")]);
});

test("a job outwaits a rate limit for as long as others get replies", async () => {
  let refusals = 0;
  const script: Script = async ({ name }) => {
    if (name !== "unlucky" || ++refusals > 10) return ANSWER;
    await answerAll([job("lucky", { prefix: "Another change." })]);
    return httpError(429, "Slow down", { "retry-after": "0" });
  };
  const { answerAll } = await open(script);
  expect(await answerAll([job("unlucky")])).toMatchObject([{ kind: "answer" }]);
});

test("a key that is refused after a success fails the tasks that are left, unsent", async () => {
  const script: Script = ({ name }) => (name === "0" ? ANSWER : httpError(401));
  const { answerAll, requests } = await open(script, { concurrency: 1 });
  const [first, ...rest] = await answerAll(jobs(5));
  expect(first).toMatchObject({ kind: "answer" });
  for (const reply of rest) {
    expect(reply).toHaveProperty("reason", expect.stringMatching(/_API_KEY/));
  }
  expect(requests).toHaveLength(2);
});

test("the fallback takes over a failed job, and is named", async () => {
  const fallback = "compatible:spare";
  const script: Script = ({ name, body }) =>
    name === "1" && body.model === "scripted" ? httpError(400) : ANSWER;
  const { answerAll, warnings } = await open(script, { fallback });
  expect(await answerAll(jobs(2))).toMatchObject([
    { kind: "answer", model: MODEL, usage: { requests: 1 } },
    { kind: "answer", model: fallback, usage: { requests: 2 } },
  ]);
  expect(warnings).toEqual([expect.stringContaining(`${fallback} took over`)]);
});

test("an abort ends running and queued jobs", async () => {
  const stop = new AbortController();
  const script = () => () => stop.abort(new Error("Stopped"));
  const { answerAll, requests } = await open(script, { signal: stop.signal });
  const endings = await Promise.allSettled(jobs(50).map((one) => answerAll([one])));
  expect(endings).toEqual(Array(50).fill({ status: "rejected", reason: new Error("Stopped") }));
  expect(requests).toHaveLength(1);
});

test("no budget is exceeded, even by replies that use all their room", async () => {
  const budgets = fc.integer({ min: 1, max: 120_000 });
  const property = fc.asyncProperty(
    budgets,
    fc.double({ min: 0.01, max: 1, noNaN: true }),
    async (budgetTokens, share) => {
      const script: Script = (received) => {
        const usage = { completion_tokens: Math.ceil(received.body.max_tokens * share) };
        return toolCall(received, "submit", ANSWER, usage);
      };
      const { answerAll } = await open(script, { budgetTokens, concurrency: 50 });
      const replies = await answerAll(jobs(8));
      const spent = replies.reduce(
        (sum, { usage }) => sum + usage.inputTokens + usage.outputTokens,
        0,
      );
      expect(spent).toBeLessThanOrEqual(budgetTokens);
      // A job is turned down only when next to nothing is left.
      if (replies.some(({ kind }) => kind === "failed")) {
        expect(budgetTokens - spent).toBeLessThan(600);
      }
    },
  );
  await fc.assert(property, { ...seeded(1, 5), examples: [[40_000, 1]] });
});

test("an estimate counts on the cache, and an unknown price is not zero", async () => {
  const model = "anthropic:claude-sonnet-4-5";
  const siblings = jobs(6, { model, prefix: longFile(2000) });
  const strangers = siblings.map((one, index) => ({ ...one, prefix: index + one.prefix }));
  const estimateOf = async (all) => {
    const planned = { role: "finder", schema: "{}", effort: "low" };
    const now = all.map((one, id) => ({ ...one, ...planned, id }));
    return estimate({ now, later: [] }, await workloadsOf({ now, later: [] }));
  };
  const [shared, apart] = await Promise.all([estimateOf(siblings), estimateOf(strangers)]);
  expect(shared.countedTokens).toBeLessThan(apart.countedTokens / 2);
  expect(shared.tasks).toBe(6);
  expect(shared.inputTokens / apart.inputTokens).toBeCloseTo(1, 1);
  expect(shared.costUsd).toBeLessThan(apart.costUsd! / 2);
  expect(await estimateOf([...siblings, job("local")])).toMatchObject({ tasks: 7, costUsd: null });
});
