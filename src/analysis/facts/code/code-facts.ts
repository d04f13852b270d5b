import { addedLines } from "../../../core/changed-lines.js";
import { unique } from "../../../core/lists.js";
import { type ChangeMap, cap } from "../../../core/map.js";
import { enclosingSpan } from "../../../core/outline.js";
import type { Subject } from "../../subject.js";
import { outlineOf } from "../../syntax/outline.js";

export interface CodeFacts extends Pick<ChangeMap, "symbols" | "definitions" | "predicates"> {
  /** Up to three touched symbols of each file. */
  touched: Map<string, string[]>;
  /** How many other files use each changed file. */
  consumers: Map<string, number>;
  notes: string[];
}

export async function codeFacts(subject: Subject): Promise<CodeFacts> {
  const touched = new Map<string, string[]>();
  for (const source of subject.reviewed) {
    const outline = await outlineOf(source.path, source.after ?? "");
    const names = addedLines(source).flatMap(
      ({ line }) => enclosingSpan(outline, line)?.name ?? [],
    );
    touched.set(source.path, unique(names).slice(0, 3));
  }
  const none = cap([], 0);
  const notes = ["Callers were not traced."];
  return {
    symbols: none,
    definitions: none,
    predicates: none,
    touched,
    consumers: new Map(),
    notes,
  };
}
