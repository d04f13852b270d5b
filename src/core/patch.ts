/** Changed lines with their context. Each line starts with a space, `+` or `-`. */
export interface Hunk {
  oldStart: number;
  newStart: number;
  lines: string[];
}

export interface FilePatch {
  path: string;
  hunks: Hunk[];
}

export interface PatchLine {
  mark: " " | "+" | "-";
  text: string;
  /** Absent on an added line. */
  oldLine?: number;
  /** Absent on a removed line. */
  newLine?: number;
}

export function patchLines(hunk: Hunk): PatchLine[] {
  let oldLine = hunk.oldStart;
  let newLine = hunk.newStart;
  return hunk.lines.map((line) => {
    const text = line.slice(1);
    if (line.startsWith("+")) return { mark: "+", text, newLine: newLine++ };
    if (line.startsWith("-")) return { mark: "-", text, oldLine: oldLine++ };
    return { mark: " ", text, oldLine: oldLine++, newLine: newLine++ };
  });
}
