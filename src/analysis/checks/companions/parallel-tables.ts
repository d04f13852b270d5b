import type { ChangedSource } from "../../../core/change.js";
import type { Hit } from "../../../core/check.js";
import { groupBy, unique } from "../../../core/lists.js";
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

type Direction = "added" | "removed";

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
    const tree = await context.trees.new.list();
    if (tree.some((path) => TRANSLATION_SERVICE.test(path))) return [];

    const sources = new Map(edited.map((source) => [source.path, source]));
    const hits: Hit[] = [];
    for (const family of familiesIn(tree).filter((paths) =>
      paths.some((path) => sources.has(path)),
    )) {
      const tables = await readTables(context, family.slice(0, MOST_TABLES));
      for (const parallel of groupBy(tables, ({ before }) => signature(before)).values()) {
        hits.push(
          ...outOfStep(parallel, sources, "added"),
          ...outOfStep(parallel, sources, "removed"),
        );
      }
    }
    return hits;
  },
};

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
function signature(keys: Keys): string {
  return JSON.stringify([...keys.keys()].toSorted());
}

function outOfStep(
  tables: Table[],
  sources: Map<string, ChangedSource>,
  direction: Direction,
): Hit[] {
  const isFollowed = (table: Table, key: string): boolean =>
    table.after.has(key) === (direction === "added");
  for (const table of tables.filter(({ path }) => sources.has(path))) {
    const [from, to] =
      direction === "added" ? [table.before, table.after] : [table.after, table.before];
    const keys = [...to].filter(
      ([key]) => !from.has(key) && tables.some((other) => !isFollowed(other, key)),
    );
    const behind = tables.filter((other) => keys.some(([key]) => !isFollowed(other, key)));
    if (keys.length > 0) return [finding(table.path, keys, behind, direction)];
  }
  return [];
}

function finding(
  file: string,
  keys: [string, number][],
  behind: Table[],
  direction: Direction,
): Hit {
  const names = listSome(unique(keys.map(([key]) => key)));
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
