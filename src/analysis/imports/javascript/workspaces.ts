import { posix } from "node:path";
import { groupBy } from "../../../core/lists.js";
import { isSamplePath, isTestPath } from "../../../core/path-kinds.js";
import { memoised, once, type TreeFiles } from "../tree-files.js";
import { asObject, type Json, mapped, readJson, stringsIn } from "./manifests.js";

/** Where a package's entry may be. Each group stands for one file, likeliest path first. */
export interface PackageEntry {
  groups: string[][];
  /** The importer is tied to this copy of the package, and not to a published version. */
  linked: boolean;
}

const PACKAGE_SPECIFIER = /^((?:@[^/]+\/)?[^/]+)(.*)$/;
const LINKED_VERSION = /^(?:workspace:|file:|link:|\*$)/;
/** Build output is not in the repository, but its source usually is, under `src`. */
const BUILD_FOLDER = /^(?:\.\/)?(?:dist|lib|build|out)(?:\/(?:esm?|cjs|types|src))?\//;

/** Gives the entry that a specifier names in one of the repository's own packages. */
export function packageResolver(
  files: TreeFiles,
): (specifier: string, from: string) => Promise<PackageEntry | undefined> {
  const manifestAt = memoised(async (path) => ({ path, json: await readJson(files, path) }));
  const byName = once(async () => {
    const paths = files.named("package.json").filter((path) => !path.includes("node_modules/"));
    return groupBy(await Promise.all(paths.map(manifestAt)), ({ json }) => json.name);
  });

  return async (specifier, from) => {
    const above = await Promise.all(files.above(from, "package.json").map(manifestAt));
    const [own] = above;
    if (own && specifier.startsWith("#")) {
      const targets = mapped(asObject(own.json.imports), specifier);
      return { groups: groupsOf(own.path, targets), linked: true };
    }

    const [, name = "", subpath = ""] = PACKAGE_SPECIFIER.exec(specifier) ?? [];
    const all = (await byName()).get(name) ?? [];
    // A test may keep a stand-in for a package, under the package's name.
    const named = all.length > 1 ? all.filter(({ path }) => !isStandIn(path)) : all;
    const target = named.length === 1 ? named[0] : above.find(({ json }) => json.name === name);
    if (!target) return undefined;
    const version = above.map(({ json }) => versionOf(name, json)).find(Boolean);
    return {
      groups: groupsOf(target.path, targetsOf(target.json, subpath)),
      linked: version ? LINKED_VERSION.test(version) : target === own,
    };
  };
}

function isStandIn(manifest: string): boolean {
  return isTestPath(manifest) || isSamplePath(manifest);
}

function versionOf(name: string, manifest: Json): string | undefined {
  const lists = [manifest.dependencies, manifest.devDependencies].map(asObject);
  return stringsIn(lists.map((list) => list[name]))[0];
}

function targetsOf(manifest: Json, subpath: string): string[] {
  const { exports, source, module, main, types } = manifest;
  const table = asObject(exports);
  if (Object.keys(table).some((key) => key.startsWith("."))) return mapped(table, `.${subpath}`);
  if (subpath !== "") return [`.${subpath}`, `src${subpath}`];
  const declared = stringsIn(exports ?? [source, module, main, types]);
  return declared.length > 0 ? declared : ["index", "src/index"];
}

function groupsOf(manifest: string, targets: string[]): string[][] {
  return targets.map((target) => {
    const source = target.replace(BUILD_FOLDER, "src/").replace(/(?:\.d\.[cm]?ts|\.[cm]?js)$/, "");
    return [target, source].map((path) => posix.join(posix.dirname(manifest), path));
  });
}
