// What a review needs. Each is looked at, and none is started or contacted, git aside.
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { languageOf, LANGUAGES } from "../../code/languages/index.js";
import { hasGrammar } from "../../code/syntax/parse.js";
import type { UserConfig } from "../../core/config.js";
import type { Invocation } from "../../core/options.js";
import type { Repository } from "../../git/repository.js";
import { spawnGit } from "../../git/spawn.js";
import { openModels } from "../../models/models.js";
import { DEFAULT_BUDGET_TOKENS, endpointOf } from "../../run/request.js";
import type { RunOptions } from "../../store/runs.js";
import { UsageError } from "../../support/errors.js";
import { findOnPath, withTrustedPath } from "../../support/program-path.js";

export interface Requirement {
  name: string;
  /** A review does less without what is `missing`, and does not start with what is `broken`. */
  status: "ok" | "missing" | "broken";
  detail: string;
  remedy?: string;
}

/** The first with `fetch --no-write-fetch-head`. */
const OLDEST_GIT = "2.29";
/** A program's name at the start of a shell line, after any variables that the line sets. */
const FIRST_PROGRAM = /^(?:\w+=[^\s"']* +)*([\w./-]+)(?= |$)/;
const SHELL_WORDS = ["cd", "set", "export", "source", ".", "if", "for", "exec"];

export function ok(name: string, detail: string): Requirement {
  return { name, status: "ok", detail };
}

export function missing(name: string, detail: string, remedy: string): Requirement {
  return { name, status: "missing", detail, remedy };
}

/** Anything but a `UsageError` is our own fault, and goes on up. */
export function broken(name: string, error: unknown): Requirement {
  if (!(error instanceof UsageError)) throw error;
  return { name, status: "broken", detail: error.message, remedy: error.remedy };
}

export async function gitNeed({ cwd, env, signal }: Invocation): Promise<Requirement> {
  const options = { cwd: ".", env: withTrustedPath(env, cwd), signal };
  const { stdout } = await spawnGit(["--version"], options);
  const version = /\d+(?:\.\d+)+/.exec(stdout.toString())?.[0] ?? "0";
  if (version.localeCompare(OLDEST_GIT, "en", { numeric: true }) >= 0) return ok("git", version);
  throw new UsageError(`git ${version} is too old.`, `Install git ${OLDEST_GIT} or later.`);
}

export async function modelNeed(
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

/** Only the languages that the repository has. */
export async function grammarNeeds(paths: string[]): Promise<Requirement[]> {
  const used = new Set(paths.map(languageOf));
  const loaded: string[] = [];
  const absent: Requirement[] = [];
  for (const language of LANGUAGES.filter((each) => used.has(each))) {
    const detail = `${language.name} files are searched as text, as their grammar does not load.`;
    const remedy = `Install ${language.package} beside inquest-review.`;
    if (await hasGrammar(language)) loaded.push(language.name);
    else absent.push(missing("grammars", detail, remedy));
  }
  return loaded.length > 0 ? [ok("grammars", loaded.join(", ")), ...absent] : absent;
}

export async function commandNeed(
  name: string,
  command: string | undefined,
  { root, env }: Repository,
): Promise<Requirement> {
  if (command === undefined) {
    const remedy = "Set it in .inquest/config.yml; `inquest init` detects it.";
    return missing(name, "It is not set, and fixing needs it.", remedy);
  }
  const program = FIRST_PROGRAM.exec(command)?.[1];
  if (program === undefined || SHELL_WORDS.includes(program)) {
    return ok(name, "set; it was not run");
  }
  const isThere = program.includes("/")
    ? existsSync(resolve(root, program))
    : findOnPath(program, env);
  if (isThere) return ok(name, `${program} was found; it was not run`);
  return missing(name, `${program} was not found.`, "Install it, or change the command.");
}

export function stateNeed(store: string): Requirement {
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
