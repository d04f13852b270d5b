// Reads pnpm-lock.yaml.
import { groupBy } from "../../support/lists.js";
import type { LockedPackage, Lockfile, LockFormat, Member } from "../model.js";
import {
  below,
  checkFormatVersion,
  childValue,
  type IndentedEntry,
  parseIndented,
  requestsOf,
} from "../parse.js";
import { INSTALLED_SCOPES, overriddenName, sourceOfRange, splitDescriptor } from "./npm-names.js";

/** Version 5 writes `/name/1.0.0_peer@2.0.0`, where later ones write `name@1.0.0(peer@2.0.0)`. */
const OLD_PACKAGE_KEY = /^\/((?:@[^/]+\/)?[^/@]+)\/(\d[^_]*)/;
const DOWNLOAD_ADDRESS = /\b(?:tarball|repo): ['"]?([^\s,}'"]+)/;
const MAX_VERSION = 9;

export const PNPM_LOCKFILE: LockFormat = {
  file: "pnpm-lock.yaml",
  manifest: "package.json",
  refresh: "pnpm install",
  repeatsRanges: true,
  parse,
};

function parse(text: string): Lockfile {
  const root = parseIndented(text);
  const version = childValue(root, "lockfileVersion");
  if (version === undefined) throw new Error("it has no lockfileVersion");
  checkFormatVersion(version, MAX_VERSION);
  const listed = below(root, "importers");
  const importers = listed.length > 0 ? listed : [{ ...root, key: "." }];
  return {
    packages: below(root, "packages").map(locked),
    members: [...groupBy(importers, ({ key }) => key)].map(([key, parts]) => member(key, parts)),
    redirected: below(root, "overrides").map(({ key }) => overriddenName(key)),
  };
}

function locked(entry: IndentedEntry): LockedPackage {
  const key = entry.key.replace(/\(.*/, "");
  const old = OLD_PACKAGE_KEY.exec(key);
  const [keyName, reference] = splitDescriptor(
    old ? `${old[1]}@${old[2]}` : key.replace(/^\//, ""),
  );
  const name = childValue(entry, "name") ?? keyName;
  const address = DOWNLOAD_ADDRESS.exec(childValue(entry, "resolution") ?? "")?.[1];
  return {
    name,
    version: childValue(entry, "version") ?? reference,
    source: sourceOfRange(address ?? reference, name),
  };
}

function member(folder: string, parts: IndentedEntry[]): Member {
  const under = (key: string): IndentedEntry[] => parts.flatMap((part) => below(part, key));
  const specifiers = under("specifiers");
  const entries = specifiers.length > 0 ? specifiers : INSTALLED_SCOPES.flatMap(under);
  const requests = requestsOf(
    entries.map((entry) => [entry.key, childValue(entry, "specifier") ?? entry.value]),
  );
  return { folder, requests };
}
