import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, posix, resolve } from "node:path";
import { stringify } from "yaml";
import { PROJECT_FOLDER } from "../../config/fields.js";
import { CONFIG_NAME } from "../../config/project.js";
import type { Invocation } from "../../core/options.js";
import { withWorkingFiles } from "../../run/trees/working-files.js";
import { openRepoContext } from "../../store/runs.js";
import { codeOf, messageOf, UsageError } from "../../support/errors.js";
import { packagePath } from "../../support/files.js";
import { detectCommands, type DetectedCommands } from "./detect.js";

const WORKFLOWS = {
  github: {
    template: "templates/github-workflow.yml",
    path: ".github/workflows/inquest.yml",
    advice: "Set the variables and the secret that its first lines name.",
  },
  gitlab: {
    template: "templates/gitlab-ci.yml",
    path: ".gitlab/inquest.yml",
    advice: "Add it under `include:` in .gitlab-ci.yml, and set the variables that it names.",
  },
};

export interface InitOptions {
  workflow?: keyof typeof WORKFLOWS;
  /** The folder where an agent looks for skills, from the repository's root. */
  skills?: string;
}

export interface PlacedFile {
  path: string;
  /** Otherwise it was there already, and is as it was. */
  isNew: boolean;
  advice?: string;
}

const INSTALLED_SCHEMA = "node_modules/inquest-review/schemas/config.schema.json";

/** Sets a repository up. It overwrites nothing, so it can be run again for more. */
export async function init(
  invocation: Invocation,
  { workflow, skills }: InitOptions,
): Promise<{ commands: DetectedCommands; files: PlacedFile[] }> {
  const { repository } = await openRepoContext(invocation);
  const { root } = repository;
  const commands = await withWorkingFiles(repository, detectCommands);
  const schema = existsSync(join(root, INSTALLED_SCHEMA)) ? `../${INSTALLED_SCHEMA}` : undefined;
  const files = [await place(root, await configPath(root), configText(commands, schema))];
  if (workflow) {
    const { template, path, advice } = WORKFLOWS[workflow];
    files.push({ ...(await place(root, path, await shipped(template))), advice });
  }
  if (skills !== undefined) {
    const path = posix.join(skills, "inquest/SKILL.md");
    files.push(await place(root, path, await shipped("skills/inquest/SKILL.md")));
  }
  return { commands, files };
}

/** A `config.yaml` is the config too, and a second one beside it would be an error. */
async function configPath(root: string): Promise<string> {
  const names = await readdir(join(root, PROJECT_FOLDER)).catch(() => []);
  return `${PROJECT_FOLDER}/${names.find((name) => CONFIG_NAME.test(name)) ?? "config.yml"}`;
}

function shipped(path: string): Promise<string> {
  return readFile(packagePath(path), "utf8");
}

async function place(root: string, path: string, text: string): Promise<PlacedFile> {
  const target = resolve(root, path);
  const refuse = (error: unknown): never => {
    throw new UsageError(
      `${path} cannot be written: ${messageOf(error)}`,
      "Make its folder one that you can write to, and run `inquest init` again.",
    );
  };
  await mkdir(dirname(target), { recursive: true }).catch(refuse);
  try {
    await writeFile(target, text, { flag: "wx" });
    return { path, isNew: true };
  } catch (error) {
    return codeOf(error) === "EEXIST" ? { path, isNew: false } : refuse(error);
  }
}

/** `schema` is the path from the config to its JSON Schema, where everyone has it at the same. */
export function configText({ check, testFile }: DetectedCommands, schema?: string): string {
  const lines = [
    ...(schema ? [`# yaml-language-server: $schema=${schema}`] : []),
    "# How Inquest reviews this repository. `inquest doctor` shows the settings in effect.",
    "",
    "# How much to spend: auto, inline, low, medium, high or max.",
    "level: auto",
    "# The lowest severity that blocks: critical, high, medium, low or never.",
    "failOn: high",
    "",
    "# For --fix, --loop and --prove: the project's checks, which are run and compared one by one,",
    "# and the command for the one test file at {file}.",
    (check ?? testFile) ? "commands:" : "# commands:",
    ...(check
      ? ["  check:", ...check.map((each) => `    - ${scalar(each)}`)]
      : ["#   check: [make lint, make test]"]),
    testFile ? `  testFile: ${scalar(testFile)}` : "#   testFile: ./run-test {file}",
    "",
    "# What not to flag.",
    "# ignore:",
    '#   - { check: SEC-01, paths: ["test/fixtures/**"], reason: sample keys }',
  ];
  return `${lines.join("\n")}\n`;
}

function scalar(text: string): string {
  return stringify(text, { lineWidth: 0, blockQuote: false }).trimEnd();
}
