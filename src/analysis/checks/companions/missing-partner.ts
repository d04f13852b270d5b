import type { Hit } from "../../../core/check.js";
import { groupBy } from "../../../core/lists.js";
import { isProsePath, isTestPath } from "../../../core/path-kinds.js";
import { listSome } from "../../../core/text.js";
import { lockKind } from "../../facts/dependencies/reader.js";
import type { Check } from "../check.js";
import { firstEdit } from "./first-edit.js";

const MOST_LEADS = 3;

export const missingPartner: Check = {
  id: "GIT-04",
  title: "A co-change partner left out",
  owner: "cross-file",
  category: "correctness",
  skip: ({ history }) => (history ? undefined : "no history was read"),
  async run({ history, change, reviewed, trees }) {
    const changed = new Set([...change.files.map(({ path }) => path), ...change.leftOut]);
    const absent = (history?.coChanges.items ?? []).filter(
      ({ partner }) => !changed.has(partner) && isWorthAsking(partner),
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
    return leads.slice(0, MOST_LEADS);
  },
};

/** DEP-01 knows when a lockfile is due, and a missing test or changelog entry breaks nothing. */
function isWorthAsking(partner: string): boolean {
  return !lockKind(partner) && !isTestPath(partner) && !isProsePath(partner);
}
