import { spawnSync } from "node:child_process";
import { closeSync, openSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { cartRepository } from "../support/cart.js";
import { BIN, inquest, startInquest } from "../support/inquest.js";
import { startModelServer } from "../support/model-server.js";
import { scratchFolder, type TestRepository } from "../support/repository.js";

let repository: TestRepository;
beforeAll(() => {
  repository = cartRepository();
});

test("-C works before a command, and each one starts from the one before", async () => {
  const outside = { ...repository, cwd: scratchFolder() };
  const folders = ["-C", dirname(repository.cwd), "-C", basename(repository.cwd)];
  const files = await inquest(outside, [...folders, "files"]);
  expect(files.json().reviewed).toEqual(["src/cart.js"]);

  await inquest(outside, [...folders, "--dry-run", "--format", "json", "--output", ".git/plan"]);
  expect(JSON.parse(repository.read(".git/plan")).files.reviewed).toBe(1);
});

test("host start takes --no-cache for a whole review", async () => {
  await inquest(repository, []);
  const { run } = (await inquest(repository, ["host", "start", "--no-cache"])).json();
  const snapshot = JSON.parse(repository.read(`.git/inquest/runs/${run}/snapshot.json`));
  expect(JSON.stringify(snapshot.rereview)).toContain("a whole review was asked for");
});

test.each([
  [["shwo", "--run", "x"], {}, /no command "shwo".*Did you mean "show"\?/s],
  [["rules", "lnt"], {}, /"lnt" is not an argument.*Did you mean "lint"\?/s],
  [["review", "main"], {}, /"main" is not an argument.*--base <ref>/s],
  [["--staged", "files"], {}, /Put the command before its options/],
  [["--base", ""], {}, /--base <ref> was given an empty value.*shell variable/s],
  [["-C", "nowhere", "rules"], {}, /nowhere cannot be entered.*Give -C/s],
  [["--output", "src"], {}, /^error: --output names a folder/],
  [["--output", "src/cart.js/report"], {}, /^error: The folder of --output does not exist/],
  [[], { INQUEST_STATE_DIR: "src/cart.js" }, /cannot be stored in .*Set INQUEST_STATE_DIR/s],
  [[], { PATH: "/nowhere" }, /git could not be started.*PATH/s],
])("%j with %j is a usage error", async (args, env, stderr) => {
  const result = await inquest(repository, args, { env });
  expect(result).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(stderr) });
});

test("a damaged index gives git's complaint, and a stack trace only on request", async () => {
  const damaged = cartRepository();
  writeFileSync(join(damaged.cwd, ".git/index"), "torn");
  const plain = await inquest(damaged, []);
  expect(plain.code).toBe(3);
  expect(plain.stderr).toMatch(/^error: .*index file smaller than expected\nSee whether .*\n$/);
  expect((await inquest(damaged, [], { env: { INQUEST_DEBUG: "1" } })).stderr).toContain("  at ");
});

test("readers that close both pipes leave the exit code as it was", async () => {
  const { child, ended } = startInquest(repository, []);
  child.stdout.destroy();
  child.stderr.destroy();
  expect((await ended).code).toBe(0);
});

test.runIf(process.platform === "linux")("a report that cannot be printed is no pass", () => {
  const full = openSync("/dev/full", "w");
  const { status } = spawnSync(process.execPath, [BIN], { ...repository, stdio: [0, full, full] });
  closeSync(full);
  expect(status).toBe(3);
});

test("SIGTERM says how to go on", async () => {
  const server = await startModelServer(() => () => started.child.kill("SIGTERM"));
  const started = startInquest(repository, [...server.flags, "--level", "low"]);
  const { code, stderr } = await started.ended;
  expect(code).toBe(143);
  expect(stderr).toMatch(/Stopped by SIGTERM\. Run \S+ is stored, and --resume goes on/);
});
