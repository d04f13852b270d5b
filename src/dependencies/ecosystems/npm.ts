// Reads package.json and pnpm's catalogs, and lists the lockfiles of the npm ecosystem.
import type { DeclaredDependency, Ecosystem, Manifest } from "../model.js";
import { below, entriesAt, parseIndented, textAt, textsAt, valueAt } from "../parse.js";
import { exactVersion, rangeExcludes } from "../versions.js";
import { BUN_LOCKFILE } from "./bun-lock.js";
import { NPM_LOCKFILES } from "./npm-lock.js";
import { INSTALLED_SCOPES, overriddenName, sourceOfRange } from "./npm-names.js";
import { PNPM_LOCKFILE } from "./pnpm-lock.js";
import { YARN_LOCKFILE } from "./yarn-lock.js";

export const npm: Ecosystem = {
  name: "npm",
  manifests: [
    { files: /(^|\/)package\.json$/, parse: parsePackage },
    { files: /(^|\/)pnpm-workspace\.yaml$/, parse: parseCatalogs },
  ],
  lockfiles: [...NPM_LOCKFILES, PNPM_LOCKFILE, YARN_LOCKFILE, BUN_LOCKFILE],
  pinned: (range) => (/^\d+\.\d+\.\d/.test(range) ? exactVersion(range) : undefined),
  excludes: (range, version) => rangeExcludes(range, version, "="),
};

function parsePackage(text: string): Manifest {
  const json: unknown = JSON.parse(text);
  const overrides = [["overrides"], ["resolutions"], ["pnpm", "overrides"]];
  return {
    name: textAt(json, "name"),
    version: textAt(json, "version"),
    licence: textAt(json, "license"),
    unpublished: valueAt(json, "private") === true,
    declarations: [...INSTALLED_SCOPES, "peerDependencies"].flatMap((scope) =>
      entriesAt(json, scope).map(([name, range]) => declare(name, textAt(range) ?? "", scope)),
    ),
    redirected: overrides
      .flatMap((keys) => entriesAt(json, ...keys))
      .map(([selector]) => overriddenName(selector)),
    workspace: [...textsAt(json, "workspaces"), ...textsAt(json, "workspaces", "packages")],
  };
}

/** Reads pnpm's catalogs, where a workspace declares ranges once for all its members. */
function parseCatalogs(text: string): Manifest {
  const root = parseIndented(text.replace(/ #.*/g, ""));
  const catalogs = [
    { key: "catalog", children: below(root, "catalog") },
    ...below(root, "catalogs"),
  ];
  return {
    declarations: catalogs.flatMap((catalog) =>
      catalog.children.map(({ key, value }) => declare(key, value, catalog.key)),
    ),
  };
}

function declare(name: string, range: string, scope: string): DeclaredDependency {
  return {
    name,
    range,
    scope,
    source: sourceOfRange(range, name),
    inherited: /^(catalog|workspace):/.test(range),
    provided: scope === "peerDependencies",
    mayBeUnlocked: scope === "optionalDependencies",
  };
}
