import { posix } from "node:path";
import type { Tree } from "../../core/change.js";
import type { Hit } from "../../core/check.js";
import { isTestPath } from "../../core/path-kinds.js";
import { groupBy } from "../../support/lists.js";
import { isObject } from "../../support/objects.js";
import { count, listSome, splitLines } from "../../support/text.js";
import type { Check, CheckContext } from "../check.js";

const TABLE_EXTENSION = /\.(json|arb|ya?ml|toml|properties|ftl|strings|xml|resx|[jt]s|php)$/;
const DEFAULT_TABLE_EXTENSION = /\.(json|properties|xml|resx)$/;
/** A language, perhaps with a script and a region: `de`, `pt-BR`, `zh_Hans_CN`, `es-rMX`. */
const LOCALE =
  /(?<=^|[/_.-])([a-z]{2})(?:[-_](?:[A-Z][a-z]{3}|r?[A-Z]{2}|\d{3}|(?:cn|tw|hk|br|us|gb)(?=[/.]))){0,2}(?=[/.])/g;
/** A locale that is added to a name, as in `values-de` or `messages_de.properties`. */
const DEFAULT_VARIANT = /[-_.]\{locale\}/;

/** Where a table stands in a set of them. */
interface Variant {
  /** The path with `{locale}` for the part that varies. */
  family: string;
  language: string;
}

/** Each way to read a path as that of a translation. `de/app.json` has the family `{locale}/app.json`. */
function variantsOf(path: string, isLanguage: (code: string) => boolean): Variant[] {
  if (!TABLE_EXTENSION.test(path)) return [];
  return [...path.matchAll(LOCALE)].flatMap(({ 0: locale, 1: language = "", index }) => {
    const family = `${path.slice(0, index)}{locale}${path.slice(index + locale.length)}`;
    return isLanguage(language) ? [{ family, language }] : [];
  });
}

/** The table that names no locale and that the others fall back on, such as `messages.properties`. */
function defaultTableOf(family: string): string | undefined {
  return DEFAULT_VARIANT.test(family) ? family.replace(DEFAULT_VARIANT, "") : undefined;
}

/** Whether a file names a locale, or is of a format in which the default table need not. */
function mayBeTable(path: string): boolean {
  return DEFAULT_TABLE_EXTENSION.test(path) || variantsOf(path, () => true).length > 0;
}

/** Tells the codes of ISO 639-1 from other pairs of letters, such as `db` and `ui`. */
function languageTest(): (code: string) => boolean {
  const names = new Intl.DisplayNames("en", { type: "language", fallback: "none" });
  const known = new Map<string, boolean>();
  return (code) => {
    if (!known.has(code)) known.set(code, names.of(code) !== undefined);
    return known.get(code) === true;
  };
}

const MAX_TABLES = 200;
/** A translation service fills these in later, so a new key is expected in one table alone. */
const TRANSLATION_SERVICE =
  /(^|\/)(\.?crowdin\.ya?ml|\.tx\/config|\.weblate|\.phrase\.yml|lingo\.json)$/;

interface Table {
  path: string;
  before: Keys;
  after: Keys;
}

const DIRECTIONS = ["added", "removed"] as const;
type Direction = (typeof DIRECTIONS)[number];

export const parallelTables: Check = {
  id: "REF-04",
  title: "Parallel tables out of step",
  owner: "cross-file",
  category: "correctness",
  async run(context) {
    const edited = context.reviewed.filter(
      ({ path, status }) => status === "modified" && mayBeTable(path) && !isTestPath(path),
    );
    if (edited.length === 0) return [];
    const sources = new Set(edited.map(({ path }) => path));
    const families = familiesIn(keptByHand(await context.trees.new.list()));
    const hits: Hit[] = [];
    for (const family of families.filter((paths) => paths.some((path) => sources.has(path)))) {
      const tables = await readTables(context, family.slice(0, MAX_TABLES));
      const editedTables = tables.filter(({ path }) => sources.has(path));
      for (const direction of DIRECTIONS) {
        // The first is enough: the same keys would be reported for each table that has them.
        hits.push(
          ...editedTables.flatMap((table) => outOfStep(table, tables, direction)).slice(0, 1),
        );
      }
    }
    return hits;
  },
};

