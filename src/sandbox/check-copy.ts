// The copy in which a project's check commands run: a git checkout, with no isolation.
import { existsSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { listTree } from "../git/listing.js";
import type { Objects } from "../git/objects.js";
import { checkOutInto, type CheckoutSource } from "../git/temporary-checkout.js";
import { editTree, type IndexUpdate } from "../git/temporary-index.js";
import { isSecretFile } from "../secrets/secret-files.js";
import { unique } from "../support/lists.js";
import { type Environment, foldersOnPath } from "../support/program-path.js";
import { indexedFiles, installedDependencies } from "./dependencies/index.js";
import { type DependencySearch, foldersWith, replaceFolders } from "./dependencies/installed.js";
import { movesIntoCopy } from "./dependencies/virtualenvs.js";
import { ScratchCopy } from "./scratch-copy.js";

/** Folders that package managers install into. Git does not track them, but tools need them. */
const INSTALL_FOLDERS = ["node_modules", ".venv", "venv", "vendor"];
const MANIFEST =
  /^(package\.json|pyproject\.toml|requirements\.txt|composer\.json|Gemfile|go\.mod)$/;
const TOOL_FOLDERS = ["node_modules/.bin", ".venv/bin", "venv/bin", "vendor/bin"];
/** No linter looks here, so none reports on the packages of an environment that it never saw. */
const OUTSIDE_VIRTUALENV = ".git/virtualenv";

/**
 * Calls `use` with a temporary checkout that has no secret files. The installed dependencies are
 * mirrored as they are for tests, so that a workspace package leads to this tree's code.
 */
export async function withCheckCopy<T>(
  objects: Objects,
  { tree, commit }: CheckoutSource,
  env: Environment,
  use: (copy: { folder: string; files: string[]; env: Environment }) => Promise<T>,
): Promise<T> {
  const paths = [...(await listTree(objects, tree)).keys()];
  const secret = paths.filter(isSecretFile).map((path): IndexUpdate => [path, undefined]);
  const source = { tree: await editTree(objects, tree, secret), commit };
  const checkedOut = await indexedFiles(objects.repository);
  const scratch = new ScratchCopy();
  try {
    const { copy } = scratch.folders;
    const { root } = objects.repository;
    const search = { root, copy, paths, checkedOut, env, outsideVirtualenv: OUTSIDE_VIRTUALENV };
    await scratch.update(objects, installedDependencies(search).layout);
    await checkOutInto(objects, source, copy, INSTALL_FOLDERS);
    await linkOtherInstalls(search);
    return await use({ folder: copy, files: paths, env: withInstalledTools(search) });
  } finally {
    await scratch.remove();
  }
}

/** Links the folders that cannot be mirrored, such as Composer's `vendor`. */
async function linkOtherInstalls({ root, copy, paths }: DependencySearch): Promise<void> {
  for (const folder of foldersWith(MANIFEST, paths)) {
    for (const name of INSTALL_FOLDERS) {
      const [installed, link] = [join(root, folder, name), join(copy, folder, name)];
      const isWanted = existsSync(installed) && existsSync(dirname(link)) && !existsSync(link);
      if (isWanted) await symlink(installed, link, "junction");
    }
  }
}

function withInstalledTools(search: DependencySearch): Environment {
  const { env, copy } = search;
  const moves = movesIntoCopy(search);
  // Each folder is kept behind its copy, which lacks the programs that git ignores.
  const folders = foldersOnPath(env).flatMap((folder) => [replaceFolders(folder, moves), folder]);
  const tools = TOOL_FOLDERS.map((folder) => join(copy, folder));
  return {
    ...env,
    ...(env.PATH && { PATH: unique([...folders, ...tools]).join(delimiter) }),
    ...(env.VIRTUAL_ENV && { VIRTUAL_ENV: replaceFolders(env.VIRTUAL_ENV, moves) }),
    ...(env.PYTHONPATH && { PYTHONPATH: replaceFolders(env.PYTHONPATH, moves) }),
    // Otherwise uv and pnpm would install first, and point the user's packages at the copy.
    UV_NO_SYNC: "1",
    pnpm_config_verify_deps_before_run: "false",
  };
}
