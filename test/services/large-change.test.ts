// It needs no service, but takes too long for `npm test`.
import { expect, test } from "vitest";
import { dryRun } from "../support/internals.js";
import { createRepository } from "../support/repository.js";

test("50 MB of diff is split into shards, and nothing is skipped", {
  timeout: 600_000,
}, async () => {
  const megabyte = `${"some words ".repeat(90)}\n`.repeat(1060);
  const files = Array.from({ length: 50 }, (_, index) => [`notes/${index}.txt`, megabyte]);
  const { cwd, env } = createRepository({}, Object.fromEntries(files));
  const plan = await dryRun({ cwd, env, level: "low" });
  expect(plan.files).toEqual({ reviewed: 50, excluded: 0, skipped: 0 });
  expect(plan.shards).toBeGreaterThan(50);
  expect(Math.max(...plan.tasks.map(({ tokens }) => tokens))).toBeLessThan(64_000);
});
