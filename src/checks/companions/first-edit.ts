// Picks the line at which to report a hit that is about a whole file.
import type { ChangedSource } from "../../core/change.js";
import type { Position } from "../../core/check.js";

/** The first changed line of a file: an added one, or else a removed one. */
export function firstEdit({ path, edits: [edit], status }: ChangedSource): Position {
  if (!edit) return { file: path, line: 1, ...(status === "deleted" && { side: "old" }) };
  if (edit.newLines > 0) return { file: path, line: edit.newStart };
  return { file: path, line: edit.oldStart, side: "old" };
}
