import type { Hit } from "../../../core/check.js";
import { groupBy } from "../../../core/lists.js";
import { isTestPath } from "../../../core/path-kinds.js";
import { count, listSome } from "../../../core/text.js";
import type { Tree } from "../../../core/trees.js";
import type { Check, CheckContext } from "../check.js";
import { defaultTableOf, languageTest, mayBeTable, variantsOf } from "./locales.js";
import { type Keys, keysOf } from "./table-keys.js";

const MOST_TABLES = 200;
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
      const tables = await readTables(context, family.slice(0, MOST_TABLES));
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
