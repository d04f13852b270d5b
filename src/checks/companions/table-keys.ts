// Reads the keys of a translation table, with the line of each.
import { posix } from "node:path";
import { isObject } from "../../support/objects.js";
import { splitLines } from "../../support/text.js";

/** The keys of a table, nested ones joined by dots, each with its line. */
export type Keys = Map<string, number>;

/** An indent and a key, quoted or not, as JSON, YAML, TOML, JavaScript and PHP write them. */
const NESTED_KEY = /^(\s*)(?:"([^"]+)"|'([^']+)'|([\w$.-]+)|\[([\w.-]+)\]$)\s*(?:[:=]|(?<=\])$)/;
/** The start of a line that defines a key, in the formats that do not nest. */
const FLAT_KEYS: Record<string, RegExp> = {
  ".properties": /^\s*([^\s#!=:]+)\s*[=:]/,
  ".ftl": /^([a-zA-Z][\w-]*)\s*=/,
  ".strings": /^\s*"([^"]+)"\s*=/,
  ".xml": /^\s*<(?:string|plurals|string-array) name="([^"]+)"(?![^>]*translatable="false")/,
  ".resx": /^\s*<data name="([^"]+)"/,
};
/** Languages have different plural forms, so `items_one` and `items.few` are both `items`. */
const PLURAL_FORM = /[._](zero|one|two|few|many|other|plural)$/;
/** Notes for translators, which only the source language has. */
const METADATA = /^[@$]/;

/** Returns undefined if the text does not parse in the format that its extension names. */
export async function keysOf(path: string, text: string): Promise<Keys | undefined> {
  const extension = posix.extname(path);
  const flat = FLAT_KEYS[extension];
  try {
    const entries = flat ? flatKeys(text, flat) : await nestedKeys(extension, text);
    const keys = entries.filter(([key]) => !METADATA.test(key));
    return new Map(keys.map(([key, line]) => [key.replace(PLURAL_FORM, ""), line]));
  } catch {
    return undefined;
  }
}

function flatKeys(text: string, pattern: RegExp): [string, number][] {
  return splitLines(text).flatMap((content, index): [string, number][] => {
    const key = pattern.exec(content)?.[1];
    return key === undefined ? [] : [[key, index + 1]];
  });
}

async function nestedKeys(extension: string, text: string): Promise<[string, number][]> {
  const written = indentedKeys(text);
  const data = await parseData(extension, text);
  if (data === undefined) return written;
  const lines = new Map(written);
  // TOML nests without indenting, so there a key is found by its table or by its last part.
  const lineOf = (key: string): number =>
    lines.get(key) ??
    lines.get(key.replace(PLURAL_FORM, "")) ??
    lines.get(key.slice(key.lastIndexOf(".") + 1)) ??
    1;
  const keys = leaves(data, "").map((key): [string, number] => [key, lineOf(key)]);
  // Rails puts each table under the name of its locale.
  const isWrapped = /^\.ya?ml$/.test(extension) && Object.keys(data ?? {}).length === 1;
  return isWrapped
    ? keys.map(([key, line]) => [key.replace(/^[a-z]{2}([-_]\w+)?\./, ""), line])
    : keys;
}

/** Returns undefined for a table that is written as code, or as YAML too costly to parse. */
async function parseData(extension: string, text: string): Promise<unknown> {
  if (extension === ".json" || extension === ".arb") return JSON.parse(text) as unknown;
  if (extension === ".toml") return (await import("smol-toml")).parse(text);
  if (!/^\.ya?ml$/.test(extension)) return undefined;
  if ((await import("../../support/yaml-limits.js")).exceededYamlLimit(text)) return undefined;
  return (await import("yaml")).parse(text, { logLevel: "error", uniqueKeys: false }) as unknown;
}

function leaves(value: unknown, path: string): string[] {
  if (!isObject(value)) return path === "" ? [] : [path];
  return Object.entries(value).flatMap(([key, child]) =>
    leaves(child, path ? `${path}.${key}` : key),
  );
}

/**
 * Infers nested keys from indentation. This gives the keys of a table that is written as code, and
 * the line numbers for one that is parsed as data.
 */
function indentedKeys(text: string): [string, number][] {
  const open: { depth: number; path: string }[] = [];
  const keys = new Map<string, number>();
  for (const [index, content] of splitLines(text).entries()) {
    const [, indent, ...spellings] = NESTED_KEY.exec(content) ?? [];
    if (indent === undefined) continue;
    while ((open.at(-1)?.depth ?? -1) >= indent.length) open.pop();
    const parent = open.at(-1)?.path;
    const key = spellings.join("");
    const path = parent === undefined ? key : `${parent}.${key}`;
    if (parent !== undefined) keys.delete(parent);
    keys.set(path, index + 1);
    open.push({ depth: indent.length, path });
  }
  return [...keys];
}
