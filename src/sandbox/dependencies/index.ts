// Collects the installed dependencies that a scratch copy borrows from the working tree.
import { git } from "../../git/objects.js";
import type { Repository } from "../../git/repository.js";
import type { DependencySearch, InstalledDependencies } from "./installed.js";
import { nodeModules } from "./node-modules.js";
import { virtualenvs } from "./virtualenvs.js";

/** Go and Cargo need no entry, as they keep dependencies beside their toolchains. */
const FINDERS = [nodeModules, virtualenvs];

export function installedDependencies(search: DependencySearch): InstalledDependencies {
  const found = FINDERS.map((find) => find(search));
  return {
    layout: new Map(found.flatMap(({ layout }) => [...layout])),
    readable: found.flatMap(({ readable }) => readable),
  };
}

/** The `checkedOut` files of a search. */
export async function indexedFiles(repository: Repository): Promise<Set<string>> {
  return new Set((await git(repository, ["ls-files", "-z"])).toString().split("\0"));
}
