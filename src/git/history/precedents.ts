import type { ChangedFile, Edit } from "../../core/change.js";
import { compareText, uniqueBy } from "../../core/lists.js";
import type { Precedent } from "../../core/map.js";
import type { Revision } from "./log.js";

/** Lines this close to an edit count as the same lines. */
const MARGIN = 2;
const MOST_EDITS = 40;
const PRECEDENTS_PER_EDIT = 5;
const FIX_WINDOW_MS = 30 * 24 * 60 * 60 * 1000;
const FIX_SUBJECT = /\b((bug|hot)?fix(e[sd])?|revert(s|ed)?|regression)\b/i;
const COSMETIC_SUBJECT = /\b(typos?|spelling|lint(ing|er)?|format(ting)?|style|docs?|comments?)\b/i;

/** From `start` up to, but not including, `end`. */
interface Lines {
  start: number;
  end: number;
}

/** The earlier commits on the lines that a change edits. `revisions` are the file's, newest first. */
export function precedentsOf(file: ChangedFile, revisions: Revision[]): Precedent[] {
  const all = file.edits.slice(0, MOST_EDITS).flatMap((edit) => {
    const earlier = revisionsOn(edit, revisions);
    return earlier.map(({ commit }, index): Precedent => {
      const fix = earlier.slice(0, index).findLast((later) => isFixOf(later.commit, commit));
      return {
        file: file.path,
        start: edit.newStart,
        end: edit.newStart + Math.max(0, edit.newLines - 1),
        commit: commit.id,
        date: commit.date,
        subject: commit.subject,
        ...(fix && { fixedBy: fix.commit.id }),
      };
    });
  });
  return uniqueBy(all.toSorted(byWeight), ({ commit }) => commit);
}

/** Those that needed a fix come first, then the most recent. */
export function byWeight(a: Precedent, b: Precedent): number {
  return Number(!a.fixedBy) - Number(!b.fixedBy) || compareText(b.date, a.date);
}

/** Follows the edited lines back through each revision, until they were first written. */
function revisionsOn(edit: Edit, revisions: Revision[]): Revision[] {
  let lines = {
    start: Math.max(1, edit.oldStart - MARGIN),
    end: edit.oldStart + edit.oldLines + MARGIN,
  };
  const found: Revision[] = [];
  for (const revision of revisions) {
    const { edits } = revision;
    if (lines.start >= lines.end || found.length === PRECEDENTS_PER_EDIT) break;
    if (edits.some((each) => overlaps(each, lines))) found.push(revision);
    lines = {
      start: lineBefore(lines.start, edits).start,
      end: lineBefore(lines.end - 1, edits).end,
    };
  }
  return found;
}

function overlaps({ newStart, newLines }: Edit, { start, end }: Lines): boolean {
  return newStart < end && newStart + newLines > start;
}

/** Where a line was before the edits: itself, shifted, or all that its edit replaced. */
function lineBefore(line: number, edits: Edit[]): Lines {
  const edit = edits.findLast(({ newStart }) => newStart <= line);
  if (!edit) return { start: line, end: line + 1 };
  const oldEnd = edit.oldStart + edit.oldLines;
  const past = line - (edit.newStart + edit.newLines);
  if (past < 0) return { start: edit.oldStart, end: oldEnd };
  return { start: oldEnd + past, end: oldEnd + past + 1 };
}

function isFixOf(later: Revision["commit"], earlier: Revision["commit"]): boolean {
  const delay = Date.parse(later.date) - Date.parse(earlier.date);
  const isFix = FIX_SUBJECT.test(later.subject) && !COSMETIC_SUBJECT.test(later.subject);
  return isFix && delay >= 0 && delay <= FIX_WINDOW_MS;
}
