// Checks a tree out into a temporary repository, in which the project's commands can run.
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { git, type Objects } from "./objects.js";

export interface CheckoutSource {
  tree: string;
  /** What HEAD is to be. */
  commit?: string;
}

/**
 * Makes `folder` a repository in which `tree` is checked out and staged. The tree's files replace
 * any that are in their way, and git ignores the names in `ignored`.
 */
export async function checkOutInto(
  objects: Objects,
  { tree, commit }: CheckoutSource,
  folder: string,
  ignored: readonly string[],
): Promise<void> {
  const { repository } = objects;
  const gitDir = join(folder, ".git");
  const copy = { ...repository, root: folder, gitDir, indexFile: join(gitDir, "index") };
  await git(copy, ["init", "-q", "--template=", `--object-format=${repository.objectFormat}`]);
  await writeFile(join(gitDir, "objects", "info", "alternates"), `${objects.directory}\n`);
  await mkdir(join(gitDir, "info"), { recursive: true });
  await writeFile(join(gitDir, "info", "exclude"), `${ignored.join("\n")}\n`);
  await git(copy, ["read-tree", "--reset", "-u", tree], { settings: ["core.autocrlf=false"] });
  if (commit) await writeFile(join(gitDir, "HEAD"), `${commit}\n`);
}
