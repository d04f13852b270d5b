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

const MAX_MANIFESTS = 100;
const VIRTUAL_ENVIRONMENTS = [".venv", "venv", "env"];
const VERSION = String.raw`(v?\d[\w.+-]*)`;

/** The places to try, in order. A shared cache is tried only at a version that the project names. */
export async function* installPlaces(
  name: string,
  root: string,
  env: Environment,
  project: Tree,
): AsyncGenerator<InstallPlace> {
  const paths = await project.list();
  const manifests = (file: RegExp): string[] =>
    paths
      .filter((path) => file.test(posix.basename(path)))
      .sort((a, b) => a.length - b.length)
      .slice(0, MAX_MANIFESTS);
  const foldersOf = (file: RegExp): string[] =>
    unique([".", ...manifests(file).map((path) => posix.dirname(path))]);
  const textOf = async (file: RegExp): Promise<string> =>
    [...(await project.read(manifests(file))).values()].join("\n");
  const inProject = (folder: string, marker: string): InstallPlace => ({
    base: root,
    path: join(folder, marker, name),
    marker,
  });
  const home = env.HOME ?? env.USERPROFILE;

  yield* foldersOf(/^package\.json$/).map((folder) => inProject(folder, "node_modules"));
  yield* foldersOf(/^composer\.json$/).map((folder) => inProject(folder, "vendor"));

  for (const folder of foldersOf(/^(pyproject\.toml|setup\.py|requirements\.txt)$/)) {
    for (const each of VIRTUAL_ENVIRONMENTS) yield* pythonPlaces(name, root, join(folder, each));
  }
  if (env.VIRTUAL_ENV) yield* pythonPlaces(name, env.VIRTUAL_ENV, ".");

  const goPath = env.GOPATH ?? (home && join(home, "go"));
  const goCache = env.GOMODCACHE ?? (goPath && join(goPath, "pkg", "mod"));
  if (goCache) yield* goPlaces(name, goCache, await textOf(/^go\.mod$/));

  const cargoHome = env.CARGO_HOME ?? (home && join(home, ".cargo"));
  if (cargoHome) yield* cargoPlaces(name, cargoHome, await textOf(/^Cargo\.lock$/));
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

/** Code writes `_` where a crate's name may have `-`. */
async function* cargoPlaces(
  name: string,
  home: string,
  lock: string,
): AsyncGenerator<InstallPlace> {
  const spelling = escapeRegExp(name).replaceAll("_", "[_-]");
  const entry = new RegExp(String.raw`^name = "(${spelling})"\s+version = "${VERSION}"`, "gm");
  const base = join(home, "registry", "src");
  for (const [, crate, version] of lock.matchAll(entry)) {
    for (const registry of await namesIn(base)) {
      yield { base, path: join(registry, `${crate}-${version}`) };
    }
  }
}

function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}
