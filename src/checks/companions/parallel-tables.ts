// REF-04: finds a key that is added to or removed from one translation table but not the others.
import type { Tree } from "../../core/change.js";
import type { Hit } from "../../core/check.js";
import { isTestPath } from "../../core/path-kinds.js";
import { groupBy } from "../../support/lists.js";
import { count, listSome } from "../../support/text.js";
import type { Check, CheckContext } from "../check.js";
import { type Keys, keysOf } from "./table-keys.js";

const TABLE_EXTENSION = /\.(json|arb|ya?ml|toml|properties|ftl|strings|xml|resx|[jt]s|php)$/;
const DEFAULT_TABLE_EXTENSION = /\.(json|properties|xml|resx)$/;
/** A language, perhaps with a script and a region: `de`, `pt-BR`, `zh_Hans_CN`, `es-rMX`. */
const LOCALE =
  /(?<=^|[/_.-])([a-z]{2})(?:[-_](?:[A-Z][a-z]{3}|r?[A-Z]{2}|\d{3}|(?:cn|tw|hk|br|us|gb)(?=[/.]))){0,2}(?=[/.])/g;
/** A locale that is added to a name, as in `values-de` or `messages_de.properties`. */
const DEFAULT_VARIANT = /[-_.]\{locale\}/;

/** A translation table's language, and the family of tables that it belongs to. */
interface Variant {
  /** The path with `{locale}` for the part that varies. */
  family: string;
  language: string;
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
    const families = familiesIn(withoutManagedTables(await context.trees.new.list()));
    const hits: Hit[] = [];
    for (const family of families.filter((paths) => paths.some((path) => sources.has(path)))) {
      const tables = await readTables(context, family.slice(0, MAX_TABLES));
      const editedTables = tables.filter(({ path }) => sources.has(path));
      for (const direction of DIRECTIONS) {
        // One hit is enough, because every edited table would report the same keys.
        hits.push(
          ...editedTables.flatMap((table) => outOfStep(table, tables, direction)).slice(0, 1),
        );
      }
    }
    return hits;
  },
};

/**
 * Returns each way to read a path as a translation. `de/app.json` has the family
 * `{locale}/app.json`.
 */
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

/** Whether a path names a locale, or has a format whose default table names none. */
function mayBeTable(path: string): boolean {
  return DEFAULT_TABLE_EXTENSION.test(path) || variantsOf(path, () => true).length > 0;
}

/** Tells the codes of ISO 639-1 from other pairs of letters, such as `db` and `ui`. */
function createLanguageTest(): (code: string) => boolean {
  const names = new Intl.DisplayNames("en", { type: "language", fallback: "none" });
  const known = new Map<string, boolean>();
  return (code) => {
    if (!known.has(code)) known.set(code, names.of(code) !== undefined);
    return known.get(code) === true;
  };
}

function withoutManagedTables(tree: string[]): string[] {
  const managed = tree
    .filter((path) => TRANSLATION_SERVICE.test(path))
    .map((path) => path.replace(TRANSLATION_SERVICE, "$1"));
  return tree.filter((path) => !managed.some((folder) => path.startsWith(folder)));
}

/** The sets of files whose paths differ only in a locale. */
function familiesIn(tree: string[]): string[][] {
  const isLanguage = createLanguageTest();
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

/**
 * Tables are parallel if they had exactly the same keys at the base. A table that was already
 * behind is not reported.
 */
function areParallel({ before: a }: Table, { before: b }: Table): boolean {
  return a.size === b.size && [...a.keys()].every((key) => b.has(key));
}

function outOfStep(table: Table, family: Table[], direction: Direction): Hit[] {
  const isWanted = direction === "added";
  const [from, to] = isWanted ? [table.before, table.after] : [table.after, table.before];
  // Keys that only bring this table in line with another one are ignored.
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
