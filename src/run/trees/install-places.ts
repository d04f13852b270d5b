// Lists the places where each package manager would have installed a dependency.
import { readdir } from "node:fs/promises";
import { join, posix } from "node:path";
import type { Tree } from "../../core/change.js";
import { unique } from "../../support/lists.js";
import type { Environment } from "../../support/program-path.js";
import { escapeRegExp } from "../../support/text.js";

export interface InstallPlace {
  /** A folder that the user chose. The package must really lie inside it. */
  base: string;
  path: string;
  /** Where `base` also holds other files, the name of a folder that the package must lie in. */
  marker?: string;
}

export interface InstallSearch {
  root: string;
  env: Environment;
  project: Tree;
  /** The tree whose manifests say which versions may be read in a shared cache. */
  versions: Tree;
  /** The paths of the files under review. */
  changed: readonly string[];
}

const MAX_MANIFESTS = 100;
const VIRTUAL_ENVIRONMENTS = [".venv", "venv", "env"];
const VERSION = String.raw`(v?\d[\w.+-]*)`;

/**
 * The places to try, in order: the languages of the changed files come first, and within one the
 * folders nearest to those files. A shared cache is tried only at a version that the project names.
 */
export async function* installPlaces(
  name: string,
  { root, env, project, versions, changed }: InstallSearch,
): AsyncGenerator<InstallPlace> {
  const foldersOf = async (file: RegExp): Promise<string[]> =>
    unique([".", ...(await manifestsIn(project, file)).map((path) => posix.dirname(path))]).sort(
      (a, b) => depthOver(changed, b) - depthOver(changed, a),
    );
  const textsOf = (file: RegExp): Promise<string[]> => readNearestFirst(versions, file, changed);
  const home = env.HOME ?? env.USERPROFILE;

  async function* beside(manifest: RegExp, marker: string): AsyncGenerator<InstallPlace> {
    for (const folder of await foldersOf(manifest)) {
      yield { base: root, path: join(folder, marker, name), marker };
    }
  }
  async function* python(): AsyncGenerator<InstallPlace> {
    for (const folder of await foldersOf(/^(pyproject\.toml|setup\.py|requirements\.txt)$/)) {
      for (const each of VIRTUAL_ENVIRONMENTS) yield* pythonPlaces(name, root, join(folder, each));
    }
    if (env.VIRTUAL_ENV) yield* pythonPlaces(name, env.VIRTUAL_ENV, ".");
  }
  async function* go(): AsyncGenerator<InstallPlace> {
    const goPath = env.GOPATH ?? (home && join(home, "go"));
    const cache = env.GOMODCACHE ?? (goPath && join(goPath, "pkg", "mod"));
    if (!cache) return;
    for (const goMod of await textsOf(/^go\.mod$/)) yield* goPlaces(name, cache, goMod);
  }
  async function* cargo(): AsyncGenerator<InstallPlace> {
    const cargoHome = env.CARGO_HOME ?? (home && join(home, ".cargo"));
    if (!cargoHome) return;
    const [manifest = ""] = await textsOf(/^Cargo\.toml$/);
    for (const lock of await textsOf(/^Cargo\.lock$/)) {
      yield* cargoPlaces(name, cargoHome, lock, crateNameIn(manifest));
    }
  }

  const languages = [
    { source: /\.([cm]?[jt]sx?|vue|svelte)$/, places: beside(/^package\.json$/, "node_modules") },
    { source: /\.php$/, places: beside(/^composer\.json$/, "vendor") },
    { source: /\.(pyi?|ipynb)$/, places: python() },
    { source: /\.go$/, places: go() },
    { source: /\.rs$/, places: cargo() },
  ];
  const changedFiles = (source: RegExp): number =>
    changed.filter((path) => source.test(path)).length;
  languages.sort((a, b) => changedFiles(b.source) - changedFiles(a.source));
  for (const { places } of languages) yield* places;
}

/** Greater for a folder that is nearer to the changed files, and 0 for one that has none. */
function depthOver(changed: readonly string[], folder: string): number {
  return changed.some((path) => path.startsWith(`${folder}/`)) ? folder.length : 0;
}

async function readNearestFirst(
  tree: Tree,
  file: RegExp,
  changed: readonly string[],
): Promise<string[]> {
  const depthOf = (path: string): number => depthOver(changed, posix.dirname(path));
  const paths = (await manifestsIn(tree, file)).sort((a, b) => depthOf(b) - depthOf(a));
  const texts = await tree.read(paths);
  return paths.flatMap((path) => texts.get(path) ?? []);
}

async function manifestsIn(tree: Tree, file: RegExp): Promise<string[]> {
  return (await tree.list())
    .filter((path) => file.test(posix.basename(path)))
    .sort((a, b) => a.length - b.length)
    .slice(0, MAX_MANIFESTS);
}

async function* pythonPlaces(
  name: string,
  base: string,
  environment: string,
): AsyncGenerator<InstallPlace> {
  const marker = "site-packages";
  const versions = await namesIn(join(base, environment, "lib"));
  const module = name.replaceAll("-", "_").replaceAll(".", "/");
  for (const library of [...versions.map((version) => join("lib", version)), "Lib"]) {
    const path = join(environment, library, marker, module);
    yield* [path, `${path}.py`].map((each) => ({ base, path: each, marker }));
  }
}

/** An import path starts with its module's name. The cache writes a capital as `!` and a letter. */
function* goPlaces(name: string, base: string, goMod: string): Generator<InstallPlace> {
  for (let module = name; module !== "."; module = posix.dirname(module)) {
    const required = new RegExp(
      String.raw`^(?:require)?\s*${escapeRegExp(module)} ${VERSION}`,
      "m",
    );
    const version = required.exec(goMod)?.[1];
    if (!version) continue;
    const folder = `${module}@${version}`.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);
    yield { base, path: folder + name.slice(module.length) };
  }
}

/**
 * Code writes `_` where a crate's name may have `-`. If a lockfile has several versions of a crate,
 * each dependent names its own: that of `changedCrate` comes first, then the workspace's others.
 */
async function* cargoPlaces(
  name: string,
  home: string,
  lock: string,
  changedCrate: string | undefined,
): AsyncGenerator<InstallPlace> {
  const spelling = escapeRegExp(name).replaceAll("_", "[_-]");
  const entry = new RegExp(String.raw`^name = "(${spelling})"\s+version = "${VERSION}"`, "gm");
  const dependency = new RegExp(String.raw`^\s*"(${spelling}) ${VERSION}`, "gm");
  const members = lock.split("[[package]]").filter((text) => !/^source = /m.test(text));
  const direct = [...members.filter((text) => crateNameIn(text) === changedCrate), ...members];
  const named = [...direct.join("\n").matchAll(dependency), ...lock.matchAll(entry)];
  const base = join(home, "registry", "src");
  for (const [, crate, version] of named) {
    for (const registry of await namesIn(base)) {
      yield { base, path: join(registry, `${crate}-${version}`) };
    }
  }
}

function crateNameIn(toml: string): string | undefined {
  return /^name\s*=\s*"(.+?)"/m.exec(toml)?.[1];
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}
