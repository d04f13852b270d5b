// What fixing must leave alone: files under a command that reads, commits, and a host's open tasks.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parseBrief, usualAnswer } from "../support/answers.js";
import { inquest, reviewIn } from "../support/inquest.js";
import {
  ask,
  diagnose,
  dryRun,
  fixStored,
  hostNext,
  hostStart,
  hostSubmit,
  learn,
  listFiles,
  openStored,
  publishStored,
  readBrief,
  undo,
} from "../support/internals.js";
import { startModelServer } from "../support/model-server.js";
import { scratchFolder } from "../support/repository.js";
import { bugIn, everyByte, moduleOf, play, project, QUICK, scriptOf, where } from "./support.js";

const hosting = { singleContext: false };

async function answer(here, tasks, script) {
  for (const { id, brief } of tasks) {
    const asked = parseBrief(readFileSync(brief, "utf8"));
    await hostSubmit(here, id, { answer: JSON.stringify(script(asked) ?? usualAnswer(asked)) });
  }
}

/** Answers tasks to the end, or up to those of the role `until`, which it gives unanswered. */
async function host(here, script, until?: string) {
  for (;;) {
    const { done, tasks } = await hostNext(here);
    if (done || tasks[0]!.role === until) return tasks;
    await answer(here, tasks, script);
  }
}

/** A repository in which `fix` was killed with its edit of src/a.js in place. */
async function crashed() {
  const repository = project(["a"], { ...QUICK, check: 'eval "$HOOK"' });
  await play(repository, { prove: true }, { found: [bugIn("a")] });
  const HOOK = 'if grep -q "return 2" src/a.js; then kill -9 $PPID; fi';
  expect((await inquest(repository, ["fix"], { env: { HOOK } })).code).toBeNull();
  const warnings: string[] = [];
  const onProgress = ({ type, message }) => type === "warning" && warnings.push(message);
  return { repository, warnings, here: { ...where(repository), onProgress } };
}

describe("a command that reads", () => {
  it("leaves a host's answered fix for `host next` to apply", async () => {
    const ran = join(scratchFolder(), "ran");
    const repository = project(["a"], { ...QUICK, check: `touch ${ran}` });
    const [here, script] = [where(repository), scriptOf({ found: [bugIn("a")] })];
    await hostStart({ ...here, fix: true }, hosting);
    const tasks = await host(here, script, "fixer");
    await answer(here, tasks, script);
    // The checks have run once, for their baseline, before the fixer was asked.
    rmSync(ran);
    const before = everyByte(repository.cwd);

    expect((await openStored(here)).report).toBeUndefined();
    await expect(ask({ ...here, question: "Why?" })).rejects.toThrow("has not ended");
    await expect(publishStored(here, {})).rejects.toThrow("has not ended");
    expect(await inquest(repository, ["triage", "F1", "--skip", "Later"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("inquest host next"),
    });
    expect(everyByte(repository.cwd)).toEqual(before);
    expect(existsSync(ran)).toBe(false);

    await hostNext(here);
    expect(repository.read("src/a.js")).toBe(moduleOf("a", 2));
    expect(existsSync(ran)).toBe(true);
  });

  it("leaves a crashed batch for the next review to roll back", async () => {
    const { repository, warnings, here } = await crashed();
    const before = everyByte(repository.cwd);
    await openStored(here);
    await listFiles(here);
    await dryRun(here);
    await diagnose(here, {});
    await learn(here);
    await expect(readBrief(here, "20260101-000000-0000000.0000000000")).rejects.toThrow("no run");
    expect(everyByte(repository.cwd)).toEqual(before);
    expect(warnings).toContainEqual(expect.stringContaining("was cut short"));

    await reviewIn(repository);
    expect(repository.read("src/a.js")).toBe(moduleOf("a"));
  });
});

describe("a committed edit", () => {
  it("is not rolled back after a crash", async () => {
    const { repository, warnings, here } = await crashed();
    repository.commit();
    await reviewIn(repository, here);
    expect(repository.git("status", "--porcelain")).toBe("");
    expect(warnings).toContainEqual(expect.stringContaining("src/a.js was committed"));
  });

  it("is undone only by force, unless the commit has the file as it was before", async () => {
    const repository = project(["a"]);
    const here = where(repository);
    repository.git("add", "-A");
    await play(repository, { fix: true }, { found: [bugIn("a")] });
    repository.git("commit", "-m", "The work, without its fix");
    expect(await undo(here)).toMatchObject({ files: ["src/a.js"] });

    await fixStored(here, {});
    repository.commit();
    await expect(undo(here)).rejects.toThrow("src/a.js have been committed");
    expect(repository.git("status", "--porcelain")).toBe("");
    await undo(here, { force: true });
    expect(repository.read("src/a.js")).toBe(moduleOf("a"));
  });
});

it("queues a second `fix` behind a host's open task", async () => {
  const repository = project(["a", "b"]);
  const [here, script] = [where(repository), scriptOf({ found: [bugIn("a"), bugIn("b")] })];
  await hostStart(here, hosting);
  await host(here, script);
  await fixStored(here, { ids: ["F1"] });
  const { tasks } = await hostNext(here);

  const { options } = await startModelServer(script);
  for (const other of [{ ids: ["F2"] }, { ids: ["F1"], prove: true }]) {
    await expect(fixStored({ ...here, ...options }, other)).rejects.toThrow(
      "yet to finish with F1",
    );
  }
  await fixStored(here, { ids: ["F2,", "src/a.js:2"] });
  expect((await hostNext(here)).tasks).toEqual(tasks);
  await host(here, script);
  expect((await openStored(here)).report).toMatchObject({
    exitCode: 0,
    findings: [{ outcome: "fixed" }, { outcome: "fixed" }],
  });
});
