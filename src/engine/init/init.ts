import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join, posix, resolve } from "node:path";
import { codeOf, messageOf, UsageError } from "../../core/errors.js";
import type { Invocation } from "../../core/options.js";
import { CONFIG_NAME } from "../../project/config/layers.js";
import { detectCommands } from "../../project/detect/detect.js";
import type { Commands } from "../../project/detect/toolchain.js";
import { PROJECT_FOLDER } from "../../project/settings/folder.js";
import { packagePath } from "../../system/package.js";
import { openWorkplace } from "../store/runs.js";
import { withWorkingFiles } from "../trees/working-files.js";
import { configText } from "./config-text.js";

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
): Promise<{ commands: Commands; files: PlacedFile[] }> {
  const { repository } = await openWorkplace(invocation);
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
