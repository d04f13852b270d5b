// Checks a case out, and reads its change and its later fix from git.

import { execFile } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";

async function git(cwd, ...args) {
  const { stdout } = await promisify(execFile)("git", ["-C", cwd, ...args], {
    maxBuffer: Infinity,
  });
  return stdout.trimEnd();
}

/** A case is one commit, or the range `base...head` of a pull request. */
function endsOf({ commit, range }) {
  return range ? range.split(/\.{2,3}/) : [`${commit}^`, commit];
}

export function scopeOf({ range }) {
  return range ? { kind: "range", range } : { kind: "commit", revisions: ["HEAD"] };
}

export function scopeFlags({ range }) {
  return range ? ["--range", range] : ["--commit", "HEAD"];
}

/**
 * Checks a case's head out in a repository of its own. That borrows the clone's objects but none
 * of its refs, so no log, branch or tag leads a reviewer to the later commit that fixed the bug.
 */
export async function layOut(known, clones, folder) {
  if (existsSync(folder)) return;
  const clone = findClone(known.repo, clones);
  const objects = resolve(clone, await git(clone, "rev-parse", "--git-path", "objects"));
  const draft = `${folder}.draft`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  await git(draft, "init", "--quiet", "--template=");
  writeFileSync(join(draft, ".git/objects/info/alternates"), `${objects}\n`);
  await git(draft, "checkout", "--quiet", "-b", "case", endsOf(known)[1]);
  renameSync(draft, folder);
}

/** The change as git prints it, with nothing of Inquest's. `fix` is the later fix, if there is one. */
export async function readChange(known, folder) {
  const base = await git(folder, "merge-base", ...endsOf(known));
  const plainly = ["--no-color", "--no-ext-diff"];
  return {
    diff: await git(folder, "diff", ...plainly, base, "HEAD"),
    messages: await git(folder, "log", "--reverse", "--format=%B", `${base}..HEAD`),
    fix:
      known.fix &&
      (await git(folder, "show", ...plainly, "--first-parent", "--format=%B", known.fix)),
  };
}

function findClone(repo, clones) {
  const names = [repo, repo.replace("/", "+"), repo.split("/").at(-1)];
  const found = names.map((name) => join(clones, name)).find((path) => existsSync(path));
  if (found) return found;
  throw new Error(`${clones} has no clone of ${repo}. Name its folder ${names.join(" or ")}.`);
}
