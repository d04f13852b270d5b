import type { ChangedSource } from "../../../../core/change.js";
import { addedLines, removedLines } from "../../../../core/changed-lines.js";

/** Tells whether the change removes a line like this one anywhere, so that it is not new. */
export function removedAnywhere(sources: readonly ChangedSource[]): (text: string) => boolean {
  return lookUp(() => sources.flatMap(removedLines).map(({ text }) => text));
}

/** Tells whether the change adds a line like this one anywhere, so that it is not gone. */
export function addedAnywhere(sources: readonly ChangedSource[]): (text: string) => boolean {
  return lookUp(() => sources.flatMap(addedLines).map(({ text }) => text));
}

/** Most changes never ask, so the lines are gathered at the first question. */
function lookUp(gather: () => string[]): (text: string) => boolean {
  let known: Set<string> | undefined;
  return (text) => {
    known ??= new Set(gather().map(withoutLayout));
    return known.has(withoutLayout(text));
  };
}

/** Leaves out what a formatter changes: spaces, the kind of quote, a closing comma or semicolon. */
function withoutLayout(text: string): string {
  return text
    .replace(/[ \t]+/g, "")
    .replaceAll("'", '"')
    .replace(/[;,]$/, "");
}
