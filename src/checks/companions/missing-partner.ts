// GIT-04: finds a file that nearly always changes with a changed file, but was left out.
import type { Hit } from "../../core/check.js";
import { isProsePath, isTestPath } from "../../core/path-kinds.js";
import { lockKind, manifestKind } from "../../dependencies/reader.js";
import { groupBy } from "../../support/lists.js";
import { listSome } from "../../support/text.js";
import type { Check } from "../check.js";
import { firstEdit } from "./first-edit.js";

const MAX_LEADS = 3;
/**
 * The share of commits in which the two files must have changed together. The map also lists weaker
 * pairs, but the bar is higher here because a finder has to judge every lead.
 */
const MIN_CO_CHANGE_SHARE = 0.9;
/** Files that bots or package managers update, besides the supported manifests and lockfiles. */
const BUMPED = /^\.github\/|(?:^|\/)go\.work$|\.(?:lockb?|sum)$/;

export const missingPartner: Check = {
  id: "GIT-04",
  title: "A co-change partner left out",
  owner: "cross-file",
  category: "correctness",
  skip: ({ history }) => (history ? undefined : "no history was read"),
  async run({ history, change, reviewed, trees }) {
    const changed = new Set([...change.files.map(({ path }) => path), ...change.leftOut]);
    const close = history?.coChanges.items.filter(
      ({ together, of }) => together >= of * MIN_CO_CHANGE_SHARE,
    );
    const absent = (close ?? []).filter(
      ({ file, partner }) =>
        !changed.has(partner) && hasMeaningfulHistory(file) && hasMeaningfulHistory(partner),
    );
    if (absent.length === 0) return [];

    const present = new Set(await trees.new.list());
    const byFile = groupBy(
      absent.filter(({ partner }) => present.has(partner)),
      ({ file }) => file,
    );
    const leads = [...byFile].flatMap(([file, pairs]): Hit[] => {
      const source = reviewed.find(({ path }) => path === file);
      if (source?.status !== "modified" || source.edits.length === 0) return [];
      const partners = pairs.map(
        ({ partner, together, of }) => `${partner} (${together} of ${of} commits)`,
      );
      const summary = `This file nearly always changes with ${listSome(partners)}, but not this time`;
      return [{ kind: "lead", ...firstEdit(source), summary }];
    });
    return leads.slice(0, MAX_LEADS);
  },
};

/**
 * Whether a file's co-change history means anything. Manifests and workflows change together only
 * because bots update them together, and tests and changelogs are often changed alone or left out.
 */
function hasMeaningfulHistory(path: string): boolean {
  const isBumped = lockKind(path) ?? manifestKind(path) ?? BUMPED.test(path);
  return !isBumped && !isTestPath(path) && !isProsePath(path);
}
