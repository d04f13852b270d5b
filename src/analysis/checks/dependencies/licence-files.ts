import type { ChangedSource } from "../../../core/change.js";
import type { Hit } from "../../../core/check.js";
import { isSamplePath } from "../../../core/path-kinds.js";
import { firstEdit } from "../companions/first-edit.js";

const LICENCE_FILE = /(^|\/)(LICEN[CS]E|COPYING)(-[A-Z\d.]+)?(\.(md|txt|rst))?$/;
const COPYRIGHT_LINE = /^\W*(copyright|\(c\)|©).*$/gim;

/** A lead for each licence file whose terms the change rewrites or deletes. */
export function changedLicenceFiles(sources: readonly ChangedSource[]): Hit[] {
  return sources
    .filter(({ path }) => LICENCE_FILE.test(path) && !isSamplePath(path))
    .filter(({ before, after = "" }) => before !== undefined && terms(before) !== terms(after))
    .map((source) => ({
      kind: "lead",
      ...firstEdit(source),
      summary: "The terms of a licence file change",
    }));
}

/** Its words, without layout, years and holders. */
function terms(text: string): string {
  return text.replace(COPYRIGHT_LINE, "").replace(/https?|[^a-z]+/gi, "");
}
