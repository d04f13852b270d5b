import { GitError } from "../core/errors.js";
import type { Environment } from "../core/options.js";
import type { ProcessResult } from "../system/process.js";
import type { Objects } from "./objects.js";
import type { Repository } from "./repository.js";
import { complaintOf, spawnGit } from "./spawn.js";

export interface GitOptions {
  input?: string | Uint8Array;
  /** More variables, such as `GIT_INDEX_FILE`. */
  env?: Environment;
  /** More `name=value` settings. */
  settings?: readonly string[];
  maxBytes?: number;
  timeoutMs?: number;
}

/** Runs git in the repository's root and gives its output. Rejects unless it exits with 0. */
export async function git(
  where: Repository | Objects,
  args: readonly string[],
  options: GitOptions = {},
): Promise<Buffer> {
  const result = await tryGit(where, args, options);
  if (result.code !== 0 || result.stopped) throw gitFailure(args, result);
  return result.stdout;
}

/** For a command that prints one line, such as an id. */
export async function gitLine(
  where: Repository | Objects,
  args: readonly string[],
  options: GitOptions = {},
): Promise<string> {
  return (await git(where, args, options)).toString().trim();
}

/** For a command whose exit code or cut-off output is an answer. */
export function tryGit(
  where: Repository | Objects,
  args: readonly string[],
  { env, settings = [], ...options }: GitOptions = {},
): Promise<ProcessResult> {
  const repository = "repository" in where ? where.repository : where;
  return spawnGit(args, {
    ...options,
    cwd: repository.root,
    env: repository.env,
    signal: repository.signal,
    settings: [...repository.filters.flatMap(switchedOff), ...settings],
    variables: {
      GIT_DIR: repository.gitDir,
      GIT_WORK_TREE: repository.root,
      GIT_INDEX_FILE: repository.indexFile,
      ...("directory" in where && { GIT_OBJECT_DIRECTORY: where.directory }),
      ...env,
    },
  });
}

export function gitFailure(args: readonly string[], result: ProcessResult): Error {
  return new GitError(`git ${args[0]} failed: ${complaintOf(result)}`);
}

function switchedOff(filter: string): string[] {
  const settings = ["clean=", "smudge=", "process=", "required=false"];
  return settings.map((setting) => `filter.${filter}.${setting}`);
}
