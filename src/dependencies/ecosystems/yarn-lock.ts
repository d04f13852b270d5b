// Reads yarn.lock, in the format of Yarn 1 and in that of later versions.
import type { LockedPackage, Lockfile, LockFormat, Member } from "../model.js";
import {
  below,
  checkFormatVersion,
  childValue,
  type IndentedEntry,
  parseIndented,
  requestsOf,
  unquote,
} from "../parse.js";
import { sourceOfRange, splitDescriptor } from "./npm-names.js";

const WORKSPACE = "workspace:";
const MAX_VERSION = 10;
const CONTENT_LINE = /^[^#\s]/m;

export const YARN_LOCKFILE: LockFormat = {
  file: "yarn.lock",
  manifest: "package.json",
  refresh: "yarn install",
  repeatsRanges: true,
  listsWorkspace: true,
  parse,
};

/** Yarn 2 and later list their workspaces; Yarn 1 only lists every range that anything asks for. */
function parse(text: string): Lockfile {
  const root = parseIndented(text);
  const entries = root.children.filter((entry) => entry.key.includes("@"));
  const packages = entries.map(locked);
  const metadata = root.children.find(({ key }) => key === "__metadata");
  if (metadata) {
    checkFormatVersion(childValue(metadata, "version"), MAX_VERSION);
    return { packages, members: entries.flatMap(member) };
  }
  checkFormatVersion(/^# yarn lockfile v(\d+)/m.exec(text)?.[1], 1);
  if (entries.length === 0 && CONTENT_LINE.test(text)) throw new Error("it lists no packages");
  return { packages, requests: requestsOf(entries.flatMap(descriptors)) };
}

function descriptors(entry: IndentedEntry): [name: string, range: string][] {
  return entry.key.split(", ").map((descriptor) => splitDescriptor(unquote(descriptor)));
}

function locked(entry: IndentedEntry): LockedPackage {
  const [name = "", range = ""] = descriptors(entry)[0] ?? [];
  const source =
    sourceOfRange(range, name) ?? sourceOfRange(childValue(entry, "resolved") ?? "", name);
  return { name, version: childValue(entry, "version") ?? "", source };
}

function member(entry: IndentedEntry): Member[] {
  const [, reference] = splitDescriptor(childValue(entry, "resolution") ?? "");
  if (!reference.startsWith(WORKSPACE)) return [];
  const requests = requestsOf(
    below(entry, "dependencies").flatMap(({ key, value }): [string, string][] => [
      [key, value],
      // Yarn 4 puts the protocol before a range that has none.
      [key, value.replace(/^npm:/, "")],
    ]),
  );
  return [{ folder: reference.slice(WORKSPACE.length), requests }];
}
