// Gives notebook outputs to the secret scan, since a cell may have printed a key.
import type { AnalysisInput } from "../core/analysis-input.js";
import type { ChangedSource, Edit } from "../core/change.js";
import { isNotebookPath } from "../core/path-kinds.js";
import { splitLines } from "../support/text.js";

/** A second source for each changed notebook, whose text is its outputs and metadata. */
export async function notebookOutputs({ sources, trees }: AnalysisInput): Promise<ChangedSource[]> {
  const notebooks = sources.filter(({ path, after }) => after && isNotebookPath(path));
  if (notebooks.length === 0) return [];
  const [old, now] = await Promise.all([
    trees.old.readOutputs?.(notebooks.map(({ path, oldPath }) => oldPath ?? path)),
    trees.new.readOutputs?.(notebooks.map(({ path }) => path)),
  ]);
  return notebooks.map((source) => {
    const [before, after] = [old?.get(source.oldPath ?? source.path), now?.get(source.path)];
    const earlier = new Set(splitLines(before ?? ""));
    const edits = splitLines(after ?? "").flatMap((text, index): Edit[] =>
      earlier.has(text) ? [] : [{ oldStart: 1, oldLines: 0, newStart: index + 1, newLines: 1 }],
    );
    return { ...source, before, after, edits, added: edits.length, removed: 0 };
  });
}
