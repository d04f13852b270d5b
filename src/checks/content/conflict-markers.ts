// GIT-01: finds conflict markers that were left in a file after a merge.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource } from "../../core/change.js";
import { addedLines } from "../../core/changed-lines.js";
import type { Hit } from "../../core/check.js";
import { isProsePath, isSamplePath, isTestPath } from "../../core/path-kinds.js";
import { splitLines } from "../../support/text.js";
import type { Check } from "../check.js";
import { isProgramPath, viewsOf } from "./lexer.js";

/**
 * Matches the first or last line of a conflict. The middle marker, `=======`, is ignored because it
 * also underlines headings. `SEARCH` and `REPLACE` are excluded because they mark the edit blocks
 * of coding agents.
 */
const MARKER = /^(?:<{7}|>{7})(?: (?!SEARCH\b|REPLACE\b)\S|$)/m;
const FENCE = /^\s*(```|~~~)/;

export const conflictMarkers: Check<AnalysisInput> = {
  id: "GIT-01",
  title: "Conflict markers",
  owner: "line-scan",
  category: "correctness",
  run: ({ sources }) => sources.filter(hasConflictMarker).flatMap(conflictsIn),
};

export function hasConflictMarker({ after = "" }: ChangedSource): boolean {
  return MARKER.test(after);
}

function conflictsIn(source: ChangedSource): Hit[] {
  const file = source.path;
  const markers = addedLines(source).filter(({ text }) => MARKER.test(text));
  const openers = markers.filter(({ text }) => text.startsWith("<"));
  const isWhole = openers.length > 0 && openers.length < markers.length;
  // Outside source code, a lone `>>>>>>>` is more often a deeply nested quotation than a marker.
  const suspects = openers.length > 0 || !isProgramPath(file) ? openers : markers;

  const isQuoted = quotedLines(source);
  const isProvable = isProgramPath(file) ? !isFixture(file) : isWhole && !isTestData(file);
  const [first, ...others] = isProvable ? suspects.filter(({ line }) => !isQuoted(line)) : [];
  if (!first) {
    const summary = "What may be a conflict marker left from a merge";
    return suspects.map(({ line }) => ({ kind: "lead", file, line, summary }));
  }
  return [
    {
      kind: "finding",
      file,
      line: first.line,
      also: others.map(({ line }) => ({ file, line })),
      summary: "A conflict marker is left from a merge",
      severity: "high",
      why: "Git writes this line around the two sides of a conflict, for a person to resolve.",
      impact: "The file does not parse, or holds both sides of the conflict.",
      fix: "Keep what is right of each side, and delete the markers.",
    },
  ];
}

function isFixture(path: string): boolean {
  return isSamplePath(path) && /fixture|test|snapshot/i.test(path);
}

function isTestData(path: string): boolean {
  return isTestPath(path) || isFixture(path);
}

/** Returns a test for whether a line is only quoted: in a code fence, a literal or a comment. */
function quotedLines(source: ChangedSource): (line: number) => boolean {
  if (!isProsePath(source.path)) {
    const bare = splitLines(viewsOf(source).bare);
    return (line) => !MARKER.test(bare[line - 1] ?? "");
  }
  let isFenced = false;
  const fenced = splitLines(source.after ?? "").map((text) => {
    if (FENCE.test(text)) isFenced = !isFenced;
    return isFenced;
  });
  return (line) => fenced[line - 1] === true;
}
