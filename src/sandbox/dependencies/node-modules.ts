// Mirrors the `node_modules` folders of npm, pnpm, Yarn and Bun into a scratch copy.
import { existsSync, readFileSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, posix, relative, resolve } from "node:path";
import { parse } from "jsonc-parser";
import { contains } from "../../support/program-path.js";
import type { Layout } from "../layout.js";
import {
  type DependencySearch,
  folderEntries,
  foldersWith,
  type InstalledDependencies,
  isThroughCommittedLink,
  relocated,
} from "./installed.js";

interface InstalledPackage {
  /** The name that it is imported by. */
  name: string;
  /** Its place in the copy. */
  path: string;
  source: string;
}

interface Mirror extends DependencySearch {
  layout: Layout;
  packages: InstalledPackage[];
  /** The names that lead to the repository's own code. */
  workspaceNames: Set<string>;
}

/** The hidden folders that hold packages or programs. The others are caches of the working tree. */
const PACKAGE_STORES = [".pnpm", ".store", ".bun"];
const GENERATED_PACKAGES = [".prisma"];
const DEPENDENCY_FIELDS = ["dependencies", "peerDependencies", "optionalDependencies"];

/**
 * Each package becomes a link to the installed one, and each link is kept as it is, so a
 * workspace's link leads into the copy.
 */
export function nodeModules(search: DependencySearch): InstalledDependencies {
  const mirror: Mirror = { ...search, layout: new Map(), packages: [], workspaceNames: new Set() };
  const readable: string[] = [];
  for (const folder of foldersWith(/^package\.json$/, search.paths)) {
    const path = posix.join(folder, "node_modules");
    const installed = join(search.root, path);
    const source = existsSync(installed) ? realpathSync(installed) : "";
    // The reviewed branch could commit a link of this name that leads to any of the user's folders.
    if (basename(source) !== "node_modules" || isThroughCommittedLink(path, search)) continue;
    readable.push(source);
    mirrorModules(mirror, source, path);
  }
  const copied = dependentsOfWorkspace(mirror);
  for (const each of mirror.packages) {
    if (copied.has(each)) copyFolder(mirror.layout, each.source, each.path);
    else mirror.layout.set(each.path, { kind: "link", target: each.source });
  }
  return { layout: mirror.layout, readable };
}

function mirrorModules(mirror: Mirror, folder: string, place: string, scope = ""): void {
  for (const entry of folderEntries(folder)) {
    const { name } = entry;
    const [source, path] = [join(folder, name), `${place}/${name}`];
    if (entry.isSymbolicLink()) mirrorLink(mirror, { name: scope + name, source, path });
    else if (entry.isFile()) {
      mirror.layout.set(path, relocated(source, [[mirror.root, mirror.copy]]));
    } else if (name === ".bin") mirrorModules(mirror, source, path, ".bin/");
    else if (name.startsWith("@")) mirrorModules(mirror, source, path, `${name}/`);
    else if (PACKAGE_STORES.includes(name)) mirrorStore(mirror, source, path);
    else if (!name.startsWith(".") || GENERATED_PACKAGES.includes(name)) {
      mirror.packages.push({ name: scope + name, source, path });
    }
  }
}

/** A store has a `node_modules` for each version of each package, and one for those it hoists. */
function mirrorStore(mirror: Mirror, store: string, place: string): void {
  for (const entry of folderEntries(store)) {
    const { name } = entry;
    if (entry.isSymbolicLink()) {
      mirrorLink(mirror, { name, source: join(store, name), path: `${place}/${name}` });
    }
    const modules = name === "node_modules" ? name : `${name}/node_modules`;
    if (isReachedWithoutLinks(join(store, modules))) {
      mirrorModules(mirror, join(store, modules), `${place}/${modules}`);
    }
    // Yarn's store keeps the package itself beside its `node_modules`.
    const source = join(store, name, "package");
    if (isReachedWithoutLinks(source)) {
      const path = `${place}/${name}/package`;
      mirror.packages.push({ name: String(manifestOf(source).name), source, path });
    }
  }
}

/** Files are read here, outside the sandbox, and a committed link could lead to any folder. */
function isReachedWithoutLinks(path: string): boolean {
  return existsSync(path) && realpathSync(path) === path;
}

function mirrorLink(mirror: Mirror, { name, source, path }: InstalledPackage): void {
  const written = readlinkSync(source);
  const destination = resolve(dirname(source), written);
  const inRepository = contains(mirror.root, destination) && relative(mirror.root, destination);
  if (inRepository === false) {
    mirror.layout.set(path, { kind: "link", target: destination });
    return;
  }
  const target = isAbsolute(written) ? join(mirror.copy, inRepository) : written;
  mirror.layout.set(path, { kind: "link", target });
  if (!inRepository.split(/[/\\]/).includes("node_modules")) mirror.workspaceNames.add(name);
}

/**
 * Node resolves a linked package's imports from its real folder, where a workspace's link leads to
 * the working tree. So a package that needs a workspace, even indirectly, has to be copied.
 */
function dependentsOfWorkspace({ packages, workspaceNames }: Mirror): Set<InstalledPackage> {
  const dependents = new Set<InstalledPackage>();
  if (workspaceNames.size === 0) return dependents;
  const needs = new Map(packages.map((each) => [each, dependencyNames(each.source)]));
  const names = new Set(workspaceNames);
  // A set's loop also visits the names that are added during it.
  for (const name of names) {
    for (const each of packages.filter((candidate) => needs.get(candidate)?.includes(name))) {
      dependents.add(each);
      names.add(each.name);
    }
  }
  return dependents;
}

function dependencyNames(folder: string): string[] {
  const manifest = manifestOf(folder);
  return DEPENDENCY_FIELDS.flatMap((field) => Object.keys(manifest[field] ?? {}));
}

function manifestOf(folder: string): Record<string, unknown> {
  const file = join(folder, "package.json");
  return { ...(existsSync(file) && (parse(readFileSync(file, "utf8")) as object)) };
}

function copyFolder(layout: Layout, folder: string, place: string): void {
  for (const entry of folderEntries(folder)) {
    const [source, path] = [join(folder, entry.name), `${place}/${entry.name}`];
    if (entry.isDirectory()) copyFolder(layout, source, path);
    else if (entry.isFile()) layout.set(path, { kind: "copy", source });
    else if (entry.isSymbolicLink()) {
      layout.set(path, { kind: "link", target: readlinkSync(source) });
    }
  }
}
