// The change that a benchmark reviews: a branch that is checked out in a folder of its own.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withFolder } from "./scratch.js";
import { serviceFile } from "./services.js";

const TIMESTAMP_STEP_MS = 1100;
const AUTHOR = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];

/** Lends a clone of the repository at the range's end, or else a generated change of `files`. */
export function withChange({ repository, range = "HEAD~1...HEAD", files = 20 }, work) {
  return withFolder(async (cwd) => {
    const base = repository ? clone(repository, range, cwd) : generate(files, cwd);
    // Git rereads each file that is as new as the index, which a checkout in daily use is spared.
    await sleep(TIMESTAMP_STEP_MS);
    git(cwd, "status");
    return work({ cwd, base });
  });
}

export function commit(cwd, message, ...flags) {
  git(cwd, "add", "--all");
  git(cwd, ...AUTHOR, "-c", "gc.auto=0", "commit", "--quiet", "--message", message, ...flags);
  return git(cwd, "rev-parse", "HEAD");
}

function clone(repository, range, cwd) {
  const ends = range.split(/\.{2,3}/);
  if (ends.length !== 2) throw new Error(`--range takes A...B, and was given ${range}.`);
  const [from, head] = ends.map((end) =>
    git(repository, "rev-parse", "--verify", `${end || "HEAD"}^{commit}`),
  );
  git(cwd, "clone", "--quiet", "--shared", "--no-checkout", repository, ".");
  git(cwd, "checkout", "--quiet", "-B", "change", head);
  return git(cwd, "merge-base", from, head);
}

function generate(files, cwd) {
  const writeAll = (version) => {
    for (let number = 0; number < files; number += 1) {
      const { path, text } = serviceFile(number, files, version);
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    }
  };
  git(cwd, "init", "--quiet", "--initial-branch=main");
  writeAll("before");
  const base = commit(cwd, "Price the orders");
  git(cwd, "checkout", "--quiet", "-b", "change");
  writeAll("after");
  commit(cwd, "Add discounts and refunds");
  return base;
}

/** Without the user's settings, which could sign commits or run hooks. */
function git(cwd, ...args) {
  const env = { PATH: process.env.PATH };
  return execFileSync("git", ["-C", cwd, ...args], { env, stdio: "pipe", encoding: "utf8" }).trim();
}
