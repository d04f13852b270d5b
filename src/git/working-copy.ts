import { existsSync } from "node:fs";
import { mkdir, mkdtemp, realpath, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, posix } from "node:path";
import { isSecretFile } from "../secrets/secret-files.js";
import { listTree } from "./listing.js";
import { git, type Objects } from "./objects.js";
import { editTree, type Update } from "./temporary-index.js";
import { type Environment } from "../support/program-path.js";

/** What a package manager installs beside its manifest. No tree holds it, and tools need it. */
const INSTALLED = ["node_modules", ".venv", "venv", "vendor"];
const MANIFEST =
  /(?:^|\/)(?:package\.json|pyproject\.toml|requirements\.txt|composer\.json|Gemfile|go\.mod)$/;
const TOOL_FOLDERS = ["node_modules/.bin", ".venv/bin", "venv/bin", "vendor/bin"];

/**
 * Lends a temporary repository with `tree` checked out and staged, but for its secret files, and
 * with links to the packages that the user has installed.
 */
export async function withWorkingCopy<T>(
  objects: Objects,
  { tree, commit }: { tree: string; commit?: string },
  use: (folder: string, files: string[]) => Promise<T>,
): Promise<T> {
  const paths = [...(await listTree(objects, tree)).keys()];
  const secret = paths.filter(isSecretFile).map((path): Update => [path, undefined]);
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
    // These would install before they run, and so point the user's packages at the copy.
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
  // A link is no folder, so the usual `node_modules/` of a .gitignore would not hide it.
  await writeFile(join(gitDir, "info", "exclude"), `${INSTALLED.join("\n")}\n`);
  await git(copy, ["read-tree", "--reset", "-u", tree], { settings: ["core.autocrlf=false"] });
}

async function linkInstalled(root: string, folder: string, paths: string[]): Promise<void> {
  const homes = paths.filter((path) => MANIFEST.test(path)).map((path) => posix.dirname(path));
  for (const home of new Set([".", ...homes])) {
    for (const name of INSTALLED) {
      const [installed, link] = [join(root, home, name), join(folder, home, name)];
      const isWanted = existsSync(installed) && existsSync(dirname(link)) && !existsSync(link);
      if (isWanted) await symlink(installed, link, "junction");
    }
  }
}
