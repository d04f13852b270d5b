import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { createRepository } from "../support/repository.js";

const read = (path: string) =>
  readFileSync(fileURLToPath(new URL(`../../${path}`, import.meta.url)), "utf8");

/** The Action lies where the template checks it out, so that its inputs are checked as well. */
function actionlint(workflow: string) {
  const project = createRepository({
    ".github/workflows/tried.yml": workflow,
    "inquest/action.yml": read("action.yml"),
  });
  // GitHub has had `queue` since May 2026, but actionlint 1.7.12 does not know it.
  const flags = ["-ignore", 'unexpected key "queue" for "concurrency"'];
  const { status, stdout, error } = spawnSync("actionlint", flags, {
    cwd: project.cwd,
    encoding: "utf8",
  });
  if (error) throw error;
  return { status, stdout };
}

test.each([
  ".github/workflows/ci.yml",
  "templates/github-workflow.yml",
  "templates/gitea-workflow.yml",
])("%s passes actionlint", (path) =>
  expect(actionlint(read(path))).toEqual({ status: 0, stdout: "" }),
);

test("actionlint reads the Action's inputs", () => {
  const misspelt = read("templates/github-workflow.yml").replace("directory:", "folder:");
  expect(actionlint(misspelt).stdout).toContain('input "folder" is not defined');
});
