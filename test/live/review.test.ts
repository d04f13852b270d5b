// A tiny model judges badly, so nothing here depends on what it finds.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { ReviewOptions } from "../../src/index.js";
import { cartRepository, longFile, reviewAfresh } from "../models/fixture.js";
import { job } from "../models/jobs.js";
import { openModels } from "../support/internals.js";
import { startLlamaServer, WINDOW } from "./llama-server.js";

let server: Awaited<ReturnType<typeof startLlamaServer>>;

beforeAll(async () => {
  server = await startLlamaServer();
});
afterAll(() => server?.stop());

/** Also checks that the report's usage is what the server itself counted. */
async function reviewLive(options: ReviewOptions, repository = cartRepository()) {
  const before = await server.counts();
  const report = await reviewAfresh(repository, { ...server.options, ...options });
  const after = await server.counts();
  const { status, usage, problems } = report;
  console.log(JSON.stringify({ status, usage, problems }));
  expect(usage.inputTokens - usage.cachedTokens).toBe(after.read - before.read);
  expect(usage.outputTokens).toBe(after.written - before.written);
  return report;
}

describe("against llama.cpp", { timeout: 20 * 60_000 }, () => {
  test("a model whose chat template has no tools is held to the answer's schema", async () => {
    const { model, baseUrl } = server.options;
    const models = await openModels({
      names: [model],
      endpointOf: () => ({ baseUrl, contextWindow: WINDOW }),
      env: {},
      cwd: ".",
      budgetTokens: 50_000,
      onWarning: console.log,
    });
    const properties = { verdict: { enum: ["confirmed", "refuted"] } };
    const schema = {
      type: "object",
      properties,
      required: ["verdict"],
      additionalProperties: false,
    };
    const instructions = "Is 2 + 2 equal to 4?";
    const reply = await models.answer(job("sum", { model, schema, instructions }));
    console.log(JSON.stringify(reply));
    const verdict = expect.stringMatching(/^(confirmed|refuted)$/);
    expect(reply).toMatchObject({ kind: "answer", value: { verdict } });
  });

  test("a brief that passes a window which nobody stated is never reported as read", async () => {
    // No split makes this smaller, so the server has nothing to compute.
    const report = await reviewLive({ focus: longFile(600) });
    expect(report).toMatchObject({ status: "incomplete", files: [{ status: "unread" }] });
    expect(report.usage).toMatchObject({ requests: 1, outputTokens: 0 });
    expect(JSON.stringify(report.problems)).not.toContain("The server answered");
  });

  test("the report says what was read and what was not", async () => {
    const repository = cartRepository();
    const report = await reviewLive({ contextWindow: WINDOW }, repository);
    expect(report.usage.outputTokens).toBeGreaterThan(0);
    expect(JSON.stringify(report.problems)).not.toMatch(/The server (answered|cut)/);
    const wasRead = report.files[0]!.status === "reviewed";
    expect(report.status).toBe(wasRead && report.problems.length === 0 ? "complete" : "incomplete");
    if (!wasRead) expect(report.problems).not.toEqual([]);
    for (const { file, quote } of report.findings) expect(repository.read(file)).toContain(quote);
  });

  test("the budget holds by the server's own count", async () => {
    const budgetTokens = 7000;
    const { usage, problems } = await reviewLive({
      level: "medium",
      contextWindow: WINDOW,
      budgetTokens,
    });
    expect(usage.requests).toBeGreaterThan(0);
    expect(usage.inputTokens + usage.outputTokens).toBeLessThanOrEqual(budgetTokens);
    expect(JSON.stringify(problems)).toContain("--budget-tokens");
  });
});
