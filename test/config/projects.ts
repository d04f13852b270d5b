// Small projects for the tests of settings and rules.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { lintRules, packagePath, type Report } from "../support/internals.js";
import type { Files, TestRepository } from "../support/repository.js";

export const LAST_COMMIT = { kind: "commit" as const, revisions: ["HEAD"] };
export const CODE = "export const answer = 42;\n";

/** The files of a folder of this package, moved to `to`. */
export function shipped(folder: string, to: string): Record<string, string> {
  const root = packagePath(folder);
  const names = readdirSync(root, { recursive: true, encoding: "utf8" });
  const files = names.filter((name) => statSync(join(root, name)).isFile());
  return Object.fromEntries(
    files.map((name) => [`${to}/${name}`, readFileSync(join(root, name), "utf8")]),
  );
}

/** A repository's files that extend the example pack. */
export function withExamplePack(): Files {
  return {
    ".inquest/config.yml": "extends: standards\n",
    ...shipped("examples/rule-pack", "standards"),
  };
}

/** What `rules lint` finds, a line for each problem. */
export async function faultsIn({ cwd, env }: TestRepository) {
  const faults = await lintRules({ cwd, env });
  return faults.map(({ file, line, message }) => `${file}:${line}: ${message}`);
}

/** Why each rule was loaded, by id. */
export function causes(report: Report) {
  const loaded = report.rules.filter(({ verdict }) => verdict !== "undecided");
  return Object.fromEntries(loaded.map(({ id, because }) => [id, because]));
}

export function undecided(report: Report) {
  return report.rules.filter(({ verdict }) => verdict === "undecided").map(({ id }) => id);
}
