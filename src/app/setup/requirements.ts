// Checks each thing that a review requires, without contacting a model or running the project's code.
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { languageOf, LANGUAGES } from "../../code/languages/index.js";
import { hasGrammar } from "../../code/syntax/parse.js";
import {
  commandSets,
  hasCommand,
  type ProjectCommands,
  type ShellCommand,
} from "../../core/commands.js";
import type { UserConfig } from "../../core/config.js";
import type { Invocation } from "../../core/options.js";
import type { Repository } from "../../git/repository.js";
import { findGit, spawnGit } from "../../git/spawn.js";
import { openModels } from "../../models/models.js";
import { DEFAULT_BUDGET_TOKENS, endpointOf } from "../../run/connect-models.js";
import { sandboxProblem } from "../../sandbox/probe.js";
import type { RunOptions } from "../../store/runs.js";
import { UsageError } from "../../support/errors.js";
import { findOnPath } from "../../support/program-path.js";

export interface Requirement {
  name: string;
  /** A review does less if something is `missing`, and cannot start if something is `broken`. */
  status: "ok" | "missing" | "broken";
  detail: string;
  remedy?: string;
}

/** The first version that has `fetch --no-write-fetch-head`. */
const MIN_GIT_VERSION = "2.29";
/** A program's name at the start of a shell line, after any variables that the line sets. */
const FIRST_PROGRAM = /^(?:\w+=[^\s"']* +)*([\w./-]+)(?= |$)/;
const SHELL_WORDS = ["cd", "set", "export", "source", ".", "if", "for", "exec"];

export function ok(name: string, detail: string): Requirement {
  return { name, status: "ok", detail };
}

export function missing(name: string, detail: string, remedy: string): Requirement {
  return { name, status: "missing", detail, remedy };
}

/** Any error other than a `UsageError` is a bug in Inquest, so it is rethrown. */
export function broken(name: string, error: unknown): Requirement {
  if (!(error instanceof UsageError)) throw error;
  return { name, status: "broken", detail: error.message, remedy: error.remedy };
}

export async function gitRequirement({ cwd, env, signal }: Invocation): Promise<Requirement> {
  const { stdout } = await spawnGit(findGit(env, cwd), ["--version"], { cwd: ".", signal });
  const version = /\d+(?:\.\d+)+/.exec(stdout.toString())?.[0] ?? "0";
  if (version.localeCompare(MIN_GIT_VERSION, "en", { numeric: true }) >= 0) {
    return ok("git", version);
  }
  throw new UsageError(`git ${version} is too old.`, `Install git ${MIN_GIT_VERSION} or later.`);
}

export async function modelRequirement(
  model: string,
  options: RunOptions,
  user: UserConfig,
  { cwd, env }: Invocation,
): Promise<Requirement> {
  await openModels({
    names: [model],
    endpointOf: () => endpointOf(model, options, user),
    env,
    cwd,
    budgetTokens: DEFAULT_BUDGET_TOKENS,
    budgetUsd: options.budgetUsd,
    onWarning: () => {},
  });
  return ok("model", `${model} is set up; it was not contacted`);
}

/** Checks the grammars of the languages that the repository uses. */
export function grammarRequirements(paths: string[]): Requirement[] {
  const used = new Set(paths.map(languageOf));
  const loaded: string[] = [];
  const absent: Requirement[] = [];
  for (const language of LANGUAGES.filter((each) => used.has(each))) {
    const detail = `${language.name} files are searched as text, as their grammar does not load.`;
    const remedy = `Install ${language.package} beside inquest-review.`;
    if (hasGrammar(language)) loaded.push(language.name);
    else absent.push(missing("grammars", detail, remedy));
  }
  return loaded.length > 0 ? [ok("grammars", loaded.join(", ")), ...absent] : absent;
}

export async function sandboxRequirement(
  repository: Repository,
  options: { sandbox?: boolean; run?: boolean },
): Promise<Requirement> {
  const name = "sandbox";
  const problem = await sandboxProblem(repository, options);
  if (!problem) return ok(name, options.sandbox === false ? "off, by --no-sandbox" : "it starts");
  const status = options.run ? "broken" : "missing";
  return { name, status, detail: problem.reason, remedy: problem.remedy };
}

export function commandRequirements(
  commands: ProjectCommands,
  repository: Repository,
): Requirement[] {
  return (["check", "testFile"] as const).flatMap((key) => {
    const name = `commands.${key}`;
    const remedy = "Set it in .inquest/config.yml; `inquest init` detects it.";
    if (!hasCommand(commands, key)) {
      return missing(name, "It is not set, and fixing needs it.", remedy);
    }
    return commandSets(commands).flatMap(({ [key]: lines = [], directory = "" }) =>
      [lines].flat().map((line) => programRequirement(name, { line, directory }, repository)),
    );
  });
}

function programRequirement(
  name: string,
  { line, directory }: ShellCommand,
  { root, env }: Repository,
): Requirement {
  const program = FIRST_PROGRAM.exec(line)?.[1];
  if (program === undefined || SHELL_WORDS.includes(program)) {
    return ok(name, "set");
  }
  const isThere = program.includes("/")
    ? existsSync(resolve(root, directory, program))
    : findOnPath(program, env);
  if (isThere) return ok(name, `${program} was found`);
  return missing(name, `${program} was not found.`, "Install it, or change the command.");
}

export function stateFolderRequirement(store: string): Requirement {
  let nearest = store;
  while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  if (isWritableFolder(nearest)) return ok("state folder", "writable");
  throw new UsageError(
    `Runs cannot be stored, as ${nearest} is no folder that you can write to.`,
    "Set INQUEST_STATE_DIR to one.",
  );
}

function isWritableFolder(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
