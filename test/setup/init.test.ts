import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { inquest } from "../support/inquest.js";
import { init, lintRules, saveUserConfig } from "../support/internals.js";
import { clearedEnvironment, createRepository, writeFiles } from "../support/repository.js";

const shipped = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

test("writes a config that passes the lint and whose command runs, with a workflow and the skill", async () => {
  const repository = createRepository({
    "package.json": '{"scripts": {"test": "node --test"}}',
    "test/sum.test.js": 'require("node:test")("adds up", () => {});\n',
  });
  const inSubfolder = { ...repository, cwd: join(repository.cwd, "test") };
  const { code, stdout } = await inquest(inSubfolder, ["init", "--workflow", "--skill"]);
  expect(code).toBe(0);
  expect(stdout).toContain("Wrote .inquest/config.yml.");
  expect(repository.read(".github/workflows/inquest.yml")).toBe(
    shipped("templates/github-workflow.yml"),
  );
  expect(repository.read(".claude/skills/inquest/SKILL.md")).toBe(
    shipped("skills/inquest/SKILL.md"),
  );
  expect(await lintRules({ cwd: repository.cwd, env: repository.env })).toEqual([]);

  const { testFile } = parse(repository.read(".inquest/config.yml")).commands;
  const { cwd, env } = repository;
  const output = execSync(testFile.replace("{file}", "test/sum.test.js"), { cwd, env });
  expect(output.toString()).toContain("adds up");
});

test("with no commit and nothing to detect, writes only a config, which passes the lint", async () => {
  const { cwd, env, git } = createRepository();
  await init({ cwd, env }, {});
  expect(git("status", "--porcelain", "-uall")).toBe("?? .inquest/config.yml");
  expect(await lintRules({ cwd, env })).toEqual([]);
});

test("overwrites nothing, and puts no config beside one of another spelling", async () => {
  const own = { ".inquest/config.yaml": "", ".gitlab/inquest.yml": "", "ai/inquest/SKILL.md": "" };
  const repository = createRepository(own);
  const { files } = await init(repository, { workflow: "gitlab", skills: "ai" });
  expect(files).toMatchObject(Object.keys(own).map((path) => ({ path, isNew: false })));
  expect(repository.git("status", "--porcelain")).toBe("");
});

test.each([
  [{ "a.js": "" }, ".gitea/workflows/inquest.yml"],
  [{ ".github/workflows/ci.yml": "" }, ".github/workflows/inquest.yml"],
])("the Gitea workflow does not hide those that the project has", async (files, path) => {
  const repository = createRepository(files);
  await init(repository, { workflow: "gitea" });
  expect(repository.read(path)).toBe(shipped("templates/gitea-workflow.yml"));
});

const SETTINGS = ".claude/settings.json";
const OWN_HOOK = { hooks: [{ type: "command", command: "make lint" }] };
const OWN_SETTINGS = { model: "opus", hooks: { Stop: [OWN_HOOK], PreToolUse: [OWN_HOOK] } };

test.each<[string, Partial<typeof OWN_SETTINGS>]>([
  ["", {}],
  ['{"model": "opus"}', { model: "opus" }],
  [`\ufeff${JSON.stringify(OWN_SETTINGS, null, "\t").replaceAll("\n", "\r\n")}`, OWN_SETTINGS],
])("adds the Stop hook once, and keeps the other settings (%#)", async (text, before) => {
  const repository = createRepository(text ? { [SETTINGS]: text } : {});
  await init(repository, { stopHook: true });
  const { files } = await init(repository, { stopHook: true });
  expect(files.at(-1)).toMatchObject({ path: SETTINGS, isNew: false });
  const hook = { type: "command", command: "inquest host stop-hook || exit 0", timeout: 30 };
  const Stop = [...(before.hooks?.Stop ?? []), { hooks: [hook] }];
  const after = repository.read(SETTINGS);
  expect(JSON.parse(after)).toEqual({ ...before, hooks: { ...before.hooks, Stop } });
  if (text.includes("\r")) expect(after).not.toMatch(/[^\r]\n|^ /m);
});

test.each([
  ['{\n"model": opus}', "line 2 is not valid JSON"],
  ['{"hooks": {"Stop": "make"}}', "must have the form"],
])("leaves settings that it cannot add to: %j", async (text, cause) => {
  const repository = createRepository({ [SETTINGS]: text });
  await expect(init(repository, { stopHook: true })).rejects.toThrow(cause);
  expect(repository.read(SETTINGS)).toBe(text);
});

test("names the file that cannot be written", async () => {
  await expect(init(createRepository({ ".inquest": "" }), {})).rejects.toMatchObject({
    name: "UsageError",
    message: expect.stringContaining(".inquest/config.yml cannot be written"),
  });
});

test("keeps the comments of an endpoint whose address it changes", async () => {
  const env = clearedEnvironment();
  const text = (port) =>
    `model: compatible:x\nendpoints:\n  compatible:x:\n    # The small one.\n    baseUrl: http://localhost:${port}\n`;
  writeFiles(env.XDG_CONFIG_HOME!, { "inquest/config.yml": text(1) });
  const path = await saveUserConfig(env, { model: "compatible:x", baseUrl: "http://localhost:2" });
  expect(readFileSync(path, "utf8")).toBe(text(2));
});
