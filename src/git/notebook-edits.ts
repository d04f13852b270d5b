// Turns the edits between two notebooks' code into edits of their lines.
import type { Edit } from "../core/change.js";

interface LineRun {
  start: number;
  length: number;
}

/**
 * Renumbers `edits`, which count only lines of code. `before` and `after` give the notebook's line
 * number for each such line. An edit that spans several cells is split, so that no edit covers an
 * output.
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

/**
 * Splits a range of code lines into runs that are adjacent in the notebook. `gap` is the empty run
 * just after them.
 */
function runsOf(
  numbers: number[],
  start: number,
  length: number,
): { all: LineRun[]; gap: LineRun } {
  const all: LineRun[] = [];
  for (const line of numbers.slice(start - 1, start - 1 + length)) {
    const last = all.at(-1);
    if (last && last.start + last.length === line) last.length++;
    else all.push({ start: line, length: 1 });
  }
  return { all, gap: { start: (numbers[start + length - 2] ?? 0) + 1, length: 0 } };
}
