// Lists the places that a command in the sandbox may not read.
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { homeOf, userConfigPath } from "../config/user.js";
import type { Repository } from "../git/repository.js";
import { storeOf } from "../store/store.js";
import { contains, realPath } from "../support/program-path.js";
import { folderEntries } from "./dependencies/installed.js";

/** What the operating system and its package managers install, on Linux and on macOS. */
export const SYSTEM_FOLDERS = `/bin /sbin /lib /lib32 /lib64 /libx32 /usr /etc /dev /proc /sys
  /nix /gnu /snap /var/lib/snapd/snap /var/lib/gems /home/linuxbrew/.linuxbrew
  /System /Library /Applications /private /opt/homebrew /opt/local`.split(/\s+/);

/** Its entries are hidden one by one, which keeps a link such as `/opt/node` to a toolchain. */
const ADD_ONS = "/opt";

/** The user's own folders, and everything else that is neither the system's nor `readable`. */
export function hiddenPlaces(repository: Repository, readable: string[]): string[] {
  const wanted = readable.map(realPath).filter((path) => path !== "/");
  const others = ["/", ADD_ONS]
    .flatMap(entriesBesidesLinks)
    .filter((path) => path !== ADD_ONS && !wanted.some((folder) => contains(folder, path)));
  return [...privateFolders(repository), ...others];
}

/**
 * A folder that holds a private one cannot be made readable whole. This lists its other contents,
 * for each such folder that the user has asked for.
 */
export function contentsBesidesPrivate(repository: Repository, folders: string[]): string[] {
  const closed = privateFolders(repository).map(realPath);
  const holdsPrivate = (path: string): boolean => closed.some((folder) => contains(path, folder));
  const contentsOf = (path: string): string[] => {
    if (!holdsPrivate(path)) return [path];
    return closed.includes(path) ? [] : entriesBesidesLinks(path).flatMap(contentsOf);
  };
  return folders
    .map(realPath)
    .filter((path) => path !== "/" && holdsPrivate(path))
    .flatMap(contentsOf);
}

/** A link shows nothing by itself, as what it leads to is hidden or not in its own right. */
function entriesBesidesLinks(folder: string): string[] {
  return folderEntries(folder)
    .filter((entry) => !entry.isSymbolicLink())
    .map(({ name }) => join(folder, name));
}

/** These stay hidden even if they lie in a system folder or a readable one. */
function privateFolders(repository: Repository): string[] {
  const { root, gitDir, commonDir, env } = repository;
  const mainWorktree = basename(commonDir) === ".git" ? [dirname(commonDir)] : [];
  const homes = [homeOf(env), homedir(), dirname(userConfigPath(env)), "/home", "/Users"];
  // The temporary folders hold other copies, and whatever the user's other programs keep there.
  const shared = [tmpdir(), "/tmp", "/var/tmp", "/run/user", "/run/secrets"];
  return [root, gitDir, commonDir, storeOf(repository), ...mainWorktree, ...homes, ...shared];
}
