import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { config, QUICK } from "../fix/support.js";
import { finderAnswer, parseBrief, usualAnswer } from "../support/answers.js";
import { BROKEN_CART, cartRepository, offByOne } from "../support/cart.js";
import { inquest, reviewIn } from "../support/inquest.js";
import {
  ask,
  fixStored,
  hostNext,
  hostStart,
  hostSubmit,
  openStored,
} from "../support/internals.js";

const askedOf = (task) => parseBrief(readFileSync(task.brief, "utf8"));
const submit = (repository, task, answer) =>
  hostSubmit(repository, task.id, { answer: JSON.stringify(answer) });

describe("host mode", () => {
  it("takes a review to its end, with one correction and parallel submits", async () => {
    const repository = cartRepository();
    const args = ["host", "start", "--single-context", "--format", "json"];
    const started = (await inquest(repository, args)).json();
    const [finder] = started.tasks;
    expect(started).toMatchObject({ done: false, checkout: repository.cwd });
    expect(askedOf(finder).brief).toContain('"fileCoverage"');
    expect((await openStored(repository)).report).toBeUndefined();
    await expect(reviewIn(repository, { resume: true })).rejects.toThrow("is a host's");

    const input = '{"findings": []}';
    const rejected = await inquest(repository, ["host", "submit", finder.id], { input });
    expect(rejected.code).toBe(2);
    expect(rejected.json()).toMatchObject({
      correctionLeft: true,
      faults: ["fileCoverage: no row for src/cart.js"],
    });

    const answer = finderAnswer(askedOf(finder), [offByOne()]);
    const twice = await Promise.allSettled([1, 2].map(() => submit(repository, finder, answer)));
    expect(twice.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);

    repository.write({ "src/cart.js": "edited meanwhile\n" });
    const next = await inquest(repository, ["host", "next", "--run", started.run]);
    const { tasks, checkout } = next.json();
    expect(readFileSync(join(checkout, "src/cart.js"), "utf8")).toBe(BROKEN_CART);
    await submit(repository, tasks[0], usualAnswer(askedOf(tasks[0])));

    const { report } = await openStored(repository);
    expect(report).toMatchObject({ status: "complete", model: "host", exitCode: 1 });
    expect(report.notes.join("\n")).toMatch(/not independent[^]*working tree changed/);
    expect(await hostNext(repository)).toMatchObject({ done: true, tasks: [] });
  });

  it("hands shared parts to a single context once, and marks the routine tasks", async () => {
    const { cwd, env } = cartRepository({}, { "src/tax.js": "export const RATE = 0.2;\n" });
    const start = (singleContext) => hostStart({ cwd, env, level: "medium" }, { singleContext });
    const briefsOf = ({ tasks }) => tasks.map(({ brief }) => readFileSync(brief, "utf8"));
    const whole = briefsOf(await start(false));
    const started = await start(true);
    const [first, ...later] = briefsOf(started);
    expect(first).toBe(whole[0]);
    expect(whole.every((brief) => brief.includes("i <= items.length"))).toBe(true);
    for (const brief of later) {
      expect(brief).not.toContain("i <= items.length");
      expect(brief).toContain(started.tasks[0].brief);
      expect(brief).toMatch(/\nAnswer for: .*\n$/);
    }
    expect(briefsOf(await hostNext({ cwd, env }))).toEqual([first, ...later]);
    const routine = started.tasks.filter((task) => task.suitsCheaperModel);
    expect(routine.map(({ name }) => name)).toEqual(["mechanical-lenses"]);
  });

  it("sends an agent back to its open run, but only once for each answer or request", async () => {
    const repository = cartRepository(config(QUICK));
    const { cwd, env } = repository;
    const transcript = join(env.HOME, "transcript.jsonl");
    const stop = async (event = {}) => {
      const input = JSON.stringify({ cwd, transcript_path: transcript, ...event });
      const { code, stdout } = await inquest(repository, ["host", "stop-hook"], { input });
      expect(code).toBe(0);
      return stdout && JSON.parse(stdout);
    };
    const { run, tasks } = await hostStart({ cwd, env, level: "low" }, { singleContext: false });
    const sentBack = { decision: "block", reason: expect.stringContaining(`next --run ${run}`) };
    writeFileSync(transcript, "Another conversation");
    expect(await stop()).toBe("");
    writeFileSync(transcript, run);
    expect(await stop({ cwd: env.HOME })).toBe("");
    expect(await stop({ background_tasks: [{ type: "subagent" }] })).toBe("");
    expect(await stop({ background_tasks: [{ type: "shell" }] })).toEqual(sentBack);
    expect(await stop()).toBe("");

    await submit(repository, tasks[0], finderAnswer(askedOf(tasks[0]), [offByOne()]));
    expect(await stop({ stop_hook_active: true })).toEqual(sentBack);
    const [verifier] = (await hostNext(repository)).tasks;
    await submit(repository, verifier, usualAnswer(askedOf(verifier)));
    expect(await stop()).toEqual(sentBack);
    await hostNext(repository);
    expect(await stop()).toBe("");

    await ask({ cwd, env, question: "Is F1 new?" });
    expect(await stop()).toEqual(sentBack);
    await fixStored({ cwd, env, sandbox: false }, { ids: ["F1"] });
    expect(await stop()).toEqual(sentBack);
    expect(await stop()).toBe("");
    const [fixer] = (await hostNext(repository)).tasks;
    await submit(repository, fixer, { outcome: "no-change-needed", reason: "It is meant" });
    expect(await hostNext(repository)).toMatchObject({ done: false, tasks: [{ name: "ask" }] });
  });

  it("gives a snapshot without agent settings or secret files for another head, and lets a task be given up", async () => {
    const repository = cartRepository();
    repository.commit({ ".pgpass": "db:5432:shop:ann:sunflower\n" });
    repository.git("mv", ".pgpass", "pgpass.bak");
    const commit = repository.commit({ ".claude/settings.json": "{}\n" });
    repository.commit({ "later.txt": "later\n" });
    const { cwd, env } = repository;
    const scope = { kind: "commit", revisions: [commit] };
    const { checkout, tasks } = await hostStart({ cwd, env, scope }, { singleContext: false });
    const isThere = (path) => existsSync(join(checkout, path));
    expect(["src/cart.js", "later.txt", ".claude", "pgpass.bak"].filter(isThere)).toEqual([
      "src/cart.js",
    ]);

    const givenUp = await inquest(repository, [
      "host",
      "submit",
      tasks[0].id,
      "--fail",
      "no agent",
    ]);
    expect(givenUp.code).toBe(0);
    const { report } = await openStored(repository);
    expect(report.exitCode).toBe(3);
    expect(report.problems[0].message).toContain("no agent");
  });
});
