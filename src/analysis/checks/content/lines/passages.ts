import type { ChangedSource } from "../../../../core/change.js";
import { isSamplePath, isTestPath } from "../../../../core/path-kinds.js";
import { splitLines } from "../../../../core/text.js";
import type { Subject } from "../../../subject.js";

/** Whether a file is a test or a sample, where odd content is often the very point. */
export function isSpecimenPath(path: string): boolean {
  return isTestPath(path) || isSamplePath(path);
}

/** All new text that a model might be shown: changed files, then the texts as if they were added. */
export function passagesOf({ sources, texts }: Subject): ChangedSource[] {
  const told = texts.map(({ name, text }): ChangedSource => {
    const added = splitLines(text).length;
    const edits = [{ oldStart: 1, oldLines: 0, newStart: 1, newLines: added }];
    return { path: name, status: "added", kind: "text", added, removed: 0, edits, after: text };
  });
  return [...sources, ...told].filter((passage) => passage.after && passage.added > 0);
}
