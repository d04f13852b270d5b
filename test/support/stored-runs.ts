// Puts what version 0.1.0 stored, with `{root}` for the repository's path, into a repository.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "./internals.js";
import { createRepository, type Files } from "./repository.js";

export const FORMAT_1 = packagePath("test/fixtures/format-1");
const COMMIT_DATE = "2026-12-01T00:00:00Z";

/** `from` is a folder of the fixture, `to` one of the store, and `work` is left uncommitted. */
export function repositoryWithStore(work: Files, from: string, to = "") {
  const repository = createRepository();
  Object.assign(repository.env, { GIT_AUTHOR_DATE: COMMIT_DATE, GIT_COMMITTER_DATE: COMMIT_DATE });
  repository.commit({ ".inquest/config.yml": readFileSync(join(FORMAT_1, "config.yml")) }, "Start");
  repository.write(work);

  const folder = join(repository.cwd, ".git/inquest", to);
  cpSync(join(FORMAT_1, from), folder, { recursive: true });
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  for (const name of names.filter((each) => /(\.json|\.md|alternates)$/.test(each))) {
    const path = join(folder, name);
    writeFileSync(path, readFileSync(path, "utf8").replaceAll("{root}", repository.cwd));
  }
  return repository;
}
