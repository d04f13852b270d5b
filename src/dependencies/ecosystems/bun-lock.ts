// Reads bun.lock, which is JSON with trailing commas.
import type { ParseError } from "jsonc-parser";
import type { LockedPackage, Lockfile, LockFormat } from "../model.js";
import { checkFormatVersion, entriesAt, listAt, textAt, valueAt } from "../parse.js";
import { workspaceMember } from "./npm-lock.js";
import { overriddenName, sourceOfRange, splitDescriptor } from "./npm-names.js";

const MAX_VERSION = 2;

export const BUN_LOCKFILE: LockFormat = {
  file: "bun.lock",
  manifest: "package.json",
  refresh: "bun install",
  hoists: true,
  listsWorkspace: true,
  parse,
};

async function parse(text: string): Promise<Lockfile> {
  const jsonc = await import("jsonc-parser");
  const errors: ParseError[] = [];
  const json: unknown = jsonc.parse(text, errors, { allowTrailingComma: true });
  if (errors.length > 0) throw new Error("it is not valid JSON");
  const version = valueAt(json, "lockfileVersion");
  if (version === undefined) throw new Error("it has no lockfileVersion");
  checkFormatVersion(version, MAX_VERSION);
  return {
    packages: entriesAt(json, "packages").map(([key, entry]) => locked(key, entry)),
    members: entriesAt(json, "workspaces").map(([folder, entry]) => workspaceMember(folder, entry)),
  };
}

/**
 * A key is the requested name, prefixed by those of its parents: `parent/@scope/name`. An entry
 * starts with the resolved package, followed by its URL if it comes from another registry.
 */
function locked(key: string, entry: unknown): LockedPackage {
  const [resolution = "", address = ""] = listAt(entry).map((part) => textAt(part));
  const name = overriddenName(key);
  const [realName, version] = splitDescriptor(resolution);
  const source =
    sourceOfRange(version, name) ??
    sourceOfRange(address, name) ??
    sourceOfRange(`npm:${realName}@${version}`, name);
  return { name, version, source };
}
