import { once } from "node:events";
import { expect, test } from "vitest";
import { LongCalls } from "../support/internals.js";

test("two calls with one key are both stopped, so that each can roll its edits back", async () => {
  const calls = new LongCalls("0.001");
  let stopped = 0;
  const call = () =>
    calls.run("fix", new AbortController().signal, async (signal) => {
      await once(signal, "abort");
      return ++stopped;
    });
  expect(await Promise.all([call(), call()])).toEqual([undefined, undefined]);
  await calls.stopAll();
  expect(stopped).toBe(2);
});
