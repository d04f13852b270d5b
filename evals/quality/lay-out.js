import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

const git = (cwd, ...args) =>
  execFileSync("git", ["-C", cwd, ...args], { encoding: "utf8", stdio: "pipe" }).trim();

/**
 * Checks a case's commit out in a repository of its own. That borrows the clone's objects but none
 * of its refs, so no log, branch or tag leads a reviewer to the later commit that fixed the bug.
 */
export function layOut({ repo, commit }, clones, folder) {
  if (existsSync(folder)) return;
  const clone = findClone(repo, clones);
  const objects = resolve(clone, git(clone, "rev-parse", "--git-path", "objects"));
  const draft = `${folder}.draft`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  git(draft, "init", "--quiet", "--template=");
  writeFileSync(join(draft, ".git/objects/info/alternates"), `${objects}\n`);
  git(draft, "checkout", "--quiet", "-b", "case", commit);
  renameSync(draft, folder);
}

function findClone(repo, clones) {
  const names = [repo, repo.replace("/", "+"), repo.split("/").at(-1)];
  const found = names.map((name) => join(clones, name)).find((path) => existsSync(path));
  if (found) return found;
  throw new Error(`${clones} has no clone of ${repo}. Name its folder ${names.join(" or ")}.`);
}
