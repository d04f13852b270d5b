// Resolves JavaScript and TypeScript imports: relative paths, tsconfig aliases and workspaces.
import { parse } from "jsonc-parser";
import { posix } from "node:path";
import { isSamplePath, isTestPath } from "../../core/path-kinds.js";
import { unique } from "../../support/lists.js";
import { memoised, once } from "../../support/memo.js";
import { foldersAbove, stemOf } from "../../support/text.js";
import { type Locator, moduleOf, type ModuleSystem } from "../resolve/module-system.js";
import type { TreeFiles } from "../resolve/tree-files.js";
import { linksOf } from "./javascript-links.js";

type Json = Record<string, unknown>;

/** The tsconfig options that affect resolution. Folders are relative to the repository's root. */
interface Aliases {
  baseUrl?: string;
  paths?: Json;
  /** The folder of the file that set `paths`. */
  pathsFrom?: string;
}

/** The possible entry points of a package. Each group lists paths for one file, likeliest first. */
interface PackageEntry {
  groups: string[][];
  /** The importer uses this copy of the package, rather than a published version. */
  linked: boolean;
}

const TYPED = [".ts", ".tsx", ".mts", ".cts", ".d.ts"];
const UNTYPED = [".js", ".jsx", ".mjs", ".cjs"];
/** A bundler may add these extensions to a specifier that has none. */
const OTHERS = [".json", ".vue", ".svelte", ".mdx", ".coffee", ".res", ".node"];
const PLATFORMS = ["web", "native", "ios", "android", "browser", "node"].flatMap((platform) =>
  [".ts", ".tsx", ".js", ".jsx"].map((extension) => `.${platform}${extension}`),
);
const SPECIFIER = /(?:\bfrom|\bimport|\brequire)\s*\(?\s*["']([^"']+)["']/g;

/** A project is often split into `tsconfig.json`, `tsconfig.app.json` and the like. */
const CONFIG = /(?:^|\/)[tj]sconfig(?:\.[\w-]+)?\.json$/;
const MAX_EXTENDS = 5;

const PACKAGE_SPECIFIER = /^((?:@[^/]+\/)?[^/]+)(.*)$/;
const LINKED_VERSION = /^(?:workspace:|file:|link:|\*$)/;
/** Build output is not in the repository, but its source usually is, under `src`. */
const BUILD_FOLDER = /^(?:\.\/)?(?:dist|lib|build|out)(?:\/(?:esm?|cjs|types|src))?\//;

/**
 * Yields the files that a path may mean. An import may omit the extension, or say `.js` for `.ts`.
 */
function* candidatePaths(path: string, from: string): Generator<string> {
  const isTyped = /\.[cm]?tsx?$/.test(from);
  const extensions = isTyped ? [...TYPED, ...UNTYPED] : [...UNTYPED, ...TYPED];
  const bare = path.replace(/\.[cm]?jsx?$|\/$/, "");
  if (isTyped && bare !== path) yield* TYPED.map((extension) => bare + extension);
  yield path;
  for (const extension of [...extensions, ...OTHERS, ...PLATFORMS]) {
    if (!path.endsWith("/")) yield bare + extension;
    yield posix.join(bare, `index${extension}`);
  }
}

function fileAt(files: TreeFiles, path: string, from: string): string | undefined {
  for (const candidate of candidatePaths(path, from)) {
    if (files.paths.has(candidate)) return candidate;
  }
  return undefined;
}

function locatorIn(files: TreeFiles): Locator {
  const aliasesOf = aliasResolver(files);
  const packageOf = packageResolver(files);
  const firstOf = (paths: string[], from: string): string[] =>
    paths.flatMap((path) => fileAt(files, path, from) ?? []).slice(0, 1);

  return {
    async locate(specifier, from) {
      // A bundler's query (`?raw`) or loader (`raw!`) changes what the file exports.
      if (/[?!]/.test(specifier)) return { state: "missing", doubtful: true };
      if (specifier.startsWith(".")) {
        const isFolder = /(?:^|\/)\.\.?$/.test(specifier);
        const path = posix.join(posix.dirname(from), specifier, isFolder ? "/" : "");
        const found = firstOf([path], from);
        if (found.length > 0) return moduleOf(found);
        return { state: "missing", doubtful: files.paths.has(posix.join(path, "package.json")) };
      }

      const { aliased, based } = await aliasesOf(specifier, from);
      const local = firstOf([...aliased, ...based], from);
      if (local.length > 0) return moduleOf(local);

      const entry = await packageOf(specifier, from);
      const entries = unique(entry?.groups.flatMap((group) => firstOf(group, from)) ?? []);
      if (entries.length > 0) return moduleOf(entries, !entry?.linked);
      const isAlias = aliased.length > 0 && !aliased.some((path) => path.endsWith(specifier));
      return { state: "missing", doubtful: !isAlias };
    },
  };
}

export const javascriptModuleSystem: ModuleSystem = {
  linksOf,
  locatorIn,
  importWord: (path) =>
    stemOf(path) === "index" ? posix.basename(posix.dirname(path)) : stemOf(path),
  specifiersOn: (line) => [...line.matchAll(SPECIFIER)].map((match) => match[1] ?? ""),
  explicitExports: true,
  mayForward: /\bexport\s*(?:type\s*)?[*=]|\bexports\b/,
};

function asObject(value: unknown): Json {
  return typeof value === "object" && value !== null ? (value as Json) : {};
}

/** Collects every string in a JSON value, at any depth, in order. */
function nestedStrings(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return Object.values(asObject(value)).flatMap(nestedStrings);
}

/** Reads JSON with comments. A missing file or a malformed part is treated as absent. */
async function readJsonc(files: TreeFiles, path: string): Promise<Json> {
  return files.paths.has(path) ? asObject(parse((await files.read(path)) ?? "")) : {};
}

/**
 * Looks up a specifier in a table such as `paths` or `exports`, whose keys and targets may have a
 * `*`. An exact key wins, and then the one with the longest prefix.
 */
function matchPathTable(table: Json, specifier: string): string[] {
  if (Object.hasOwn(table, specifier)) return nestedStrings(table[specifier]);
  const patterns = Object.keys(table).filter((key) => key.includes("*"));
  for (const key of patterns.sort((a, b) => b.indexOf("*") - a.indexOf("*"))) {
    const [prefix = "", suffix = ""] = key.split("*");
    if (!specifier.startsWith(prefix) || !specifier.endsWith(suffix)) continue;
    const middle = specifier.slice(prefix.length, specifier.length - suffix.length);
    return nestedStrings(table[key]).map((target) => target.replaceAll("*", () => middle));
  }
  return [];
}

/**
 * Returns a function that maps a specifier, by `paths` and `baseUrl`, to paths without extensions.
 */
function aliasResolver(
  files: TreeFiles,
): (specifier: string, from: string) => Promise<{ aliased: string[]; based: string[] }> {
  const aliasesIn = memoised(async (folder) => {
    const configs = files.inFolder(folder).filter((path) => CONFIG.test(path));
    configs.sort((a, b) => a.length - b.length);
    const all = await Promise.all(configs.map((path) => aliasesOf(files, path, MAX_EXTENDS)));
    return all.find((each) => each.paths) ?? all[0];
  });

  return async (specifier, from) => {
    const candidates = await Promise.all(foldersAbove(from).map(aliasesIn));
    const { baseUrl, paths = {}, pathsFrom = "." } = candidates.find(Boolean) ?? {};
    return {
      aliased: matchPathTable(paths, specifier).map((path) =>
        posix.join(baseUrl ?? pathsFrom, path),
      ),
      based: baseUrl === undefined ? [] : [posix.join(baseUrl, specifier)],
    };
  };
}

async function aliasesOf(files: TreeFiles, path: string, depth: number): Promise<Aliases> {
  const config = await readJsonc(files, path);
  const folder = posix.dirname(path);
  const aliases: Aliases = {};
  for (const parent of depth > 0 ? nestedStrings(config.extends).slice(0, MAX_EXTENDS) : []) {
    const file = posix.join(folder, parent.endsWith(".json") ? parent : `${parent}.json`);
    if (file !== path) Object.assign(aliases, await aliasesOf(files, file, depth - 1));
  }
  const { baseUrl, paths } = asObject(config.compilerOptions);
  if (typeof baseUrl === "string") aliases.baseUrl = posix.join(folder, baseUrl);
  if (paths) Object.assign(aliases, { paths: asObject(paths), pathsFrom: folder });
  return aliases;
}

/** Returns a function that resolves a specifier to one of the repository's own packages. */
function packageResolver(
  files: TreeFiles,
): (specifier: string, from: string) => Promise<PackageEntry | undefined> {
  const manifestAt = memoised(async (path) => ({ path, json: await readJsonc(files, path) }));
  const texts = once(() => {
    const paths = files.named("package.json").filter((path) => !path.includes("node_modules/"));
    return Promise.all(paths.map(async (path) => ({ path, text: await files.read(path) })));
  });
  // A repository may have hundreds of manifests, so only those that mention the name are parsed.
  const manifestsNamed = memoised(async (name) => {
    const likely = (await texts()).filter(({ text }) => text?.includes(`"${name}"`));
    const manifests = await Promise.all(likely.map(({ path }) => manifestAt(path)));
    return manifests.filter(({ json }) => json.name === name);
  });

  return async (specifier, from) => {
    const above = await Promise.all(files.above(from, "package.json").map(manifestAt));
    const [own] = above;
    if (own && specifier.startsWith("#")) {
      const targets = matchPathTable(asObject(own.json.imports), specifier);
      return { groups: groupsOf(own.path, targets), linked: true };
    }

    const [, name = "", subpath = ""] = PACKAGE_SPECIFIER.exec(specifier) ?? [];
    const all = await manifestsNamed(name);
    // A test fixture may have the same name as a real package.
    const named = all.length > 1 ? all.filter(({ path }) => !isFixture(path)) : all;
    const target = named.length === 1 ? named[0] : above.find(({ json }) => json.name === name);
    if (!target) return undefined;
    const version = above.map(({ json }) => versionOf(name, json)).find(Boolean);
    return {
      groups: groupsOf(target.path, targetsOf(target.json, subpath)),
      linked: version ? LINKED_VERSION.test(version) : target === own,
    };
  };
}

function isFixture(manifest: string): boolean {
  return isTestPath(manifest) || isSamplePath(manifest);
}

function versionOf(name: string, manifest: Json): string | undefined {
  const lists = [manifest.dependencies, manifest.devDependencies].map(asObject);
  return nestedStrings(lists.map((list) => list[name]))[0];
}

function targetsOf(manifest: Json, subpath: string): string[] {
  const { exports, source, module, main, types } = manifest;
  const table = asObject(exports);
  if (Object.keys(table).some((key) => key.startsWith("."))) {
    return matchPathTable(table, `.${subpath}`);
  }
  if (subpath !== "") return [`.${subpath}`, `src${subpath}`];
  const declared = nestedStrings(exports ?? [source, module, main, types]);
  return declared.length > 0 ? declared : ["index", "src/index"];
}

function groupsOf(manifest: string, targets: string[]): string[][] {
  return targets.map((target) => {
    const source = target.replace(BUILD_FOLDER, "src/").replace(/(?:\.d\.[cm]?ts|\.[cm]?js)$/, "");
    return [target, source].map((path) => posix.join(posix.dirname(manifest), path));
  });
}
