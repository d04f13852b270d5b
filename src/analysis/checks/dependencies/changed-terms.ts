import type { Hit } from "../../../core/check.js";
import { groupBy } from "../../../core/lists.js";
import type { DependencyFact } from "../../../core/map.js";
import { listSome } from "../../../core/text.js";
import { REGISTRY } from "../../facts/dependencies/differences.js";
import { LOCAL } from "../../facts/dependencies/sources.js";
import type { Check, CheckContext } from "../check.js";
import { changedLicenceFiles } from "./licence-files.js";
import { locate } from "./locate.js";

/** Locating an entry reads the whole file, and a switch of mirror changes thousands. */
const MOST_LEADS = 30;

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

/** One lead for all the packages of a file that changed in the same way. */
function leadsFor(
  { dependencies }: CheckContext,
  facts: DependencyFact[],
  describe: (names: string, fact: DependencyFact) => string,
): Hit[] {
  const groups = groupBy(facts, ({ file, from, to }) => JSON.stringify([file, from, to]));
  const files = [...dependencies.manifests, ...dependencies.lockfiles];
  return [...groups.values()].slice(0, MOST_LEADS).flatMap((group): Hit[] => {
    const [fact] = group;
    const file = files.find(({ source }) => source.path === fact?.file);
    if (!fact || file?.source.after === undefined) return [];
    const isOwn = "declarations" in file.after && fact.change === "licence";
    const key = isOwn ? "license" : fact.name;
    const place = locate(fact.file, file.source.after, key, fact.to);
    const summary = describe(listSome(group.map(({ name }) => name)), fact);
    return [{ kind: "lead", ...place, summary }];
  });
}
