// Reads npm's package-lock.json and npm-shrinkwrap.json.
import { isObject } from "../../support/objects.js";
import type { LockedPackage, Lockfile, LockFormat, Member } from "../model.js";
import { checkFormatVersion, entriesAt, LOCAL, requestsOf, textAt, valueAt } from "../parse.js";
import { INSTALLED_SCOPES, sourceOfRange } from "./npm-names.js";

const MODULES = "node_modules/";
const MAX_VERSION = 3;

export const NPM_LOCKFILES: LockFormat[] = ["package-lock.json", "npm-shrinkwrap.json"].map(
  (file) => ({
    file,
    manifest: "package.json",
    refresh: "npm install",
    hoists: true,
    listsWorkspace: true,
    parse,
  }),
);

function parse(text: string): Lockfile {
  const json: unknown = JSON.parse(text);
  if (!isObject(json)) throw new Error("it is not a JSON object");
  checkFormatVersion(json.lockfileVersion, MAX_VERSION);
  const entries = entriesAt(json, "packages");
  if (entries.length === 0) return { packages: nestedPackages(json) };
  const installed = entries.filter(([path]) => path.includes(MODULES));
  return {
    packages: installed.map(([path, entry]) => locked(path.split(MODULES).at(-1) ?? path, entry)),
    members: entries
      .filter(([path]) => !path.includes(MODULES))
      .map(([path, entry]) => workspaceMember(path, entry)),
  };
}

/** Version 1 of the format nests each package in the one that needs it. */
function nestedPackages(parent: unknown): LockedPackage[] {
  return entriesAt(parent, "dependencies").flatMap(([name, entry]) => [
    locked(name, entry),
    ...nestedPackages(entry),
  ]);
}

function locked(name: string, entry: unknown): LockedPackage {
  const version = textAt(entry, "version") ?? "";
  if (valueAt(entry, "link") === true) return { name, version, source: LOCAL };
  const realName = textAt(entry, "name") ?? name;
  const source =
    sourceOfRange(textAt(entry, "resolved") ?? version, name) ??
    sourceOfRange(`npm:${realName}@${version}`, name);
  return { name, version, source, licence: textAt(entry, "license") };
}

/** Reads a workspace entry, which repeats the dependencies of the package.json in its folder. */
export function workspaceMember(path: string, entry: unknown): Member {
  const declared = INSTALLED_SCOPES.flatMap((scope) => entriesAt(entry, scope));
  const requests = requestsOf(declared.map(([name, range]) => [name, textAt(range)]));
  return { folder: path || ".", requests };
}
