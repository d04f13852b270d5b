import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { cartRepository, finding, offByOne } from "../support/cart.js";
import { inquest, reviewIn, startInquest } from "../support/inquest.js";
import { httpError, startModelServer } from "../support/model-server.js";
import { scratchFolder } from "../support/repository.js";

const PATIENT = { timeout: 60_000, interval: 50 };
const never = () => new Promise(() => {});

function isRunning(pid) {
  const state = `/proc/${pid}/stat`;
  try {
    process.kill(pid, 0);
    // A container may have no init to reap the dead.
    return !existsSync(state) || !/\) Z /.test(readFileSync(state, "utf8"));
  } catch {
    return false;
  }
}

describe("the cache", () => {
  it("answers a repeated run, until the tree changes or it is switched off", async () => {
    const server = await startModelServer(finding({ "all-angles": [offByOne()] }));
    const repository = cartRepository();
    const first = await reviewIn(repository, server.options);
    const again = await reviewIn(repository, server.options);
    expect(again.usage).toMatchObject({ requests: 0, reusedTasks: 2 });
    expect(again.findings).toEqual(first.findings);

    expect((await reviewIn(repository, { ...server.options, cache: false })).usage.requests).toBe(
      2,
    );
    repository.write({ "notes.txt": "a note\n" });
    expect((await reviewIn(repository, { ...server.options, full: true })).usage.reusedTasks).toBe(
      0,
    );
  });

  it("keeps two servers with one model name apart, and so does fast mode", async () => {
    const silent = await startModelServer(finding({}));
    const sharp = await startModelServer(finding({ "all-angles": [offByOne()] }));
    const repository = cartRepository();
    await reviewIn(repository, silent.options);
    expect((await reviewIn(repository, sharp.options)).exitCode).toBe(1);
    expect((await reviewIn(repository, silent.options)).usage.reusedTasks).toBeGreaterThan(0);

    const third = await startModelServer(finding({}));
    repository.write({ "src/more.js": "export const more = 1;\n" });
    expect((await reviewIn(repository, third.options)).rereview).toMatchObject({
      mode: "full",
      reason: expect.stringContaining("settings have changed"),
    });
  });
});

describe("resuming", () => {
  it("after SIGKILL pays only for the tasks that had not ended", async () => {
    let isStuck = true;
    const server = await startModelServer(({ name }) =>
      isStuck && name === "security" ? never() : undefined,
    );
    const repository = cartRepository();
    const { child, ended } = startInquest(repository, [
      ...server.flags,
      "--level",
      "medium",
      "--no-cache",
      "--concurrency",
      "8",
    ]);
    let progress = "";
    child.stderr.on("data", (text) => (progress += text));
    await vi.waitFor(() => expect(progress.match(/: answered/g)).toHaveLength(5), PATIENT);
    await vi.waitFor(() => expect(server.requests).toHaveLength(6), PATIENT);
    child.kill("SIGKILL");
    await ended;
    expect((await inquest(repository, ["show"])).code).toBe(3);

    isStuck = false;
    expect(await reviewIn(repository, { resume: true })).toMatchObject({
      status: "complete",
      level: "medium",
      usage: { requests: 6 },
    });
    expect(server.requests.slice(6).map(({ name }) => name)).toEqual(["security"]);
  });

  it("goes on where a budget of half the need stopped", async () => {
    const server = await startModelServer();
    const options = { ...server.options, level: "high", cache: false };
    const { usage } = await reviewIn(cartRepository(), options);
    const budgetTokens = Math.floor((usage.inputTokens + usage.outputTokens) / 2);

    const repository = cartRepository();
    const partial = await reviewIn(repository, { ...options, budgetTokens, concurrency: 64 });
    expect(partial.status).toBe("incomplete");
    expect(partial.usage.requests).toBeGreaterThan(0);
    expect(partial.usage.inputTokens + partial.usage.outputTokens).toBeLessThanOrEqual(
      budgetTokens,
    );

    const resumed = await reviewIn(repository, { resume: true });
    expect(resumed).toMatchObject({
      run: partial.run,
      status: "complete",
      usage: { requests: usage.requests },
    });
  });

  it("starts afresh when the change is no longer the same", async () => {
    const server = await startModelServer(() => httpError(400));
    const repository = cartRepository();
    const failed = await reviewIn(repository, server.options);
    repository.write({ "notes.txt": "a note\n" });
    const report = await reviewIn(repository, { resume: true });
    expect(report.run).not.toBe(failed.run);
    expect(report.files).toHaveLength(2);
  });

  it("starts afresh for an edited spec, but not for one that has gone", async () => {
    const spec = join(scratchFolder(), "spec.md");
    writeFileSync(spec, "Totals are in cents.\n");
    const repository = cartRepository();
    const first = await reviewIn(repository, { spec });
    expect((await reviewIn(repository, { resume: true })).run).toBe(first.run);

    writeFileSync(spec, "Totals are in euros.\n");
    const second = await reviewIn(repository, { resume: true });
    expect(second.run).not.toBe(first.run);

    rmSync(spec);
    expect((await reviewIn(repository, { resume: true })).run).toBe(second.run);
  });

  it("never reviews nothing in place of a patch whose text is not kept", async () => {
    const repository = cartRepository();
    const patch = `${repository.git("diff")}\n`;
    repository.git("checkout", ".");
    const { run } = await reviewIn(repository, { scope: { kind: "patch", patch } });
    expect(await reviewIn(repository, { resume: true })).toMatchObject({ run });
    await expect(reviewIn(repository, { resume: true, level: "high" })).rejects.toThrow("patch");
  });
});

describe("stopping", () => {
  it("with Ctrl-C leaves no child process, nor a child's child", async () => {
    const folder = scratchFolder();
    const pids = join(folder, "pids");
    writeFileSync(
      join(folder, "model.sh"),
      `sleep 600 &\necho "$$ $!" > "${pids}.new"\nmv "${pids}.new" "${pids}"\nwait\n`,
    );
    const { child, ended } = startInquest(cartRepository(), [
      "--model",
      `exec:sh ${join(folder, "model.sh")}`,
    ]);
    const started = await vi.waitFor(
      () => readFileSync(pids, "utf8").trim().split(" ").map(Number),
      PATIENT,
    );
    expect(started.map(isRunning)).toEqual([true, true]);

    child.kill("SIGINT");
    expect((await ended).code).toBe(130);
    await vi.waitFor(() => expect(started.map(isRunning)).toEqual([false, false]), PATIENT);
  });

  it("with a signal rejects the library's promise, after the events so far", async () => {
    const controller = new AbortController();
    const server = await startModelServer(() => {
      controller.abort(new Error("Enough"));
      return never();
    });
    const events = [];
    const options = {
      ...server.options,
      signal: controller.signal,
      onProgress: (event) => events.push(event.type),
    };
    await expect(reviewIn(cartRepository(), options)).rejects.toThrow("Enough");
    expect(events).toEqual(["scope", "estimate", "task"]);
  });
});
