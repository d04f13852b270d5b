import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { identifyModel } from "../support/internals.js";
import { scratchFolder } from "../support/repository.js";

it.each([
  ["anthropic:m", "ANTHROPIC_BASE_URL"],
  ["azure:m", "AZURE_RESOURCE_NAME"],
  ["codex", "OPENAI_BASE_URL"],
  ["exec:ask --url $SERVER", "SERVER"],
])("%s is another model when %s changes", async (name, variable) => {
  const cwd = scratchFolder();
  const at = (value) => identifyModel(name, {}, { cwd, env: { [variable]: value } });
  expect(await at("a")).not.toBe(await at("b"));
});

it.each([
  ["sh 'my ask.sh' 2>> log", "my ask.sh"],
  ["tee -a log | ~/ask.sh", "ask.sh"],
  ['sh -c "cd .. && cd $HOME && node ask.js"', "ask.js"],
  ["ask --config=${HOME}/model.json", "model.json"],
  ["cd .. && ask", "ask"],
])("exec:%s is another model when %s changes, and not when its log does", async (line, file) => {
  const cwd = scratchFolder();
  const after = (name, text) => {
    writeFileSync(join(cwd, name), text, { mode: 0o755 });
    return identifyModel(`exec:${line}`, {}, { cwd, env: { HOME: cwd, PATH: cwd } });
  };
  const first = await after(file, "1");
  expect(await after("log", "a line")).toBe(first);
  expect(await after(file, "2")).not.toBe(first);
});
