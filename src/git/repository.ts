// Finds the repository around a folder, and reads the git settings that affect a review.
import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Invocation } from "../core/options.js";
import { UsageError } from "../support/errors.js";
import { unique } from "../support/lists.js";
import type { ProcessResult, Program } from "../support/process.js";
import { findGit, gitErrorText, spawnGit } from "./spawn.js";
import { type Environment } from "../support/program-path.js";

/** A repository with a working tree. Every path is absolute. */
export interface Repository {
  root: string;
  gitDir: string;
  /** The git directory that all linked worktrees share. */
  commonDir: string;
  /** The user's index. In a commit hook it is a temporary one. */
  indexFile: string;
  objectFormat: string;
  /** The content filters that the user has set up, which a review never runs. */
  filters: string[];
  /** In a partial clone, the remote that holds the missing objects. */
  promisor?: string;
  git: Program;
  cwd: string;
  env: Environment;
  signal?: AbortSignal;
}

const LOCATE = [
  "rev-parse",
  "--show-toplevel",
  "--absolute-git-dir",
  "--git-common-dir",
  "--show-object-format",
];
const SETTINGS_OF_INTEREST = String.raw`^(filter\..+\.(clean|process)|remote\..+\.promisor)$`;

export async function openRepository(invocation: Invocation): Promise<Repository> {
  const { env, signal } = invocation;
  const cwd = existingFolder(invocation.cwd);
  // A hook is given GIT_DIR without GIT_WORK_TREE. Passing that on would make git treat the current
  // folder as the root, even if it is a subfolder.
  const variables = env.GIT_WORK_TREE
    ? { GIT_DIR: env.GIT_DIR, GIT_WORK_TREE: env.GIT_WORK_TREE }
    : {};
  const git = findGit(env, cwd);
  const options = { cwd, signal, variables };
  const [located, settings] = await Promise.all([
    spawnGit(git, LOCATE, options),
    spawnGit(git, ["config", "-z", "--name-only", "--get-regexp", SETTINGS_OF_INTEREST], options),
  ]);
  if (located.code !== 0) throw notARepository(cwd, located);

  const [top = "", own = "", common = "", objectFormat = ""] = located.stdout
    .toString()
    .split("\n");
  const root = resolve(top);
  const gitDir = resolve(own);
  const names = settings.stdout.toString().split("\0");
  return {
    root,
    gitDir,
    commonDir: resolve(cwd, common),
    indexFile: indexFileOf(root, gitDir, env),
    objectFormat,
    filters: subsections(names, "filter"),
    promisor: subsections(names, "remote")[0],
    git: findGit(env, root),
    cwd,
    env,
    signal,
  };
}

function existingFolder(path: string): string {
  if (existsSync(path) && statSync(path).isDirectory()) return realpathSync(path);
  throw new UsageError(`There is no folder at ${path}.`, "Give -C a folder in a git repository.");
}

function notARepository(cwd: string, result: ProcessResult): UsageError {
  if (result.stderr.includes("not a git repository")) {
    return new UsageError(
      `${cwd} is not in a git repository.`,
      "Run the command inside one, or name one with -C <dir>.",
    );
  }
  return new UsageError(
    `git cannot open a working tree at ${cwd}: ${gitErrorText(result)}`,
    "Run the command in a checkout where `git status` works.",
  );
}

/**
 * The index to use. `GIT_INDEX_FILE` is ignored if it points into another repository, as it does
 * when we are run from that repository's hook.
 */
function indexFileOf(root: string, gitDir: string, env: Environment): string {
  const usual = join(gitDir, "index");
  if (!env.GIT_INDEX_FILE) return usual;
  const named = resolve(root, env.GIT_INDEX_FILE);
  if (!existsSync(named)) return usual;
  const folder = realpathSync(dirname(named));
  const isForeign = folder !== realpathSync(gitDir) && existsSync(join(folder, "HEAD"));
  return isForeign ? usual : named;
}

/** The subsection names within a config section, such as `lfs` in `filter.lfs.clean`. */
function subsections(names: string[], section: string): string[] {
  const inSection = names.filter((name) => name.startsWith(`${section}.`));
  return unique(inSection.map((name) => name.slice(section.length + 1, name.lastIndexOf("."))));
}
