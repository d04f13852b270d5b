// Builds a command's environment from a short list, with the copy in place of the working tree.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Environment, foldersOnPath, realPath } from "../support/program-path.js";
import { replaceFolders } from "./dependencies/installed.js";
import { movesIntoCopy } from "./dependencies/virtualenvs.js";
import type { ScratchFolders } from "./scratch-copy.js";

interface EnvironmentSources {
  /** The user's own environment. */
  env: Environment;
  /** The names that the user's config adds to the list. */
  allowed: string[];
  root: string;
  folders: ScratchFolders;
  /** The folder of the copy that the command runs in. */
  cwd: string;
  /** A folder that outlives the copy, for the builds that are safe to share between trees. */
  cache: string;
}

export const OUTSIDE_VIRTUALENV = ".inquest-venv";

const INHERITED = new Set(
  `LANG LANGUAGE LC_ALL LC_CTYPE TZ USER LOGNAME VIRTUAL_ENV PYTHONPATH PYENV_VERSION RBENV_VERSION
  GOFLAGS GOWORK GOTOOLCHAIN GOEXPERIMENT CGO_ENABLED RUSTUP_TOOLCHAIN RUSTFLAGS DEVELOPER_DIR
  SDKROOT SystemRoot ComSpec PATHEXT`.split(/\s+/),
);

/** These make tools print plain text, run once, and use what is installed without a download. */
const FIXED = {
  CI: "1",
  NO_COLOR: "1",
  TERM: "dumb",
  npm_config_offline: "true",
  npm_config_update_notifier: "false",
  pnpm_config_verify_deps_before_run: "false",
  COREPACK_ENABLE_NETWORK: "0",
  UV_NO_SYNC: "1",
  UV_OFFLINE: "1",
  // With --no-sandbox, Python would write through the links into the installed packages.
  PYTHONDONTWRITEBYTECODE: "1",
  GOPROXY: "off",
  CARGO_NET_OFFLINE: "true",
};

export function commandEnvironment(sources: EnvironmentSources): Environment {
  const { env, allowed, root, folders, cwd, cache } = sources;
  const moves = movesIntoCopy({
    root,
    env,
    copy: folders.copy,
    outsideVirtualenv: OUTSIDE_VIRTUALENV,
  });
  const inherit = (names: Iterable<string>): Environment =>
    Object.fromEntries(
      [...names].flatMap((name) => (env[name] ? [[name, replaceFolders(env[name], moves)]] : [])),
    );
  const inherited = inherit(INHERITED);
  // A link on the way to a program may lie in a hidden folder.
  const programs = foldersOnPath(env).map((folder) => realPath(replaceFolders(folder, moves)));
  return {
    ...inherited,
    ...FIXED,
    PATH: programs.join(delimiter),
    PYTHONPATH: [pythonSources(cwd), inherited.PYTHONPATH].filter(Boolean).join(delimiter),
    HOME: folders.home,
    TMPDIR: folders.temporary,
    GOCACHE: join(cache, "go"),
    // Cargo judges a build by the times of its files, so two copies must not share one.
    CARGO_TARGET_DIR: join(folders.build, "cargo"),
    ...inherit(allowed),
  };
}

/** Puts the copy's code ahead of a build of the project that is installed in the interpreter. */
function pythonSources(folder: string): string | undefined {
  const has = (path: string): boolean => existsSync(join(folder, path));
  if (!has("pyproject.toml") && !has("setup.py")) return undefined;
  return has("src") && !has("src/__init__.py") ? join(folder, "src") : folder;
}
