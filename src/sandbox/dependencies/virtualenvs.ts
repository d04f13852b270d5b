// Mirrors Python virtual environments into a scratch copy, with editable installs leading into it.
import { existsSync, readlinkSync, realpathSync } from "node:fs";
import { join, posix } from "node:path";
import { contains } from "../../support/program-path.js";
import { foldersOf, type Layout } from "../layout.js";
import { installationOf } from "../toolchains.js";
import {
  type DependencySearch,
  folderEntries,
  foldersWith,
  type InstalledDependencies,
  isThroughCommittedLink,
  relocated,
} from "./installed.js";

const MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|Pipfile)$/;
/** The folders that become real ones in the copy. Everything else in them is a link or a file. */
const MIRRORED_FOLDER = /^(bin|lib(64)?(\/(python|pypy)[^/]*(\/site-packages)?)?)$/;
/** The files that hold absolute paths: scripts, and the import hooks of editable installs. */
const RELOCATED_FILE = /^pyvenv\.cfg$|^bin\/|\.(pth|egg-link)$|\/_+editable[^/]*\.py$/;

export function virtualenvs(search: DependencySearch): InstalledDependencies {
  const layout: Layout = new Map();
  const readable: string[] = [];
  for (const [place, folder] of findVirtualenvs(search)) {
    const source = realpathSync(folder);
    const moves: [string, string][] = [
      [folder, join(search.copy, place)],
      [source, join(search.copy, place)],
      [search.root, search.copy],
    ];
    const mirror = (prefix: string): void => {
      for (const entry of folderEntries(join(source, prefix))) {
        const inner = prefix + entry.name;
        const [file, path] = [join(source, inner), `${place}/${inner}`];
        if (entry.isSymbolicLink()) layout.set(path, { kind: "link", target: readlinkSync(file) });
        else if (entry.isDirectory() && MIRRORED_FOLDER.test(inner)) mirror(`${inner}/`);
        else if (entry.isFile() && RELOCATED_FILE.test(inner)) {
          layout.set(path, relocated(file, moves));
        } else layout.set(path, { kind: "link", target: file });
      }
    };
    mirror("");
    readable.push(source, ...installationOf(join(source, "bin", "python")));
  }
  return { layout, readable };
}

/** The working tree and the active environment, each with its place in a copy that is filled. */
export function movesIntoCopy(
  search: Pick<DependencySearch, "root" | "copy" | "env" | "outsideVirtualenv">,
): [from: string, to: string][] {
  const { root, copy, env } = search;
  const moves: [string, string][] = [[root, copy]];
  const outside = join(copy, search.outsideVirtualenv);
  if (env.VIRTUAL_ENV && existsSync(outside)) moves.unshift([env.VIRTUAL_ENV, outside]);
  return moves;
}

/** The environments by their place in the copy. They are known by their settings, not by name. */
function findVirtualenvs(search: DependencySearch): Map<string, string> {
  const { root, paths, checkedOut, env } = search;
  const tracked = foldersOf([...paths, ...checkedOut]);
  const found = new Map<string, string>();
  for (const folder of foldersWith(MANIFEST, paths)) {
    for (const { name } of folderEntries(join(root, folder))) {
      const place = posix.join(folder, name);
      if (tracked.has(place) || isThroughCommittedLink(place, search)) continue;
      if (isVirtualenv(join(root, place))) found.set(place, join(root, place));
    }
  }
  const active = env.VIRTUAL_ENV;
  if (active && isVirtualenv(active) && !contains(root, active)) {
    found.set(search.outsideVirtualenv, active);
  }
  return found;
}

function isVirtualenv(folder: string): boolean {
  return existsSync(join(folder, "pyvenv.cfg"));
}
