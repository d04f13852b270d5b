/** The lines from `start` up to `end` give way to `lines`. */
interface Replacement {
  start: number;
  end: number;
  lines: string[];
}

/** A file's text where it exists: at the base, in HEAD's commit, and on the disk. */
interface Versions {
  base: string | undefined;
  committed: string;
  edited: string;
}

/** Comparing takes time that grows with the square of this. */
const MOST_EDITED_LINES = 1000;

/**
 * The base's text with the user's uncommitted edits, and without what was committed in between.
 * Where the two touch, there is no telling them apart, and the base stands as it is.
 */
export async function withOwnEdits({
  base,
  committed,
  edited,
}: Versions): Promise<string | undefined> {
  const lines = linesOf(committed);
  const own = await replacements(lines, linesOf(edited));
  const undoing = await replacements(lines, linesOf(base ?? ""));
  if (!own || !undoing) return base;
  const left = undoing.filter((undo) => !own.some((edit) => overwrites(edit, undo)));
  if (left.some((undo) => own.some((edit) => touches(edit, undo)))) return base;

  const lastFirst = [...own, ...left].sort((a, b) => b.start - a.start);
  for (const { start, end, lines: instead } of lastFirst) {
    lines.splice(start, end - start, ...instead);
  }
  return lines.join("\n");
}

/** A checkout may have other line ends than the commit. */
function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, "").split(/\r?\n/);
}

function touches(one: Replacement, other: Replacement): boolean {
  return one.start <= other.end && other.start <= one.end;
}

/** Lines that a commit only removed leave a gap, which an edit beside it does not fill. */
function overwrites(edit: Replacement, { start, end }: Replacement): boolean {
  if (start === end) return edit.start < start && end < edit.end;
  return edit.start <= start && end <= edit.end;
}

async function replacements(from: string[], to: string[]): Promise<Replacement[] | undefined> {
  const { diffArrays } = await import("diff");
  const parts = diffArrays(from, to, { maxEditLength: MOST_EDITED_LINES });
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
