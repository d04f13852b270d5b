// `inquest init`: writes a starting config, and optionally a CI job, the agent skill and its hook.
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
import { packagePath } from "../../support/package.js";
import { detectCommands, type DetectedCommands, type DetectedPackage } from "./detect.js";
import { CLAUDE_SETTINGS, installStopHook } from "./install-hook.js";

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
  gitea: {
    template: "templates/gitea-workflow.yml",
    path: ".gitea/workflows/inquest.yml",
    advice: "Set the variables and the secrets that its first lines name.",
  },
};

export interface InitOptions {
  workflow?: keyof typeof WORKFLOWS;
  /** The folder where an agent looks for skills, from the repository's root. */
  skills?: string;
  /** Whether to add the Stop hook to Claude Code's settings. */
  stopHook?: boolean;
}

export interface PlacedFile {
  path: string;
  /** False if the file, or what was to be added to it, was there already. It is then unchanged. */
  isNew: boolean;
  advice?: string;
}

const INSTALLED_SCHEMA = "node_modules/inquest-review/schemas/config.schema.json";

/** Sets up a repository. It overwrites nothing, so it can be run again with other options. */
export async function init(
  invocation: Invocation,
  { workflow, skills, stopHook }: InitOptions,
): Promise<{ commands: DetectedCommands; files: PlacedFile[] }> {
  const { repository } = await openRepoContext(invocation);
  const { root } = repository;
  const commands = await withWorkingFiles(repository, (source) =>
    detectCommands(source, (path) => existsSync(join(root, path))),
  );
  const schema = existsSync(join(root, INSTALLED_SCHEMA)) ? `../${INSTALLED_SCHEMA}` : undefined;
  const files = [await writeIfAbsent(root, await configPath(root), configText(commands, schema))];
  if (workflow) {
    const { template, advice } = WORKFLOWS[workflow];
    const path = workflowPath(root, workflow);
    files.push({ ...(await writeIfAbsent(root, path, await readPackageFile(template))), advice });
  }
  if (skills !== undefined) {
    const path = posix.join(skills, "inquest/SKILL.md");
    files.push(await writeIfAbsent(root, path, await readPackageFile("skills/inquest/SKILL.md")));
  }
  if (stopHook) {
    const advice = "Its Stop hook sends Claude Code back to a review that it has left open.";
    files.push({ path: CLAUDE_SETTINGS, isNew: await installStopHook(root), advice });
  }
  return { commands, files };
}

/** Gitea reads `.github/workflows` only if it has no folder of its own, so none is made beside it. */
function workflowPath(root: string, forge: keyof typeof WORKFLOWS): string {
  const { github, gitea } = WORKFLOWS;
  const hasFolder = ({ path }: { path: string }): boolean => existsSync(join(root, dirname(path)));
  const sharesFolder = forge === "gitea" && hasFolder(github) && !hasFolder(gitea);
  return sharesFolder ? github.path : WORKFLOWS[forge].path;
}

/** Uses the existing config's name, such as `config.yaml`, since two configs would be an error. */
async function configPath(root: string): Promise<string> {
  const names = await readdir(join(root, PROJECT_FOLDER)).catch(() => []);
  return `${PROJECT_FOLDER}/${names.find((name) => CONFIG_NAME.test(name)) ?? "config.yml"}`;
}

function readPackageFile(path: string): Promise<string> {
  return readFile(packagePath(path), "utf8");
}

async function writeIfAbsent(root: string, path: string, text: string): Promise<PlacedFile> {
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

/** `schema` is the relative path to the config's JSON Schema, if the project installs Inquest. */
export function configText(
  { check, testFile, packages }: DetectedCommands,
  schema?: string,
): string {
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
    (check ?? testFile ?? packages) ? "commands:" : "# commands:",
    ...(check
      ? ["  check:", ...check.map((each) => `    - ${scalar(each)}`)]
      : ["#   check: [make lint, make test]"]),
    testFile ? `  testFile: ${scalar(testFile)}` : "#   testFile: ./run-test {file}",
    ...(packages
      ? ["  # The first package that fits a file has its test command.", "  packages:"]
      : []),
    ...(packages ?? []).flatMap(packageLines),
    "",
    "# What not to flag.",
    "# ignore:",
    '#   - { check: SEC-01, paths: ["test/fixtures/**"], reason: sample keys }',
  ];
  return `${lines.join("\n")}\n`;
}

function packageLines({ paths, directory, check, testFile }: DetectedPackage): string[] {
  const list = (items: string[]): string =>
    `[${items.map((item) => JSON.stringify(item)).join(", ")}]`;
  return [
    `    - paths: ${list(paths)}`,
    ...(directory ? [`      directory: ${scalar(directory)}`] : []),
    ...(check ? [`      check: ${list(check)}`] : []),
    ...(testFile ? [`      testFile: ${scalar(testFile)}`] : []),
  ];
}

function scalar(text: string): string {
  return stringify(text, { lineWidth: 0, blockQuote: false }).trimEnd();
}
