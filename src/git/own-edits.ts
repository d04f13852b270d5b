// Applies a user's uncommitted edits to the base text, leaving out what was committed since.
import { diffArrays } from "diff";

/** The lines from `start` up to, but not including, `end` are replaced by `lines`. */
interface Replacement {
  start: number;
  end: number;
  lines: string[];
}

/** A file's text at the base (if it exists there), in the HEAD commit, and on disk. */
interface Versions {
  base: string | undefined;
  committed: string;
  edited: string;
}

/** The time that a diff takes grows with the square of the number of edited lines. */
const MAX_EDITED_LINES = 1000;

/**
 * Returns the base text with only the uncommitted edits applied. If those touch lines that were
 * committed since the base, the two cannot be separated, and the base is returned unchanged.
 */
export function withOwnEdits({ base, committed, edited }: Versions): string | undefined {
  const lines = linesOf(committed);
  const own = replacements(lines, linesOf(edited));
  const reverts = replacements(lines, linesOf(base ?? ""));
  if (!own || !reverts) return base;
  const remaining = reverts.filter((revert) => !own.some((edit) => overwrites(edit, revert)));
  if (remaining.some((revert) => own.some((edit) => touches(edit, revert)))) return base;

  const lastFirst = [...own, ...remaining].sort((a, b) => b.start - a.start);
  for (const { start, end, lines: instead } of lastFirst) {
    lines.splice(start, end - start, ...instead);
  }
  return lines.join("\n");
}

/** Accepts both line endings, since a checkout may use different ones from the commit. */
function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, "").split(/\r?\n/);
}

function touches(one: Replacement, other: Replacement): boolean {
  return one.start <= other.end && other.start <= one.end;
}

/**
 * Whether an edit replaces the whole range. An empty range, where a commit only removed lines, must
 * lie strictly inside the edit: an edit next to it does not count.
 */
function overwrites(edit: Replacement, { start, end }: Replacement): boolean {
  if (start === end) return edit.start < start && end < edit.end;
  return edit.start <= start && end <= edit.end;
}

function replacements(from: string[], to: string[]): Replacement[] | undefined {
  const parts = diffArrays(from, to, { maxEditLength: MAX_EDITED_LINES });
  if (!parts) return undefined;
  const found: Replacement[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const start = at;
    if (!added) at += value.length;
    if (!added && !removed) continue;
    const previous = found.at(-1)?.end === start ? found.pop() : undefined;
    const lines = [...(previous?.lines ?? []), ...(added ? value : [])];
    found.push({ start: previous?.start ?? start, end: at, lines });
  }
  return found;
}
