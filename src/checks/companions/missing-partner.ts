import type { Hit } from "../../core/check.js";
import { isProsePath, isTestPath } from "../../core/path-kinds.js";
import { lockKind, manifestKind } from "../../dependencies/reader.js";
import { groupBy } from "../../support/lists.js";
import { listSome } from "../../support/text.js";
import type { Check } from "../check.js";
import { firstEdit } from "./first-edit.js";

const MAX_LEADS = 3;
/** The map lists looser partners too, but a lead costs a finder's attention. */
const MIN_SHARE = 0.9;
/** What a bot or a package manager bumps, beside the manifests and lockfiles that are read. */
const BUMPED = /^\.github\/|(?:^|\/)go\.work$|\.(?:lockb?|sum)$/;

export const missingPartner: Check = {
  id: "GIT-04",
  title: "A co-change partner left out",
  owner: "cross-file",
  category: "correctness",
  skip: ({ history }) => (history ? undefined : "no history was read"),
  async run({ history, change, reviewed, trees }) {
    const changed = new Set([...change.files.map(({ path }) => path), ...change.leftOut]);
    const close = history?.coChanges.items.filter(({ together, of }) => together >= of * MIN_SHARE);
    const absent = (close ?? []).filter(
      ({ file, partner }) => !changed.has(partner) && isTelling(file) && isTelling(partner),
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
 * Manifests and workflows change together because bots bump them together, and a test or a
 * changelog entry may well come alone or stay away.
 */
function isTelling(path: string): boolean {
  const isBumped = lockKind(path) ?? manifestKind(path) ?? BUMPED.test(path);
  return !isBumped && !isTestPath(path) && !isProsePath(path);
}
