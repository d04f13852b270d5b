// Turns the edits between two notebooks' code into edits of their lines.
import type { Edit } from "../core/change.js";

interface Run {
  start: number;
  length: number;
}

/**
 * `edits` count only lines of code, and the two lists give each of those its number in the notebook.
 * An edit that reaches over several cells is split, so that none covers an output.
 */
export function renumberEdits(edits: readonly Edit[], before: number[], after: number[]): Edit[] {
  return edits.flatMap(({ oldStart, oldLines, newStart, newLines }) => {
    const oldRun = runsOf(before, oldStart, oldLines);
    const newRun = runsOf(after, newStart, newLines);
    return Array.from({ length: Math.max(oldRun.all.length, newRun.all.length) }, (_, index) => {
      const [old, now] = [oldRun.all[index] ?? oldRun.gap, newRun.all[index] ?? newRun.gap];
      return {
        oldStart: old.start,
        oldLines: old.length,
        newStart: now.start,
        newLines: now.length,
      };
    });
  });
}

/** The runs of adjacent lines in a stretch of code, and the empty run that follows them. */
function runsOf(numbers: number[], start: number, length: number): { all: Run[]; gap: Run } {
  const all: Run[] = [];
  for (const line of numbers.slice(start - 1, start - 1 + length)) {
    const last = all.at(-1);
    if (last && last.start + last.length === line) last.length++;
    else all.push({ start: line, length: 1 });
  }
  return { all, gap: { start: (numbers[start + length - 2] ?? 0) + 1, length: 0 } };
}
