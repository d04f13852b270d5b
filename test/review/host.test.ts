import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { finderAnswer, parseBrief, usualAnswer } from "../support/answers.js";
import { BROKEN_CART, cartRepository, offByOne } from "../support/cart.js";
import { inquest } from "../support/inquest.js";

const host = async (repository, ...args) => (await inquest(repository, ["host", ...args])).json();
const askedOf = (task) => parseBrief(readFileSync(task.brief, "utf8"));
const submit = (repository, task, answer) =>
  inquest(repository, ["host", "submit", task.id], { input: JSON.stringify(answer) });

describe("host mode", () => {
  it("takes a review to its end, with one correction and parallel submits", async () => {
    const repository = cartRepository();
    const started = await host(repository, "start", "--single-context");
    const [finder] = started.tasks;
    expect(started).toMatchObject({
      done: false,
      checkout: repository.cwd,
      tasks: [{ role: "finder" }],
    });
    expect(askedOf(finder).brief).toContain('"fileCoverage"');
    expect((await inquest(repository, ["show"])).code).toBe(3);

    const rejected = await submit(repository, finder, { findings: [] });
    expect(rejected.code).toBe(2);
    expect(rejected.json()).toMatchObject({
      correctionLeft: true,
      faults: ["fileCoverage: no row for src/cart.js"],
    });

    const answer = finderAnswer(askedOf(finder), [offByOne()]);
    const twice = await Promise.all([
      submit(repository, finder, answer),
      submit(repository, finder, answer),
    ]);
    expect(twice.map(({ code }) => code).sort((a, b) => a - b)).toEqual([0, 2]);

    repository.write({ "src/cart.js": "edited meanwhile\n" });
    const { tasks, checkout } = await host(repository, "next", "--run", started.run);
    expect(readFileSync(join(checkout, "src/cart.js"), "utf8")).toBe(BROKEN_CART);
    await submit(repository, tasks[0], usualAnswer(askedOf(tasks[0])));

    const shown = await inquest(repository, ["show", "--format", "json"]);
    expect(shown.code).toBe(1);
    expect(shown.json()).toMatchObject({
      status: "complete",
      model: "host",
      findings: [{ verdict: "confirmed" }],
    });
    expect(shown.json().notes.join("\n")).toMatch(/not independent[^]*working tree changed/);
    expect(await host(repository, "next")).toMatchObject({ done: true, tasks: [] });
  });

  it("gives a snapshot without agent settings for another head, and lets a task be given up", async () => {
    const repository = cartRepository();
    const commit = repository.commit({ ".claude/settings.json": "{}\n" });
    repository.commit({ "later.txt": "later\n" });
    const { checkout, tasks } = await host(repository, "start", "--commit", commit);
    const present = ["src/cart.js", "later.txt", ".claude"].map((path) =>
      existsSync(join(checkout, path)),
    );
    expect(present).toEqual([true, false, false]);

    expect(
      (await inquest(repository, ["host", "submit", tasks[0].id, "--fail", "no agent"])).code,
    ).toBe(0);
    const shown = await inquest(repository, ["show"]);
    expect(shown.code).toBe(3);
    expect(shown.stdout).toContain("no agent");
  });
});
