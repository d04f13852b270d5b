import { groupBy } from "../../core/lists.js";
import type { CoChange } from "../../core/map.js";
import type { Revision } from "./log.js";

/** A commit with more files is a sweep, and says nothing of which ones belong together. */
const LARGEST_COMMIT = 30;
const FEWEST_TOGETHER = 5;
const NEARLY_ALWAYS = 0.8;

/** The files that were in nearly all of the commits that changed this one. */
export function partnersOf(file: string, revisions: Revision[]): CoChange[] {
  const commits = revisions.flatMap(({ path: own, files }) => {
    if (!files || files.length > LARGEST_COMMIT) return [];
    return [files.map(({ path }) => path).filter((path) => path !== own)];
  });
  const of = commits.length;
  return [...groupBy(commits.flat(), (partner) => partner)]
    .map(([partner, { length }]) => ({ file, partner, together: length, of }))
    .filter(({ together }) => together >= FEWEST_TOGETHER && together >= of * NEARLY_ALWAYS);
}