function keptByHand(tree: string[]): string[] {
  const served = tree
    .filter((path) => TRANSLATION_SERVICE.test(path))
    .map((path) => path.replace(TRANSLATION_SERVICE, "$1"));
  return tree.filter((path) => !served.some((folder) => path.startsWith(folder)));
}

/** The sets of files whose paths differ only in a locale. */
function familiesIn(tree: string[]): string[][] {
  const isLanguage = languageTest();
  const present = new Set(tree);
  const variants = tree.flatMap((path) =>
    variantsOf(path, isLanguage).map((variant) => ({ ...variant, path })),
  );
  return [...groupBy(variants, ({ family }) => family)].flatMap(([family, members]) => {
    const fallback = defaultTableOf(family);
    const paths = members.map(({ path }) => path);
    const all = fallback !== undefined && present.has(fallback) ? [fallback, ...paths] : paths;
    return all.length > 1 ? [all] : [];
  });
}

async function readTables({ trees }: CheckContext, paths: string[]): Promise<Table[]> {
  const read = (tree: Tree): Promise<Map<string, string>> => tree.read(paths);
  const [oldTexts, newTexts] = await Promise.all([read(trees.old), read(trees.new)]);
  const tables: Table[] = [];
  for (const [path, text] of newTexts) {
    const oldText = oldTexts.get(path);
    if (oldText === undefined) continue;
    const after = await keysOf(path, text);
    const before = oldText === text ? after : await keysOf(path, oldText);
    if (after && before?.size) tables.push({ path, before, after });
  }
  return tables;
}

/** Tables are parallel if they had the very same keys at the base. One that lags is left to lag. */
function areParallel({ before: a }: Table, { before: b }: Table): boolean {
  return a.size === b.size && [...a.keys()].every((key) => b.has(key));
}

function outOfStep(table: Table, family: Table[], direction: Direction): Hit[] {
  const isWanted = direction === "added";
  const [from, to] = isWanted ? [table.before, table.after] : [table.after, table.before];
  // A table that only catches up with another is no further out of step than it was.
  const moved = [...to].filter(
    ([key]) => !from.has(key) && family.every(({ before }) => before.has(key) !== isWanted),
  );
  const misses = (other: Table, key: string): boolean => other.after.has(key) !== isWanted;
  const behind = family.filter(
    (other) => moved.some(([key]) => misses(other, key)) && areParallel(table, other),
  );
  const keys = moved.filter(([key]) => behind.some((other) => misses(other, key)));
  return keys.length > 0 ? [finding(table.path, keys, behind, direction)] : [];
}

function finding(
  file: string,
  keys: [string, number][],
  behind: Table[],
  direction: Direction,
): Hit {
  const names = listSome(keys.map(([key]) => key));
  const others = listSome(behind.map(({ path }) => path));
  const isAdded = direction === "added";
  return {
    kind: "finding",
    severity: "low",
    file,
    line: keys[0]?.[1] ?? 1,
    ...(!isAdded && { side: "old" }),
    summary: `${names} ${direction} here but not in ${others}`,
    why: `This table and ${count(behind.length, "other")} had the same keys at the base, and no longer do.`,
    impact: isAdded
      ? "Users of the other locales see a fallback, or the bare key."
      : "Either the other tables keep dead entries, or this one lacks text that is still used.",
    fix: isAdded ? `Add ${names} to ${others}.` : `Remove ${names} from ${others}.`,
  };
}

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

/** Nothing, if the text is not a table in the format that its name promises. */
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

/** Nothing for a table that is written as code. */
async function parseData(extension: string, text: string): Promise<unknown> {
  if (extension === ".json" || extension === ".arb") return JSON.parse(text) as unknown;
  if (extension === ".toml") return (await import("smol-toml")).parse(text);
  if (!/^\.ya?ml$/.test(extension)) return undefined;
  if ((await import("../../support/yaml-excess.js")).yamlExcess(text)) return undefined;
  return (await import("yaml")).parse(text, { logLevel: "error", uniqueKeys: false }) as unknown;
}

function leaves(value: unknown, path: string): string[] {
  if (!isObject(value)) return path === "" ? [] : [path];
  return Object.entries(value).flatMap(([key, held]) =>
    leaves(held, path ? `${path}.${key}` : key),
  );
}

/** Reads the nesting from the indentation, which serves for code and finds lines in data. */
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
