// DEP-03 and DEP-04: find changes to a licence and to the source of a dependency.
import type { ChangedSource } from "../../core/change.js";
import type { Hit } from "../../core/check.js";
import type { DependencyFact } from "../../core/map.js";
import { isSamplePath } from "../../core/path-kinds.js";
import { REGISTRY } from "../../dependencies/changes.js";
import { LOCAL } from "../../dependencies/parse.js";
import { groupBy } from "../../support/lists.js";
import { listSome } from "../../support/text.js";
import type { Check, CheckContext } from "../check.js";
import { firstEdit } from "../companions/first-edit.js";
import { locateDependency } from "./locate.js";

const LICENCE_FILE = /(^|\/)(LICEN[CS]E|COPYING)(-[A-Z\d.]+)?(\.(md|txt|rst))?$/;
/** Without a year, `(c)` is the letter of a clause. */
const COPYRIGHT_LINE = /^\W*(copyright|©|\(c\).*\b(19|20)\d\d\b).*$/gim;
/** Numbers that change while the terms do not: a date, a release of the work, a list's marker. */
const INCIDENTAL_NUMBER = /\b(19|20)\d\d(-\d\d){0,2}\b|\d+\.\d+\.\d+|^[ \t#*]*\d+[.)]\s/gm;

/** Locating an entry scans the whole file, and switching to a mirror changes thousands of them. */
const MAX_LEADS = 30;

export const licenceChange: Check = {
  id: "DEP-03",
  title: "Licence change",
  owner: "dependencies",
  category: "dependency",
  run: (context) => [
    ...leadsFor(
      context,
      context.dependencies.changes.filter(({ change }) => change === "licence"),
      (names, { from, to }) => `The licence of ${names} changes from ${from} to ${to}`,
    ),
    ...changedLicenceFiles(context.reviewed),
  ],
};

export const sourceSwap: Check = {
  id: "DEP-04",
  title: "A dependency's source swapped",
  owner: "dependencies",
  category: "dependency",
  run: (context) =>
    leadsFor(
      context,
      context.dependencies.changes.filter(
        ({ change, from, to }) => change === "source" && !(from === LOCAL && to === REGISTRY),
      ),
      (names, { from, to }) => `The source of ${names} changes from ${from} to ${to}`,
    ),
};

/** Returns one lead for all the packages of a file that changed in the same way. */
function leadsFor(
  { dependencies }: CheckContext,
  facts: DependencyFact[],
  describe: (names: string, fact: DependencyFact) => string,
): Hit[] {
  const groups = groupBy(facts, ({ file, from, to }) => JSON.stringify([file, from, to]));
  const files = [...dependencies.manifests, ...dependencies.lockfiles];
  return [...groups.values()].slice(0, MAX_LEADS).flatMap((group): Hit[] => {
    const [fact] = group;
    const file = files.find(({ source }) => source.path === fact?.file);
    if (!fact || file?.source.after === undefined) return [];
    const isOwn = "declarations" in file.after && fact.change === "licence";
    const key = isOwn ? "license" : fact.name;
    const place = locateDependency(fact.file, file.source.after, key, fact.to);
    const summary = describe(listSome(group.map(({ name }) => name)), fact);
    return [{ kind: "lead", ...place, summary }];
  });
}

/** Returns a lead for each licence file whose terms the change rewrites or deletes. */
function changedLicenceFiles(sources: readonly ChangedSource[]): Hit[] {
  return sources
    .filter(({ path }) => LICENCE_FILE.test(path) && !isSamplePath(path))
    .filter(({ before, after = "" }) => before !== undefined && terms(before) !== terms(after))
    .map((source) => ({
      kind: "lead",
      ...firstEdit(source),
      summary: "The terms of a licence file change",
    }));
}

/** Reduces a licence to its words and numbers, without layout, dates or copyright holders. */
function terms(text: string): string {
  return text
    .replace(COPYRIGHT_LINE, "")
    .replace(INCIDENTAL_NUMBER, "")
    .replace(/https?|[^a-z\d]+/gi, "");
}
