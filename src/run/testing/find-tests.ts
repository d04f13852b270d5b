// Finds the existing tests that bear on a changed file.
import { posix } from "node:path";
import type { Position } from "../../core/check.js";
import type { ChangeMap } from "../../core/map.js";
import { isTestPath } from "../../core/path-kinds.js";
import { isSourceFile } from "../../core/source-files.js";
import { groupBy, uniqueBy } from "../../support/lists.js";
import { foldersAbove } from "../../support/text.js";

/** A test file, and the changed file that ties it to the change. */
export interface RelatedTest {
  file: string;
  subject: Pick<Position, "file"> & Partial<Position>;
}

/** What marks a file's name as a test's, as in `cart.test.ts`, `test_cart.py` and `CartTest.java`. */
const TEST_MARK = /^test_|[._-](test|spec|unittest)$|(?<=[a-z\d])Tests?$/;
/** Files among the tests that are there to be used by them. A runner finds no test in these. */
const SUPPORT_FILE =
  /(^|\/)_*(fixtures?|testdata|support|helpers?|utils?|mocks?|snapshots|common)_*\/|(^|\/)(conftest|__init__|setup|mod|\w*(helper|util)s?)\.\w+$|\.d\.ts$/i;

export function isRunnableTest(path: string): boolean {
  if (!isTestPath(path) || !isSourceFile(path) || /(^|\/)(fixtures?|testdata)\//.test(path)) {
    return false;
  }
  return TEST_MARK.test(posix.parse(path).name) || !SUPPORT_FILE.test(path);
}

/** The tests that use a changed symbol, then those named after a changed file, then changed tests. */
export function relatedTests(map: ChangeMap, tests: readonly string[]): RelatedTest[] {
  const byName = groupBy(tests, subjectName);
  const bySymbol = map.symbols.items.flatMap(({ file, line, change, tests: users }) =>
    users.items.map((test) => ({
      file: test,
      subject: change === "removed" ? { file, line, side: "old" as const } : { file, line },
    })),
  );
  const changedTests = map.files.filter(({ role }) => role === "test");
  const changedCode = map.files.filter(({ role }) => role !== "test");
  const namesakes = changedCode.flatMap(({ path: file }) => {
    const test = closest(file, likelyTests(file, byName.get(subjectName(file)) ?? []));
    return test ? [{ file: test, subject: { file } }] : [];
  });
  const changed = changedTests.map(({ path: file }) => ({ file, subject: { file } }));
  const existing = new Set(tests);
  const all = [...bySymbol, ...namesakes, ...changed].filter(({ file }) => existing.has(file));
  return uniqueBy(all, ({ file }) => file);
}

/** The test from which a new test of this file can best copy its imports and its place. */
export function nearbyTest(
  file: string,
  related: readonly RelatedTest[],
  tests: readonly string[],
): string | undefined {
  const likely = likelyTests(file, tests);
  const own = related.find((test) => test.subject.file === file && likely.includes(test.file));
  return own?.file ?? closest(file, likely);
}

/** The first of the tests that shares the most folders with the file. */
function closest(file: string, tests: readonly string[]): string | undefined {
  for (const folder of foldersAbove(file)) {
    const found = tests.find((test) => folder === "." || test.startsWith(`${folder}/`));
    if (found) return found;
  }
  return undefined;
}

/** Where a project marks its tests by name, the unmarked files among them are inputs or helpers. */
function likelyTests(file: string, tests: readonly string[]): string[] {
  const inLanguage = tests.filter((test) => languageOf(test) === languageOf(file));
  const marked = inLanguage.filter((test) => TEST_MARK.test(posix.parse(test).name));
  return marked.length > 0 ? marked : inLanguage;
}

function languageOf(path: string): string {
  return posix.extname(path).replace(/^\.([cm]?[jt]sx?|vue|svelte)$/, ".js");
}

function subjectName(path: string): string {
  return posix.parse(path).name.replace(TEST_MARK, "").toLowerCase();
}
