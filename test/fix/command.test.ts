import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { FORGES, setScene } from "../pull-requests/scene.js";
import { parseBrief, usualAnswer } from "../support/answers.js";
import { inquest, reviewIn } from "../support/inquest.js";
import {
  fixStored,
  hostNext,
  hostStart,
  hostSubmit,
  openStored,
  publishStored,
} from "../support/internals.js";
import { startModelServer } from "../support/model-server.js";
import { bugIn, config, moduleOf, NO_CHECKS, project, QUICK, scriptOf, where } from "./support.js";

const hosting = { singleContext: false };

/** Answers a host's tasks until the run is done, and gives the roles of each round. */
async function host(here, script) {
  const rounds: string[] = [];
  for (let state = await hostNext(here); !state.done; state = await hostNext(here)) {
    expect(state.checkout).toBe(here.cwd);
    rounds.push(state.tasks.map(({ role }) => role).join("+"));
    for (const { id, brief } of state.tasks) {
      const asked = parseBrief(readFileSync(brief, "utf8"));
      const answer = JSON.stringify(script(asked) ?? usualAnswer(asked));
      expect(await hostSubmit(here, id, { answer })).toMatchObject({ accepted: true });
    }
  }
  return rounds;
}

it("loops to green through a host", async () => {
  const { cwd, env, read } = project(["a", "b"]);
  await hostStart({ cwd, env, loop: true, sandbox: false }, hosting);
  const rounds = await host({ cwd, env }, scriptOf({ found: [bugIn("a"), bugIn("b")] }));
  expect(rounds.slice(-4)).toEqual(["arbiter", "fixer+fixer", "finder", "arbiter"]);
  expect((await openStored({ cwd, env })).report).toMatchObject({
    exitCode: 0,
    notes: [],
    loop: { ending: "green" },
  });
  expect(read("src/b.js")).toBe(moduleOf("b", 2));
});

it("hands `fix` on a host's run back to the host", async () => {
  const repository = project(["a", "b"], NO_CHECKS);
  const here = where(repository);
  const script = scriptOf({ found: [bugIn("a"), bugIn("b")] });
  await hostStart(here, hosting);
  await host(here, script);
  expect(await inquest(repository, ["fix", "F1", "--no-sandbox"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("inquest host next"),
  });
  expect(await host(here, script)).toEqual(["fixer"]);
  await fixStored(here, { ids: ["F2"] });
  await host(here, script);
  expect((await openStored(here)).report).toMatchObject({ exitCode: 0, notes: [] });
});

it("asks for a model where a run has none, and for a new review where the tree has moved", async () => {
  const repository = project([]);
  const here = where(repository);
  repository.write({ "notes.md": "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n" });
  await reviewIn(repository);
  await expect(fixStored(here, {})).rejects.toThrow(
    "F1 has no stored patch, and no model is named",
  );
  repository.write({ "notes.md": "a\n" });
  const { options } = await startModelServer();
  await expect(fixStored({ ...here, ...options }, {})).rejects.toThrow("it differs in notes.md");
});

it("shows the report before the first edit, beside the one JSON document", async () => {
  const repository = project(["a"], NO_CHECKS);
  const server = await startModelServer(scriptOf({ found: [bugIn("a")] }));
  const { code, stderr, json } = await inquest(repository, [
    "--fix",
    "--no-sandbox",
    "--format",
    "json",
    ...server.flags,
  ]);
  expect(stderr).toMatch(/a gives 1 where 2 is due[^]*1 blocking[^]*which must fail/);
  expect([code, json().findings[0].outcome]).toEqual([0, "fixed"]);
});

it("refuses a fork's pull request, and lets no unpushed fix pass one", async () => {
  const { pull, machine, publish } = await setScene(FORGES[0].start, config(QUICK), {
    "src/a.js": moduleOf("a"),
  });
  const model = await startModelServer(scriptOf({ found: [bugIn("a")] }));
  pull.fork = true;
  await expect(publish({ ...model.options, prove: true })).rejects.toThrow("comes from a fork");
  expect(model.requests).toEqual([]);

  pull.fork = false;
  machine.git("fetch", "-q", "origin", "feature:feature");
  machine.git("checkout", "-q", "feature");
  expect(await publish({ ...model.options, loop: true, sandbox: false })).toMatchObject({
    exitCode: 1,
    findings: [{ outcome: "fixed" }],
    notes: [expect.stringContaining("only in the working tree")],
  });
  expect(await publishStored(where(machine), {})).toEqual({});
  expect(pull.notes).toMatchObject([
    { position: { path: "src/a.js" } },
    { body: expect.stringContaining("1 blocking") },
  ]);
});
