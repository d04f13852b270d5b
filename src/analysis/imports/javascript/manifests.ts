import { parse } from "jsonc-parser";
import type { TreeFiles } from "../tree-files.js";

export type Json = Record<string, unknown>;

export function asObject(value: unknown): Json {
  return typeof value === "object" && value !== null ? (value as Json) : {};
}

/** Every string in a value, however deep, in order. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return Object.values(asObject(value)).flatMap(stringsIn);
}

/** A file of JSON with comments. Whatever is malformed reads as absent. */
export async function readJson(files: TreeFiles, path: string): Promise<Json> {
  return files.paths.has(path) ? asObject(parse((await files.read(path)) ?? "")) : {};
}

/** The targets of the longest key that fits, in a table whose keys and targets may hold a `*`. */
export function mapped(table: Json, specifier: string): string[] {
  if (Object.hasOwn(table, specifier)) return stringsIn(table[specifier]);
  const patterns = Object.keys(table).filter((key) => key.includes("*"));
  for (const key of patterns.sort((a, b) => b.indexOf("*") - a.indexOf("*"))) {
    const [prefix = "", suffix = ""] = key.split("*");
    if (!specifier.startsWith(prefix) || !specifier.endsWith(suffix)) continue;
    const middle = specifier.slice(prefix.length, specifier.length - suffix.length);
    return stringsIn(table[key]).map((target) => target.replaceAll("*", () => middle));
  }
  return [];
}
