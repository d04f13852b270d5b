import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { KEY, startRecorder } from "../models/fixture.js";
import { inquest } from "../support/inquest.js";
import { diagnose } from "../support/internals.js";
import {
  clearedEnvironment,
  createRepository,
  scratchFolder,
  writeFiles,
} from "../support/repository.js";

const byName = (rows: { name: string }[]) => Object.fromEntries(rows.map((row) => [row.name, row]));

test("gives each setting's origin, shows no key, contacts nothing and writes nothing", async () => {
  const { url, requests } = await startRecorder((_, response) => response.end());
  const repository = createRepository({
    "a.py": "",
    "pack/config.yml": "commands: { check: 'git status #\u202e' }\nlevel: high\n",
    ".inquest/config.yml":
      "extends: pack\nfailOn: low\nslugs: [a, b]\ncommands: { testFile: 'absent {file}' }\n",
  });
  writeFiles(repository.env.XDG_CONFIG_HOME!, {
    "inquest/config.yml": `model: codex\nfallback: exec:ask --key ${KEY} gatewords\ntrusted: ${repository.cwd}\nendpoints: { openai: { contextWindow: 9000, headers: { X-Gate: $GATE } } }\n`,
  });
  const env = {
    INQUEST_MODEL: "openai:gpt-5",
    OPENAI_API_KEY: KEY,
    GATE: "gatewords",
    OPENAI_BASE_URL: `${url}?pass=word`,
  };
  const { code, stdout, json } = await inquest(
    repository,
    ["doctor", "--level", "low", "--format", "json"],
    { env },
  );

  expect(code).toBe(0);
  expect(byName(json().settings)).toMatchObject({
    level: { value: "low", origin: "flag", source: "--level" },
    model: { value: "openai:gpt-5", origin: "variable", source: "INQUEST_MODEL" },
    baseUrl: { value: `${url}?…`, origin: "variable", source: "OPENAI_BASE_URL" },
    contextWindow: { value: 9000, origin: "user file" },
    allowCommands: { value: true, origin: "user file" },
    failOn: { value: "low", origin: "project file", source: ".inquest/config.yml" },
    slugs: { value: "2 entries", origin: "project file" },
    "commands.check": {
      value: "git status #\u202e",
      origin: "project file",
      source: "pack/config.yml",
    },
    budgetTokens: { value: 3_000_000, origin: "default" },
  });
  expect(byName(json().needs)).toMatchObject({
    git: { status: "ok" },
    grammars: { status: "ok", detail: "Python" },
    "commands.check": { status: "ok" },
    "commands.testFile": { status: "missing", detail: "absent was not found." },
    "state folder": { status: "ok" },
  });
  expect(stdout).toContain("--key <OPENAI_API_KEY> <GATE>");
  expect(stdout).not.toContain(KEY);
  expect(stdout).toContain("git status #\\u202e");
  expect(requests).toEqual([]);
  expect(existsSync(join(repository.cwd, ".git/inquest"))).toBe(false);
});

test("lists every fault at once, each with its remedy, and exits 2", async () => {
  const repository = createRepository({ ".inquest/config.yml": "failsOn: low\n", file: "" });
  const { code, stdout } = await inquest(repository, ["doctor", "--model", "anthropic:any"], {
    env: { INQUEST_STATE_DIR: "file/state" },
  });
  expect(code).toBe(2);
  expect(stdout).toMatch(/model +anthropic:any +flag --model/);
  expect(stdout).toMatch(/broken +model .*ANTHROPIC_API_KEY is not set.\n +Set ANTHROPIC_API_KEY/);
  expect(stdout).toMatch(
    /broken +project config +.inquest\/config.yml:1: .*\n +Did you mean "failOn"/,
  );
  expect(stdout).toMatch(/broken +state folder .*\n +Set INQUEST_STATE_DIR/);
});

test("works outside a repository, with a broken user config, and with an old git or none", async () => {
  const [cwd, env, PATH] = [scratchFolder(), clearedEnvironment(), scratchFolder()];
  const needsWith = async (more = {}) =>
    byName((await diagnose({ cwd, env: { ...env, ...more } }, {})).needs);
  writeFiles(env.XDG_CONFIG_HOME!, { "inquest/config.yml": "modle: codex\n" });
  expect(await needsWith()).toMatchObject({
    "user config": { status: "broken" },
    model: { status: "missing" },
    repository: { status: "broken" },
  });
  expect((await needsWith({ PATH })).git).toMatchObject({
    status: "broken",
    remedy: "Install git, and put it on PATH.",
  });
  writeFileSync(join(PATH, "git"), "#!/bin/sh\necho git version 2.9.5\n", { mode: 0o755 });
  expect((await needsWith({ PATH })).git).toMatchObject({ detail: "git 2.9.5 is too old." });
});
