// Reads the code that briefs quote beside the patch: the bodies of callees, and earlier fixes.
import type { Analysis } from "../../checks/run.js";
import type { AnalysisInput } from "../../core/analysis-input.js";
import {
  type ChangedSource,
  enclosingSpan,
  linesOfEdit,
  type Side,
  type Tree,
} from "../../core/change.js";
import type { ChangeMap, History } from "../../core/map.js";
import { isTestPath } from "../../core/path-kinds.js";
import type { CalleeBody, EarlierFix, Snapshot } from "../../core/snapshot.js";
import { buildHunks } from "../../review/plan/hunks.js";
import type { Run } from "../../store/runs.js";
import { unique } from "../../support/lists.js";
import { splitLines } from "../../support/text.js";
import { maskedView, maskForRun } from "../trees/mask.js";

/** A longer function is named by its first line, and the model can open it. */
const MAX_BODY_LINES = 40;
const MAX_FIX_LINES = 30;
const FIX_CONTEXT = { lines: 2 };
/** A line such as `}` or `return;` is in many edits, and ties none of them to another. */
const MIN_LINE_CHARS = 8;

export async function readRelatedCode(
  run: Run,
  { change, reviewed }: AnalysisInput,
  { map, outlineOf }: Analysis,
  history: History,
): Promise<Pick<Snapshot, "callees" | "earlierFixes">> {
  return {
    callees: await readCallees(map, maskedView(run, change.trees).new, outlineOf),
    earlierFixes: await undoneFixes(history, reviewed, (text) => maskForRun(text, run)),
  };
}

/** The functions that new code outside tests calls. `head` must be masked. */
async function readCallees(
  map: ChangeMap,
  head: Tree,
  outlineOf: Analysis["outlineOf"],
): Promise<CalleeBody[]> {
  const called = map.definitions.items.filter(({ calledFrom }) => !isTestPath(calledFrom));
  const bodies: CalleeBody[] = [];
  for (const [file, text] of await head.read(unique(called.map((each) => each.file)))) {
    const outline = await outlineOf(file, text);
    for (const { line } of called.filter((each) => each.file === file)) {
      const span = enclosingSpan(outline, line);
      if (span?.kind !== "function" || span.end - line >= MAX_BODY_LINES) continue;
      bodies.push({ file, line, lines: splitLines(text).slice(line - 1, span.end) });
    }
  }
  return bodies;
}

/**
 * The parts of earlier fixes that the change may undo: it removes a line that the fix added, or
 * brings back one that the fix removed. A commit's title alone gives a reviewer nothing to check.
 */
async function undoneFixes(
  { fixes = [] }: History,
  sources: readonly ChangedSource[],
  mask: (text: string) => Promise<string>,
): Promise<EarlierFix[]> {
  const undone: EarlierFix[] = [];
  for (const { commit, source: fix } of fixes) {
    const source = sources.find(({ path }) => path === fix.path);
    if (!source) continue;
    const now = netLines(source);
    const edits = fix.edits.filter((edit) => {
      const then = netLines({ ...fix, edits: [edit] });
      const isShort = edit.oldLines + edit.newLines <= MAX_FIX_LINES;
      return isShort && (overlap(then.added, now.removed) || overlap(then.removed, now.added));
    });
    if (edits.length === 0) continue;
    const [before, after] = [await mask(fix.before ?? ""), await mask(fix.after ?? "")];
    // The edits that are left out would show as context, so each of the others stands alone.
    const hunks = edits.flatMap((edit) =>
      buildHunks({ ...fix, before, after, edits: [edit] }, FIX_CONTEXT),
    );
    undone.push({ path: fix.path, date: commit.date, subject: await mask(commit.subject), hunks });
  }
  return undone;
}

/** The lines that edits remove and add, without those that they only move or indent. */
function netLines({
  before = "",
  after = "",
  edits,
}: ChangedSource): Record<"removed" | "added", string[]> {
  const trimmed = (text: string, side: Side): Set<string> => {
    const lines = splitLines(text);
    return new Set(edits.flatMap((edit) => linesOfEdit(lines, edit, side)).map((it) => it.trim()));
  };
  const [removed, added] = [trimmed(before, "old"), trimmed(after, "new")];
  const only = (own: Set<string>, other: Set<string>): string[] =>
    [...own].filter((line) => !other.has(line) && line.length >= MIN_LINE_CHARS);
  return { removed: only(removed, added), added: only(added, removed) };
}

function overlap(some: string[], others: string[]): boolean {
  return some.some((line) => others.includes(line));
}
