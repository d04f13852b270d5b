import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { type Asked, claim, finderAnswer, parseBrief, usualAnswer } from "../support/answers.js";
import { cartRepository, offByOne } from "../support/cart.js";
import { inquest, reviewIn } from "../support/inquest.js";
import {
  ask,
  hostNext,
  hostStart,
  type HostState,
  hostSubmit,
  openStored,
} from "../support/internals.js";
import { startModelServer } from "../support/model-server.js";

const noPrice = claim({
  file: "src/cart.js",
  line: 4,
  quote: "sum += items[i].price;",
  summary: "An item with no price gives NaN",
  slug: "missing-default",
});

function script(asked: Asked) {
  if (asked.name === "all-angles") return finderAnswer(asked, [offByOne({ severity: "medium" })]);
  if (asked.name !== "ask") return usualAnswer(asked);
  return { ...finderAnswer(asked, [offByOne(), noPrice]), reply: "No: gift cards have none." };
}

it("sends one task to the run's model, and verifies and numbers only what is new", async () => {
  const repository = cartRepository();
  const server = await startModelServer(script);
  const before = await reviewIn(repository, server.options);
  server.requests.length = 0;

  const asked = await inquest(repository, ["ask", "Beside F1, has each item a price?"]);
  expect(server.requests.map(({ name }) => name)).toEqual(["ask", "verifier"]);
  expect(server.requests[0]!.brief).toContain("F1 src/cart.js:3 The loop reads");
  expect(server.requests[1]!.candidates).toMatchObject([{ line: 4 }]);
  expect(asked.code).toBe(1);
  expect(asked.stdout).toMatch(/^No: gift cards have none\.\n\nF2 high +An item with no price/);

  const after = {
    exitCode: 1,
    candidates: 3,
    findings: [{ id: "F2" }, { id: "F1", severity: "medium" }],
    followUps: [{ question: "Beside F1, has each item a price?", findings: ["F2"] }],
    usage: { requests: before.usage.requests + 2 },
  };
  expect((await openStored(repository)).report).toMatchObject(after);
  expect(await reviewIn(repository, { resume: true })).toMatchObject(after);
  expect((await reviewIn(repository, server.options)).blockers).toBe(1);
});

it("needs a model after a run of the checks, and adds nothing that was not verified", async () => {
  const { cwd, env } = cartRepository();
  await reviewIn({ cwd, env }, { level: "inline" });
  const question = { cwd, env, question: "Is it safe?" };
  await expect(ask(question)).rejects.toThrow("none is named");

  let isBroken = true;
  const server = await startModelServer((asked) =>
    isBroken && asked.role === "verifier" ? { verdicts: [] } : script(asked),
  );
  expect(await ask({ ...question, ...server.options })).toMatchObject({
    failure: expect.stringContaining("could not be verified"),
    report: { findings: [] },
  });
  isBroken = false;
  server.requests.length = 0;
  expect(await ask({ ...question, ...server.options })).toMatchObject({ report: { blockers: 2 } });
  expect(server.requests.map(({ name }) => name)).toEqual(["verifier"]);
});

it("hands a question about a host's run to the host", async () => {
  const { cwd, env } = cartRepository();
  const where = { cwd, env };
  async function answerAll(first: HostState) {
    const names: string[] = [];
    for (let state = first; !state.done; state = await hostNext(where)) {
      for (const { id, name, brief } of state.tasks) {
        names.push(name);
        const answer = JSON.stringify(script(parseBrief(readFileSync(brief, "utf8"))));
        await hostSubmit(where, id, { answer });
      }
    }
    return names;
  }
  const started = await hostStart(where, { singleContext: false });
  await expect(ask({ ...where, question: "Why?" })).rejects.toThrow("has not ended");
  await answerAll(started);

  const asked = await ask({ ...where, question: "Has each item a price?" });
  for (const question of ["And a name?", "Has each item a price?"]) {
    await ask({ ...where, question });
  }
  expect("host" in asked && (await answerAll(asked.host))).toEqual(["ask", "verifier", "ask"]);
  expect((await openStored(where)).report?.followUps).toMatchObject([
    { reply: "No: gift cards have none.", findings: ["F2"] },
    { question: "And a name?" },
  ]);
});
