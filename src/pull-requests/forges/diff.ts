// Parses a forge's diff, and finds the lines in it on which a finding's comment can go.
import { parsePatch, type StructuredPatch } from "diff";
import { type PatchLine, patchLines } from "../../core/change.js";
import type { Finding } from "../../core/finding.js";
import type { DiffFile, Placement } from "./forge.js";

/** The hunks of one file's patch, which may lack its header. */
export function parseHunks(patch: string): PatchLine[][] {
  return parseOrNothing(patch).flatMap(hunksOf);
}

/** The files of a whole `git diff`. */
export function parseDiff(diff: string): DiffFile[] {
  return parseOrNothing(diff).flatMap((file) => {
    const oldPath = pathOf(file.oldFileName);
    const path = pathOf(file.newFileName) ?? oldPath;
    return path ? [{ path, oldPath: oldPath ?? path, hunks: hunksOf(file) }] : [];
  });
}

/**
 * Forges truncate long patches at any point, so one may not parse. Findings in such a file go to
 * the summary.
 */
function parseOrNothing(patch: string): StructuredPatch[] {
  try {
    return parsePatch(patch);
  } catch {
    return [];
  }
}

function hunksOf(file: StructuredPatch): PatchLine[][] {
  return file.hunks.map((hunk) => {
    const lines = hunk.lines.filter((line) => !line.startsWith("\\"));
    return patchLines({ ...hunk, lines });
  });
}

function pathOf(name: string | undefined): string | undefined {
  return name === "/dev/null" ? undefined : name?.replace(/^[ab]\//, "");
}

/**
 * Where a comment on the finding can go. It is undefined unless one hunk holds all of its lines.
 */
export function placeInDiff(finding: Finding, diff: DiffFile[]): Placement | undefined {
  const side = finding.side ?? "new";
  const numberOf = (line: PatchLine): number | undefined => {
    if (side === "new") return line.newLine;
    return line.mark === "-" ? line.oldLine : undefined;
  };
  for (const { path, oldPath, hunks } of diff.filter((file) => file.path === finding.file)) {
    for (const hunk of hunks) {
      const first = hunk.find((line) => numberOf(line) === finding.line);
      const last = hunk.find((line) => numberOf(line) === finding.endLine);
      if (first && last) return { path, oldPath, side, first, last };
    }
  }
  return undefined;
}
