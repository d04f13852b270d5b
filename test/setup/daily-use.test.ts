import { chmodSync, lstatSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { execSync } from "node:child_process";
import { join } from "node:path";
import { expect, it } from "vitest";
import { bugIn, moduleOf, play, project, scriptOf } from "../fix/support.js";
import { inquest } from "../support/inquest.js";
import { startModelServer } from "../support/model-server.js";
import { scratchFolder, writeFiles } from "../support/repository.js";
import { inTerminal, KEYS } from "../support/terminal.js";

const { down, enter, interrupt } = KEYS;

/** A PATH with a stand-in for Codex, and with none of this machine's agents. */
function standInPath() {
  const folder = scratchFolder();
  for (const name of ["git", "sh", "grep", "stty", "script", "true"]) {
    symlinkSync(execSync(`which ${name}`, { encoding: "utf8" }).trim(), join(folder, name));
  }
  writeFiles(folder, { codex: "#!/bin/sh\nexit 1\n" });
  chmodSync(join(folder, "codex"), 0o755);
  return folder;
}

it.runIf(process.platform === "linux")("sets up, reviews and decides on a terminal", async () => {
  const names = ["a", "b", "c", "d"];
  const found = names.map((name) => bugIn(name, name === "d" ? { category: "spec" } : {}));
  const script = scriptOf({ found });
  const never = new Promise(() => {});
  const server = await startModelServer((asked) => (asked.name === "ask" ? never : script(asked)));
  const repository = project(names);
  const { env } = repository;
  Object.assign(env, { PATH: standInPath(), OPENAI_API_KEY: "not-a-key" });
  const dotfile = join(env.HOME!, "dotfiles/inquest.yml");
  const link = join(env.XDG_CONFIG_HOME!, "inquest/config.yml");
  writeFiles(env.HOME!, { "dotfiles/inquest.yml": "# Mine.\r\ntrusted: ~/other\r\n" });
  mkdirSync(join(link, ".."), { recursive: true });
  symlinkSync(dotfile, link);

  const init = inTerminal(repository, "init --no-sandbox");
  await init.answer("None for now", down + down + enter);
  await init.answer("model's name", `nobody:x${enter}`);
  await init.answer("None for now", down + down + enter);
  await init.answer("model's name", server.options.model + enter);
  await init.answer("its API", server.options.baseUrl + enter);
  await init.answer("Trust this repository", "y");
  await init.answer("Run it now?", enter);
  expect(await init.ended).toBe(0);
  expect(init.screen()).toMatch(
    /codex is on PATH[^]*OPENAI_API_KEY is set[^]*no known provider[^]*`true` passes[^]*4 blocking/,
  );
  expect(init.screen()).not.toMatch(/not-a-key|Claude Code/);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(readFileSync(dotfile, "utf8")).toContain(
    `# Mine.\ntrusted:\n  - ~/other\n  - ${repository.cwd}\nmodel: compatible:scripted\n`,
  );

  const estimate = /^.*Estimate: .*$/m.exec(init.screen())![0];
  expect(estimate.slice(estimate.indexOf("Estimate: ")).length).toBeLessThanOrEqual(80);

  const stopped = inTerminal(repository, "triage f1, F2 F3");
  await stopped.answer("What about F1? (1 of 3)", enter);
  await stopped.answer("What about F2? (2 of 3)", down + enter);
  await stopped.answer("Why?", `One is right${enter}`);
  await stopped.answer("What about F3? (3 of 3)", down + down + down + enter);
  await stopped.answer("want to know", `Is it slow?${enter}`);
  await stopped.answer("Estimate", interrupt);
  expect(await stopped.ended).toBe(130);
  expect(stopped.screen()).toMatch(/decisions are stored[^]*`inquest fix F1 --run \S+`/);

  const walk = inTerminal(repository, "triage");
  await walk.answer("What about F1? (1 of 3)", enter);
  await walk.answer("What about F3? (2 of 3)", down + down + enter);
  await walk.answer("Why?", `Next week${enter}`);
  await walk.answer("What about F4? (3 of 3)", down + enter);
  expect(await walk.ended).toBe(0);
  expect(walk.screen()).toMatch(/> 2 │ +return 1;[^]*Verification Traced it/);
  expect((await inquest(repository, ["show", "--format", "json"])).json().findings).toMatchObject([
    { outcome: "fixed" },
    { triage: { decision: "dismiss", reason: "One is right" } },
    { triage: { decision: "skip", reason: "Next week" } },
    { outcome: "routed" },
  ]);
  expect(repository.read("src/a.js")).toBe(moduleOf("a", 2));
});

it("lists runs, shows a finding, and decides on several or on none", async () => {
  const repository = project(["a", "b"]);
  const { report, again } = await play(repository, {}, { found: [bugIn("a"), bugIn("b")] });
  const later = await again({});
  const run = (...args: string[]) => inquest(repository, args);

  const [unasked, mistyped, shown] = await Promise.all([
    run("triage"),
    run("triage", "F1", "F9", "--skip", "Later"),
    run("show", report.run, "f2"),
  ]);
  expect(unasked).toMatchObject({ code: 2, stderr: expect.stringContaining("no terminal") });
  expect(mistyped).toMatchObject({ code: 2, stderr: expect.stringContaining("no finding F9") });
  expect(shown.stdout).toMatch(/^F2 high {2}b gives 1[^]*Cause +The bound[^]*Traced it/);
  expect(shown.stdout).not.toContain("F1");
  expect((await run("runs")).stdout).toContain(`${later.run}  ✗ 2 findings, 2 blocking\n`);

  repository.git("switch", "-qc", "other");
  const other = await again({});
  repository.git("switch", "-q", "main");
  const decided = await run("triage", "F1,", "src/b.js:2", "F2", "--skip", "Later");
  expect(decided.stdout).toMatch(/^F1 .* skipped.*\nF2 .* skipped.*\n2 findings, none blocking\n$/);
  expect(decided.stderr).toContain(`Using ${later.run}, the latest run on main`);
  expect((await run("runs", "--limit", "2", "--format", "json")).json()).toMatchObject({
    runs: [
      { id: other.run, exitCode: 1 },
      { id: later.run, findings: 2, exitCode: 0 },
    ],
    hasMore: true,
  });
  expect((await again({ resume: true })).run).toBe(later.run);
});
