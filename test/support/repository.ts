import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Path to content. `null` deletes the file. */
export type Files = Record<string, string | Uint8Array | null>;

export function scratchFolder(prefix = "scratch") {
  return mkdtempSync(join(process.env.INQUEST_TEST_ROOT!, `${prefix}-`));
}

/** An environment with no key, no user settings and no git config of this machine. */
export function clearedEnvironment(): Record<string, string> {
  const home = scratchFolder("home");
  return {
    PATH: process.env.PATH!,
    HOME: home,
    XDG_CONFIG_HOME: join(home, "config"),
    // A server that keeps failing gets three tries, and not two minutes of them.
    INQUEST_RETRY_SECONDS: "0",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: "Test",
    GIT_AUTHOR_EMAIL: "test@example.com",
    GIT_COMMITTER_NAME: "Test",
    GIT_COMMITTER_EMAIL: "test@example.com",
  };
}

export function writeFiles(root: string, files: Files) {
  for (const [path, content] of Object.entries(files)) {
    const target = join(root, path);
    if (content === null) {
      rmSync(target);
      continue;
    }
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, content);
  }
}

/** Drives a real git repository that is already at `cwd`. */
export function repositoryAt(cwd: string, env = clearedEnvironment()) {
  const git = (...args: string[]) =>
    execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
  return {
    cwd,
    env,
    git,
    write: (files: Files) => writeFiles(cwd, files),
    read: (path: string) => readFileSync(join(cwd, path), "utf8"),
    /** Writes the files, commits everything, and gives the commit's id. */
    commit(files: Files = {}, message = "Change") {
      writeFiles(cwd, files);
      git("add", "-A");
      git("commit", "-q", "--allow-empty", "-m", message);
      return git("rev-parse", "HEAD");
    },
  };
}

export type TestRepository = ReturnType<typeof repositoryAt>;

/** A new repository on `main`, with one commit for each set of files. */
export function createRepository(...commits: Files[]): TestRepository {
  const repository = repositoryAt(scratchFolder("repository"));
  repository.git("init", "-q", "-b", "main", "--template=");
  for (const files of commits) repository.commit(files);
  return repository;
}
