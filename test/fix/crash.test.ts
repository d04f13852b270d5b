import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { beforeEach, expect, it, vi } from "vitest";
import { inquest, startInquest } from "../support/inquest.js";
import { fixStored, openStored, undo } from "../support/internals.js";
import { scratchFolder } from "../support/repository.js";
import { bugIn, editOf, everyByte, fixOf, moduleOf, play, project } from "./support.js";

/** A run with a stored patch, whose check runs the script in `$HOOK`. */
async function provenRun() {
  const commands = { testFile: "sh {file}", check: 'eval "$HOOK"' };
  const repository = project(["a", "old", "spare"], commands);
  const edits = [editOf("a"), { file: "src/old.js", find: "", replace: "", delete: true }];
  await play(
    repository,
    { prove: true },
    { found: [bugIn("a")], fixer: () => fixOf("a", { edits }) },
  );
  const where = { cwd: repository.cwd, env: repository.env };
  return { repository, where, before: everyByte(repository.cwd) };
}

// The tests share the run, and each leaves the tree as it found it.
let repository, where, before;
beforeEach(async () => {
  if (!repository) ({ repository, where, before } = await provenRun());
});

const NODE_OPTIONS = `--import ${new URL("kill-at.js", import.meta.url).href}`;
const ONCE_EDITED = 'grep -q "return 2" src/a.js';

it("restores the tree after SIGKILL at each write of a batch", async () => {
  let dirty = 0;
  for (let step = 1; ; step++) {
    const { code } = await inquest(repository, ["fix"], {
      env: { NODE_OPTIONS, KILL_AT: String(step) },
    });
    if (code === 0) break;
    expect(code).toBeNull();
    if (JSON.stringify(everyByte(repository.cwd)) !== JSON.stringify(before)) dirty++;
    await undo(where);
    expect(everyByte(repository.cwd), `killed at write ${step}`).toEqual(before);
  }
  expect(dirty).toBeGreaterThan(1);
  expect(existsSync(join(repository.cwd, "src/old.js"))).toBe(false);
  await undo(where);
  expect(everyByte(repository.cwd)).toEqual(before);
}, 300_000);

it("keeps the journal while the disk is too full even to roll back", async () => {
  const full = await inquest(repository, ["fix"], { env: { NODE_OPTIONS, FULL_AT: "3" } });
  expect(full).toMatchObject({ code: 3, stderr: expect.stringContaining("The disk is full") });
  expect(repository.read("src/a.js")).toBe(moduleOf("a", 2));
  await undo(where);
  expect(everyByte(repository.cwd)).toEqual(before);
});

it("knows a dead process's lock after the host name changes, but not another machine's", async () => {
  const HOOK = `if ${ONCE_EDITED}; then kill -9 $PPID; fi`;
  await inquest(repository, ["fix"], { env: { HOOK } });
  const folder = join(repository.cwd, ".git/inquest/fixing");
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const lock = join(folder, names.find((name) => /holders.*json$/.test(name))!);
  const renamed = { ...JSON.parse(readFileSync(lock, "utf8")), host: "on-another-network" };

  // On Linux, another container of this machine may have the same host name.
  const hosts = process.platform === "linux" ? [renamed.host, hostname()] : [renamed.host];
  for (const host of hosts) {
    writeFileSync(lock, JSON.stringify({ ...renamed, host, machine: "another" }));
    await expect(undo(where)).rejects.toThrow("is editing this working tree");
  }
  writeFileSync(lock, JSON.stringify(renamed));
  await undo(where);
  expect(everyByte(repository.cwd)).toEqual(before);
});

it("rolls back a batch that died in its checks, but never over what the user wrote since", async () => {
  const HOOK = `if ${ONCE_EDITED}; then kill -9 $PPID; fi`;
  expect((await inquest(repository, ["fix"], { env: { HOOK } })).code).toBeNull();
  repository.write({ "src/a.js": "typed after the crash\n" });

  const { stderr } = await inquest(repository, ["undo"]);
  expect(stderr).toContain("rolled back");
  expect(everyByte(repository.cwd)).toEqual({
    ...before,
    "src/a.js": expect.stringContaining("typed after"),
  });
  expect(readFileSync(/before that edit is in (.*)/.exec(stderr)![1]!, "utf8")).toBe(moduleOf("a"));
  repository.write({ "src/a.js": moduleOf("a") });
});

it("takes a running command along when it is killed", async () => {
  const pipe = join(scratchFolder(), "pipe");
  execFileSync("mkfifo", [pipe]);
  // `cat` ends when Inquest has done starting the command.
  const HOOK = `{ cat; kill -9 $PPID; sleep 20; echo outlived; } > ${pipe}`;
  // The pipe ends when the last process that holds it has.
  const [written] = await Promise.all([
    readFile(pipe, "utf8"),
    inquest(repository, ["fix"], { env: { HOOK } }),
  ]);
  await undo(where);
  expect(written).toBe("");
  expect(everyByte(repository.cwd)).toEqual(before);
});

it("leaves a live batch alone, keeps a second fixer out, and rolls back on Ctrl-C", async () => {
  const flag = join(scratchFolder(), "checking");
  const HOOK = `if ${ONCE_EDITED}; then echo x > src/spare.js; touch ${flag}; sleep 100; fi`;
  const first = startInquest(repository, ["fix"], { env: { HOOK } });
  await vi.waitUntil(() => existsSync(flag), { timeout: 100_000 });

  await expect(fixStored(where, {})).rejects.toThrow(`process ${first.child.pid}`);
  await expect(undo(where)).rejects.toThrow("is editing this working tree");
  // A container sees the same worktree under another path.
  const mounted = { ...where, cwd: `${where.cwd}-mounted` };
  renameSync(where.cwd, mounted.cwd);
  const refusal = await undo(mounted).catch(String);
  renameSync(mounted.cwd, where.cwd);
  expect(refusal).toContain("is editing this working tree");
  expect(repository.read("src/a.js")).toBe(moduleOf("a", 2));
  first.child.kill("SIGINT");
  const { code, stderr } = await first.ended;
  expect(code).toBe(130);
  repository.write({
    "src/spare.js": readFileSync(/earlier content is in (.*)/.exec(stderr)![1]!),
  });
  expect(everyByte(repository.cwd)).toEqual(before);
});

it("undoes nothing over later work, unless forced, and then keeps that work", async () => {
  await fixStored(where, {});
  writeFileSync(join(repository.cwd, "src/a.js"), "// later work\n", { flag: "a" });
  const edited = everyByte(repository.cwd);
  await expect(undo(where)).rejects.toThrow("src/a.js changed since the fixes");
  expect(everyByte(repository.cwd)).toEqual(edited);

  const { stderr } = await inquest(repository, ["undo", "--force"]);
  expect(everyByte(repository.cwd)).toEqual(before);
  expect(readFileSync(/kept in (.*)/.exec(stderr)![1]!, "utf8")).toContain("// later work");
  expect((await openStored(where)).report).toMatchObject({
    exitCode: 1,
    findings: [{ blocking: true }],
  });
});
