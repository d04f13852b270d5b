// Checks a tree out into a temporary repository, in which the project's commands can run.
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, realpath, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, posix } from "node:path";
import { isSecretFile } from "../secrets/secret-files.js";
import { listTree } from "./listing.js";
import { git, type Objects } from "./objects.js";
import { editTree, type IndexUpdate } from "./temporary-index.js";
import { type Environment } from "../support/program-path.js";

/** Folders that package managers install into. Git does not track them, but tools need them. */
const INSTALL_FOLDERS = ["node_modules", ".venv", "venv", "vendor"];
const MANIFEST =
  /(?:^|\/)(?:package\.json|pyproject\.toml|requirements\.txt|composer\.json|Gemfile|go\.mod)$/;
const TOOL_FOLDERS = ["node_modules/.bin", ".venv/bin", "venv/bin", "vendor/bin"];

/**
 * Calls `use` with a temporary repository in which `tree` is checked out and staged. Secret files
 * are left out, and the packages that the user has installed are symlinked in.
 */
export async function withWorkingCopy<T>(
  objects: Objects,
  { tree, commit }: { tree: string; commit?: string },
  use: (folder: string, files: string[]) => Promise<T>,
): Promise<T> {
  const paths = [...(await listTree(objects, tree)).keys()];
  const secret = paths.filter(isSecretFile).map((path): IndexUpdate => [path, undefined]);
  const folder = await realpath(await mkdtemp(join(tmpdir(), "inquest-")));
  try {
    await checkOut(objects, await editTree(objects, tree, secret), folder);
    if (commit) await writeFile(join(folder, ".git", "HEAD"), `${commit}\n`);
    await linkInstalled(objects.repository.root, folder, paths);
    return await use(folder, paths);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** The environment for a command in a working copy of the repository at `root`. */
export function withInstalledTools(env: Environment, root: string): Environment {
  const tools = TOOL_FOLDERS.map((folder) => join(root, folder));
  return {
    ...env,
    ...(env.PATH && { PATH: [env.PATH, ...tools].join(delimiter) }),
    // Otherwise uv and pnpm would install first, and point the user's packages at the copy.
    UV_NO_SYNC: "1",
    pnpm_config_verify_deps_before_run: "false",
  };
}

async function checkOut(objects: Objects, tree: string, folder: string): Promise<void> {
  const { repository } = objects;
  const gitDir = join(folder, ".git");
  const copy = { ...repository, root: folder, gitDir, indexFile: join(gitDir, "index") };
  await git(copy, ["init", "-q", "--template=", `--object-format=${repository.objectFormat}`]);
  await writeFile(join(gitDir, "objects", "info", "alternates"), `${objects.directory}\n`);
  await mkdir(join(gitDir, "info"), { recursive: true });
  // A symlink is not a folder, so the usual `node_modules/` in .gitignore would not match it.
  await writeFile(join(gitDir, "info", "exclude"), `${INSTALL_FOLDERS.join("\n")}\n`);
  await git(copy, ["read-tree", "--reset", "-u", tree], { settings: ["core.autocrlf=false"] });
}

async function linkInstalled(root: string, folder: string, paths: string[]): Promise<void> {
  const packageFolders = paths
    .filter((path) => MANIFEST.test(path))
    .map((path) => posix.dirname(path));
  for (const packageFolder of new Set([".", ...packageFolders])) {
    for (const name of INSTALL_FOLDERS) {
      const [installed, link] = [
        join(root, packageFolder, name),
        join(folder, packageFolder, name),
      ];
      const isWanted = existsSync(installed) && existsSync(dirname(link)) && !existsSync(link);
      if (isWanted) await symlink(installed, link, "junction");
    }
  }
}
