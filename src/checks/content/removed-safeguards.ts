// DEL-01: finds small edits that remove a guard, lock, cleanup, await or authorisation check.
import type { AnalysisInput } from "../../core/analysis-input.js";
import type { ChangedSource, Edit } from "../../core/change.js";
import type { Hit } from "../../core/check.js";
import { splitLines } from "../../support/text.js";
import type { Check } from "../check.js";
import { addedAnywhere, indentOf } from "./changed-text.js";
import { isProgramPath, isTestOrSamplePath, withView } from "./lexer.js";
import {
  isExtracted,
  isRestated,
  type LineIn,
  type NewFunctions,
  newFunctions,
} from "./refactorings.js";
import { CONTROL_FLOW, GUARD, type Safeguard, SAFEGUARDS } from "./safeguard-kinds.js";

/** A longer removal is a rewrite, which a reviewer will notice. Only small ones need a lead. */
const MAX_REMOVED_LINES = 12;

const FUNCTION_HEADER = /^\s*(?:\w+ ){0,3}(?:def|func|fn|function) /;
const ANNOTATION = /^\s*(?:@|#?\[)/;
/** The first name on a line that is called or assigned, which in a header is the declared one. */
const DECLARED_NAME = /\b(?!func\b|function\b|async\b)(\w+)(?: ?[(<]| =)/;
const AWAITED_CALL = /\bawait ([\w$.]+\()/;
/** An argument that guards a route, as in `app.get("/", requireAuth, show)`, with its comma. */
const GUARD_ARGUMENT =
  /(?<=[(,] ?)(?:\w{1,20}\.)?(?:(?:require|check|ensure|verify|is)_?(?:auth(?!or\b)|login|logged|admin|role|permission|token|jwt)\w*|auth(?:enticate\w*|ori[sz]e\w*|Middleware|Required|Guard)?)(?:\([^()]{0,80}\))?,/gi;
const ROUTE = /\.(?:get|post|put|patch|delete|all|use)\(/i;
const MAX_ROUTE_CHARS = 500;

/** Both sides of a file, as lines with no comments or string contents. */
interface Sides {
  before: string[];
  after: string[];
  edits: Edit[];
}

interface Loss {
  line: number;
  name: string;
}

export const removedSafeguards: Check<AnalysisInput> = {
  id: "DEL-01",
  title: "Removed safeguards",
  owner: "removed-behaviour",
  category: "correctness",
  skip: ({ change }) => (change.kind === "tree" ? "an audit has no earlier side" : undefined),
  run({ reviewed }) {
    const programs = reviewed.filter(
      ({ path }) => isProgramPath(path) && !isTestOrSamplePath(path),
    );
    const hasMoved = addedAnywhere(programs);
    const helpers = newFunctions(programs);
    return programs
      .filter(({ status, removed }) => status !== "deleted" && removed > 0)
      .flatMap((source) =>
        lossesOf(source, hasMoved, helpers).map(
          ({ line, name }): Hit => ({
            kind: "lead",
            file: source.path,
            line,
            side: "old",
            summary: `The change removes ${name}, and adds none in its place`,
          }),
        ),
      );
  },
};

function lossesOf(
  source: ChangedSource,
  hasMoved: (text: string) => boolean,
  helpers: NewFunctions,
): Loss[] {
  const { before = "", after = "", edits } = withView("bare", source);
  const sides = { before: splitLines(before), after: splitLines(after), edits };
  const written = splitLines(source.before ?? "");
  const reduced = SAFEGUARDS.filter((safeguard) => netChange(safeguard, sides, edits) < 0);

  const lossesIn = (edit: Edit, safeguard: Safeguard): Loss[] =>
    indexes(edit.oldStart, edit.oldLines)
      .filter((index) => safeguard.isAt(sides.before, index))
      .filter((index) => !hasMoved(written[index] ?? "") && !isRemovedWithOwner(sides, edit, index))
      .map((index) => ({ lines: sides.before, index }))
      .filter(
        (line) => safeguard !== GUARD || !isRestated(line, addedInBlock(sides, edit, line.index)),
      )
      .filter((line) => !isExtracted(safeguard, line, addedBy(sides, edit), helpers))
      .map(({ index }) => ({ line: index + 1, name: safeguard.name }));

  return edits
    .filter((edit) => edit.oldLines <= MAX_REMOVED_LINES)
    .flatMap((edit) => {
      const lost = reduced.filter((safeguard) => netChange(safeguard, sides, [edit]) < 0);
      const losses = lost.flatMap((safeguard) => lossesIn(edit, safeguard));
      return [
        ...losses.slice(0, 1),
        ...droppedAwaits(sides, edit),
        ...unguardedRoutes(sides, edit),
      ];
    });
}

function indexes(firstLine: number, length: number): number[] {
  return Array.from({ length }, (_, offset) => firstLine - 1 + offset);
}

/** Counts the safeguards of this kind that the edits add, minus those that they remove. */
function netChange(safeguard: Safeguard, { before, after }: Sides, edits: Edit[]): number {
  const added = edits.flatMap((edit) => indexes(edit.newStart, edit.newLines));
  const removed = edits.flatMap((edit) => indexes(edit.oldStart, edit.oldLines));
  return (
    added.filter((index) => safeguard.isAt(after, index)).length -
    removed.filter((index) => safeguard.isAt(before, index)).length
  );
}

function addedText({ after }: Sides, { newStart, newLines }: Edit): string[] {
  return after.slice(newStart - 1, newStart - 1 + newLines);
}

function addedBy({ after }: Sides, { newStart, newLines }: Edit): LineIn[] {
  return indexes(newStart, newLines).map((index) => ({ lines: after, index }));
}

/** The lines that are added by the edit that removes a line, or by another edit in its block. */
function addedInBlock(sides: Sides, own: Edit, index: number): LineIn[] {
  const depth = indentOf(sides.before[index] ?? "");
  const isInBlock = ({ oldStart }: Edit): boolean =>
    sides.before
      .slice(Math.min(index, oldStart - 1), Math.max(index, oldStart - 1))
      .every((line) => line.trim() === "" || indentOf(line) >= depth);
  return sides.edits
    .filter((edit) => edit === own || isInBlock(edit))
    .flatMap((edit) => addedBy(sides, edit));
}

/** Whether the edit also removes what the line protected: its function, or the value it tests. */
function isRemovedWithOwner(sides: Sides, edit: Edit, index: number): boolean {
  const line = sides.before[index] ?? "";
  const above = sides.before.slice(edit.oldStart - 1, index);
  const below = sides.before.slice(index + 1, edit.oldStart - 1 + edit.oldLines);
  if (FUNCTION_HEADER.test(line)) return true;
  const owners = ANNOTATION.test(line)
    ? below.filter((text) => !ANNOTATION.test(text))
    : above.filter((text) => encloses(text, line) || assignsWhatIsUsed(text, line));
  const added = addedText(sides, edit).join("\n");
  return owners.some((owner) => {
    const name = DECLARED_NAME.exec(owner)?.[1];
    return name === undefined ? added === "" : !added.includes(name);
  });
}

function encloses(header: string, line: string): boolean {
  return indentOf(header) < indentOf(line) && !CONTROL_FLOW.test(header);
}

function assignsWhatIsUsed(earlier: string, line: string): boolean {
  const name = /\b(\w+) :?= /.exec(earlier)?.[1];
  return name !== undefined && line.split(/\W+/).includes(name);
}

/** Finds calls that the edit keeps, but no longer awaits or returns. */
function droppedAwaits(sides: Sides, edit: Edit): Loss[] {
  const added = addedText(sides, edit);
  if (added.some((text) => /\bawait\b/.test(text))) return [];
  return indexes(edit.oldStart, edit.oldLines).flatMap((index) => {
    const call = AWAITED_CALL.exec(sides.before[index] ?? "")?.[1];
    const isKept = call && added.some((text) => text.includes(call) && !/\breturn\b/.test(text));
    return isKept ? [{ line: index + 1, name: "an await" }] : [];
  });
}

/** Finds routes whose only change is that a guard argument was removed. */
function unguardedRoutes(sides: Sides, edit: Edit): Loss[] {
  const packed = (text: string): string => text.replace(/\s+/g, "");
  const added = new Set(addedText(sides, edit).map(packed));
  return indexes(edit.oldStart, edit.oldLines).flatMap((index) => {
    const line = sides.before[index] ?? "";
    if (!ROUTE.test(line) || line.length > MAX_ROUTE_CHARS) return [];
    if (added.has(packed(line))) return [];
    const shorter = [...line.matchAll(GUARD_ARGUMENT)].map(([guard]) => line.replace(guard, ""));
    const isKept = [...shorter, line.replace(GUARD_ARGUMENT, "")].some((text) =>
      added.has(packed(text)),
    );
    return isKept ? [{ line: index + 1, name: "an authorisation check" }] : [];
  });
}
