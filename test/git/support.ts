import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { reviewIn } from "../support/inquest.js";
import { freezeScope, openObjects, openRepository } from "../support/internals.js";
import { repositoryAt, scratchFolder, type TestRepository } from "../support/repository.js";

/** The paths of the files that a review of the scope reports. */
export async function pathsIn(repository, scope?, options = {}) {
  return pathsOf(await reviewIn(repository, { scope, ...options }));
}

export function pathsOf(report) {
  return report.files.map(({ path }) => path);
}

/** Each path with its status, and for an excluded file the pattern that excluded it. */
export function fatesOf(report) {
  return Object.fromEntries(
    report.files.map(({ path, status, pattern }) => [path, pattern ?? status]),
  );
}

/** Each path with its lines added and removed. */
export function countsOf(report) {
  return Object.fromEntries(
    report.files.map(({ path, added, removed }) => [path, `+${added} -${removed}`]),
  );
}

/** Matches a `UsageError`. */
export function refusal(message: RegExp, remedy = /./) {
  return (error) =>
    error.name === "UsageError" && message.test(error.message) && remedy.test(error.remedy);
}

export function cloneOf(origin: TestRepository, ...flags: string[]) {
  const clone = repositoryAt(scratchFolder("clone"), origin.env);
  clone.git("clone", "-q", "--template=", ...flags, `file://${origin.cwd}`, ".");
  return clone;
}

export async function objectsOf({ cwd, env }, directory = scratchFolder("objects")) {
  return openObjects(await openRepository({ cwd, env }), directory);
}

/** The change alone, for tables: a whole review of each row would take twice as long. */
export async function changeIn(repository, scope) {
  return freezeScope(await objectsOf(repository), scope, []);
}

export function numberedLines(label: string, length = 20) {
  return Array.from({ length }, (_, index) => `const ${label}${index} = ${index};\n`).join("");
}

/** Git's output with its last line end, which `repository.git` trims. */
export function rawGit({ cwd, env }, args: string[], input?: string) {
  return execFileSync("git", args, { cwd, env, input, maxBuffer: Infinity });
}

/** A script that leaves a file behind if it is ever run. */
export function tripwire() {
  const folder = scratchFolder("tripwire");
  const path = join(folder, "post-index-change");
  writeFileSync(path, `#!/bin/sh\ntouch "${folder}/ran"\ncat\n`, { mode: 0o755 });
  return { folder, path, hasRun: () => readdirSync(folder).includes("ran") };
}

/** A digest of each file under a folder. */
export function digestsOf(folder: string) {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  const files = paths.filter((path) => lstatSync(join(folder, path)).isFile());
  const digest = (path) =>
    createHash("sha1")
      .update(readFileSync(join(folder, path)))
      .digest("hex");
  return Object.fromEntries(files.map((path) => [path, digest(path)]));
}
