// Parsing helpers that the manifest and lockfile readers share.
import { groupBy } from "../support/lists.js";
import { isObject } from "../support/objects.js";
import { splitLines } from "../support/text.js";
import type { Requests } from "./model.js";

/**
 * Follows keys into parsed JSON, TOML or YAML. The data can have any shape, so each step is
 * checked.
 */
export function valueAt(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((current, key) => (isObject(current) ? current[key] : undefined), value);
}

export function textAt(value: unknown, ...keys: string[]): string | undefined {
  const found = valueAt(value, ...keys);
  return typeof found === "string" ? found : undefined;
}

export function entriesAt(value: unknown, ...keys: string[]): [string, unknown][] {
  const found = valueAt(value, ...keys);
  return isObject(found) ? Object.entries(found) : [];
}

export function listAt(value: unknown, ...keys: string[]): unknown[] {
  const found = valueAt(value, ...keys);
  return Array.isArray(found) ? found : [];
}

export function textsAt(value: unknown, ...keys: string[]): string[] {
  return listAt(value, ...keys).filter((item) => typeof item === "string");
}

export async function parseToml(text: string): Promise<unknown> {
  const { parse } = await import("smol-toml");
  return parse(text, { integersAsBigInt: "asNeeded" });
}

/**
 * Throws for a format version that is newer than the reader, which could misread it. A missing
 * version is accepted, because old files state none.
 */
export function checkFormatVersion(version: unknown, maxMajor: number): void {
  if (version === undefined) return;
  const isScalar = typeof version === "string" || typeof version === "number";
  if (isScalar && Number.parseInt(String(version), 10) <= maxMajor) return;
  throw new Error(`its format is not one of the known versions (up to ${maxMajor})`);
}

/** A line and the lines that are indented below it. */
export interface IndentedEntry {
  key: string;
  value: string;
  children: IndentedEntry[];
}

/** `key:`, `key: value` or Yarn's `key value`, where either part may be quoted. */
const KEY_AND_VALUE = /^(?:(.*):|("[^"]*"|'[^']*'|\S+?):?\s+(.*))$/;
const CONFLICT_MARKER = /^(<{7}|>{7}) /m;

/**
 * Parses the lockfiles of pnpm and Yarn. Both are generated in a small subset of YAML, or nearly
 * so, and a full YAML parser takes seconds on a large one.
 */
export function parseIndented(text: string): IndentedEntry {
  if (CONFLICT_MARKER.test(text)) throw new Error("it has conflict markers");
  const root: IndentedEntry = { key: "", value: "", children: [] };
  const open: { depth: number; entry: IndentedEntry }[] = [];
  for (const line of splitLines(text)) {
    const content = line.trim();
    const parts = content.startsWith("#") ? null : KEY_AND_VALUE.exec(content);
    if (!parts) continue;
    const depth = line.search(/\S/);
    const key = unquote(parts[1] ?? parts[2] ?? "");
    const entry: IndentedEntry = { key, value: unquote(parts[3] ?? ""), children: [] };
    while ((open.at(-1)?.depth ?? -1) >= depth) open.pop();
    (open.at(-1)?.entry ?? root).children.push(entry);
    open.push({ depth, entry });
  }
  return root;
}

/** Returns the entries nested under a key, which can repeat in a file of several documents. */
export function below(entry: IndentedEntry, key: string): IndentedEntry[] {
  return entry.children.filter((child) => child.key === key).flatMap((child) => child.children);
}

export function childValue(entry: IndentedEntry, key: string): string | undefined {
  return entry.children.find((child) => child.key === key)?.value;
}

export function unquote(text: string): string {
  return text.replace(/^["']|["']$/g, "");
}

/** Groups ranges by package name. A format that records no ranges passes only the name. */
export function requestsOf(pairs: [name: string, range?: string][]): Requests {
  const groups = [...groupBy(pairs, ([name]) => name)];
  return new Map(groups.map(([name, group]) => [name, group.flatMap(([, range]) => range ?? [])]));
}

/** The ecosystems' own registries, which are the source unless another is named. */
const PUBLIC_REGISTRY =
  /^(registry\.(npmjs\.org|yarnpkg\.com)|pypi\.(python\.)?org|(index\.)?crates\.io|github\.com\/rust-lang\/crates\.io-index|rubygems\.org)(\/|$)/;
/** `git+https://user:token@`, `sparse+https://`, `git@`. */
const SCHEME_AND_LOGIN = /^([\w+]+:\/\/([^/]*@)?|git@)/;
/** A query, a fragment, or the revision that follows the name of a repository. */
const REVISION = /[?#].*|(?<=[^/])@[^@]*$|\/(tar\.gz|archive|tarball|releases)\/.*/;

/** The source of a package that is kept in the repository itself. */
export const LOCAL = "a local path";

/**
 * Reduces a URL to its host and path, so that a new revision does not count as a new source.
 * Returns undefined for a public registry.
 */
export function sourceOf(address: string): string | undefined {
  const source = address
    .replace(SCHEME_AND_LOGIN, "")
    .replace(REVISION, "")
    .replace(/^(github:|(codeload\.)?github\.com[:/])/, "github.com/")
    .replace(/(\.git)?\/?$/, "");
  return PUBLIC_REGISTRY.test(source) ? undefined : source;
}
