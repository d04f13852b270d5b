// Finds programs on PATH, so that the repository under review cannot supply one.
import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { UsageError } from "./errors.js";

export type Environment = Readonly<Record<string, string | undefined>>;

const IS_WINDOWS = process.platform === "win32";
const EXTENSIONS = IS_WINDOWS ? [".exe", ".com", ".cmd", ".bat"] : [""];
/** Where Node looks when it is given no PATH. */
const DEFAULT_PATH = IS_WINDOWS ? (process.env.PATH ?? "") : "/usr/bin:/bin";

/** Returns an absolute path. Unlike the lookup of Windows, it never tries the current folder. */
export function findOnPath(program: string, env: Environment): string | undefined {
  return foldersOnPath(env)
    .flatMap((folder) => EXTENSIONS.map((extension) => join(folder, program + extension)))
    .find(isExecutable);
}

/**
 * Command lines are POSIX everywhere, so on Windows they run in the shell that comes with git.
 * cmd.exe would misread their quotes, and its code for an unknown command is that of a failed test.
 */
export function findShell(env: Environment, cwd: string): string {
  if (!IS_WINDOWS) return "/bin/sh";
  const trusted = withTrustedPath(env, cwd);
  const git = findOnPath("git", trusted);
  // git.exe lies in `cmd`, `bin` or `mingw64\bin` of its installation.
  const besideGit = git ? ["../..", "../../.."].map((up) => join(git, up, "bin", "sh.exe")) : [];
  const shell = besideGit.find(isExecutable) ?? findOnPath("sh", trusted);
  if (shell) return shell;
  throw new UsageError(
    "Commands need sh.exe, which was not found beside git or on PATH.",
    "Install Git for Windows, or run Inquest in WSL 2.",
  );
}

/**
 * Removes the PATH entries that are relative or inside the repository around `cwd`. `npx` and `npm
 * run` put its `node_modules/.bin` first, and the branch under review could add a program there.
 */
export function withTrustedPath(env: Environment, cwd: string): Environment {
  const root = repositoryAround(realPath(cwd));
  // A repository that contains the home folder is exempt: it holds the user's own programs.
  const isReviewed = root !== undefined && !contains(root, realPath(env.HOME ?? homedir()));
  const all = foldersOnPath(env);
  const folders = isReviewed ? foldersOutside(root, all) : all;
  // An empty PATH would mean the current folder.
  return { ...env, [pathVariable(env)]: folders.join(delimiter) || DEFAULT_PATH };
}

function pathVariable(env: Environment): string {
  return (IS_WINDOWS && Object.keys(env).find((name) => name.toUpperCase() === "PATH")) || "PATH";
}

export function foldersOnPath(env: Environment): string[] {
  const folders = (env[pathVariable(env)] ?? DEFAULT_PATH).split(delimiter);
  return folders.map((folder) => folder.replace(/^"(.*)"$/, "$1")).filter(isAbsolute);
}

/** Finds the root without running git, since the result decides which git is run. */
function repositoryAround(folder: string): string | undefined {
  return folderAndParents(folder).find((each) => existsSync(join(each, ".git")));
}

/** The parents count too, since the repository decides where a symlink inside it leads. */
function foldersOutside(root: string, folders: string[]): string[] {
  const routeTo = (folder: string): string[] => folderAndParents(resolve(folder));
  // The folders share most of their parents, and this runs for every process that is started.
  const inside = [...new Set(folders.flatMap(routeTo))].filter((each) =>
    contains(root, realPath(each)),
  );
  return folders.filter((folder) => !routeTo(folder).some((each) => inside.includes(each)));
}

function folderAndParents(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...folderAndParents(parent)];
}

/** Whether `path` is `folder` or lies inside it. Links are not followed. */
export function contains(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== ".." && !isAbsolute(route);
}

export function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : resolve(path);
}

function isExecutable(path: string): boolean {
  // Most candidates do not exist, and an exception for each would be slow.
  if (!existsSync(path)) return false;
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
