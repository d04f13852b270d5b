// Starts git with a fixed environment and fixed settings, and summarises its errors.
import { codeOf, GitError, saysDiskIsFull, UsageError } from "../support/errors.js";
import {
  locateProgram,
  type ProcessOptions,
  type ProcessResult,
  type Program,
  runProgram,
} from "../support/process.js";
import { type Environment } from "../support/program-path.js";

/** The `GIT_*` variables that say where settings are and how to reach a remote. Others are dropped. */
const KEPT_VARIABLE =
  /^GIT_(CONFIG_\w+|EXEC_PATH|CEILING_DIRECTORIES|DISCOVERY_\w+|SSH\w*|SSL_\w+|HTTP_\w+|PROXY_\w+|ASKPASS|ALLOW_PROTOCOL)$/;

const FIXED_VARIABLES = {
  LC_ALL: "C",
  GIT_LITERAL_PATHSPECS: "1",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_TERMINAL_PROMPT: "0",
};

/**
 * Overrides any user setting that would run a program, write to the repository, or change what git
 * prints.
 */
const FIXED_SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=",
  "core.splitIndex=false",
  "core.safecrlf=false",
  "core.quotePath=false",
  "gc.auto=0",
  "maintenance.auto=false",
  "fetch.writeCommitGraph=false",
  "submodule.recurse=false",
  "color.ui=false",
  "color.diff=false",
  "color.grep=false",
  "diff.noprefix=false",
  "diff.mnemonicPrefix=false",
  "diff.relative=false",
  "diff.suppressBlankEmpty=false",
  "log.follow=false",
  "log.showSignature=false",
  "i18n.logOutputEncoding=UTF-8",
  "apply.ignoreWhitespace=no",
];

interface SpawnOptions extends Omit<ProcessOptions, "shell" | "env"> {
  /** Set after the user's variables have been filtered. */
  variables?: Environment;
  /** More `name=value` settings. */
  settings?: readonly string[];
}

/** Finds git, with an environment in which it behaves the same whatever the user's variables. */
export function findGit(env: Environment, cwd: string): Program {
  const inherited = Object.entries(env).filter(
    ([name]) => !name.startsWith("GIT_") || KEPT_VARIABLE.test(name),
  );
  try {
    return locateProgram("git", {
      cwd,
      env: { ...Object.fromEntries(inherited), ...FIXED_VARIABLES },
    });
  } catch (error) {
    throw explained(error);
  }
}

/** Starts git so that it behaves the same whatever the user's settings. */
export async function spawnGit(
  { file, env }: Program,
  args: readonly string[],
  { variables, settings = [], ...options }: SpawnOptions,
): Promise<ProcessResult> {
  const flags = [...FIXED_SETTINGS, ...settings].flatMap((setting) => ["-c", setting]);
  const git = { file, env: { ...env, ...variables } };
  try {
    return throwIfDiskIsFull(await runProgram(git, [...flags, ...args], options));
  } catch (error) {
    throw explained(error);
  }
}

function explained(error: unknown): unknown {
  if (codeOf(error) !== "ENOENT") return error;
  return new UsageError("git could not be started.", "Install git, and put it on PATH.");
}

/**
 * Callers often read meaning into a failure, such as that a patch does not apply. A full disk must
 * not be misread in that way, so it throws.
 */
function throwIfDiskIsFull(result: ProcessResult): ProcessResult {
  if (result.signal === "SIGXFSZ") throw new GitError("git failed: file too large");
  if (result.code === 0 || !saysDiskIsFull(result.stderr)) return result;
  throw new GitError(`git failed: ${gitErrorText(result)}`);
}

/** What git said went wrong, on one line and without its hints. */
export function gitErrorText({ stderr, code, signal, stopped }: ProcessResult): string {
  const lines = stderr
    .split("\n")
    .filter((line) => line.trim() !== "" && !line.startsWith("hint:"));
  const said = lines.map((line) => line.replace(/^(fatal|error): /, "").trim()).join("; ");
  return said || (stopped ? `stopped at its ${stopped} limit` : (signal ?? `exit code ${code}`));
}
