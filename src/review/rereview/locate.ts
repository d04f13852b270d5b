// Finds the code of an earlier finding in today's trees.
// A fault can be cured away from its own lines. Names alone decide what bears on it, since a wrong
// guess costs one verdict, while a missed cure would block for good.
import type { Revisited } from "../../core/baseline.js";
import { type Edit, enclosingSpan, type Span } from "../../core/change.js";
import type { Anchor, Finding, Place } from "../../core/finding.js";
import { similarity } from "../../core/similarity.js";
import type { Snapshot } from "../../core/snapshot.js";
import { anchorAt, frameOf, type Source, squeeze } from "../anchor.js";
import { findQuote, locateQuote, type SourceLookup } from "../answers/quote.js";

const MIN_SIMILARITY = 0.5;
/** Of the files that changed since, this many are read for moved code and for callers. */
export const MAX_FILES_SEARCHED = 50;

export interface LookupContext {
  snapshot: Snapshot;
  /** The files whose patch differs from the last review's. */
  changedFiles: string[];
  /** Holds the files of the earlier findings' places, and `changedFiles`. */
  lookup: SourceLookup;
}

export function follow(finding: Finding, visit: LookupContext): Revisited | undefined {
  const source = visit.lookup(finding.file, finding.side ?? "new");
  const same = source && samePlace(finding, source);
  const anchor = same ?? (source && likeliestPlace(finding, source)) ?? movedAway(finding, visit);
  if (!anchor) return undefined;
  const also = finding.also.flatMap((place) => onItsSide(place, visit) ?? []);
  const changed =
    !same ||
    !hasSameCode(finding, same) ||
    hasChangedPlace(finding, visit) ||
    hasChangedSurroundings(same, source, visit);
  return { finding, anchor, also, changed };
}

export function placesIn(finding: Finding): Place[] {
  return [finding, ...finding.also, ...(finding.evidence ? [finding.evidence] : [])];
}

/** The place with the finding's own fingerprint, wherever it has moved in its file. */
function samePlace(finding: Finding, source: Source): Anchor | undefined {
  const firstLine = squeeze(finding.quote.split("\n", 1)[0] ?? "").replace(/…$/, "");
  const length = finding.quote.split("\n").length - 1;
  return source.lines
    .flatMap((text, index) => (squeeze(text).startsWith(firstLine) ? [index + 1] : []))
    .map((start) => anchorAt(source, { start, end: start + length }))
    .find(({ fingerprint }) => fingerprint === finding.fingerprint);
}

/**
 * Where a finding's code is after an edit: the same quote, else the line most like it. An edited
 * line may be as wrong as before, so code counts as gone only when nothing like it is left.
 */
function likeliestPlace(finding: Finding, source: Source): Anchor | undefined {
  const span = source.outline.find(({ name }) => name === finding.symbol);
  const { start, end } = span ?? { start: 1, end: source.lines.length };
  const quoted = findQuote(source.lines, finding.quote, finding.line);
  if (quoted && quoted.start >= start && quoted.start <= end) return anchorAt(source, quoted);

  let best = { line: start, score: 0 };
  for (let line = start; line <= end; line++) {
    const score = similarity(finding.quote, source.lines[line - 1] ?? "");
    if (score > best.score) best = { line, score };
  }
  const isLeft = span !== undefined || best.score >= MIN_SIMILARITY;
  return isLeft ? anchorAt(source, { start: best.line, end: best.line }) : undefined;
}

function movedAway(finding: Finding, visit: LookupContext): Anchor | undefined {
  return visit.changedFiles.map((file) => onItsSide({ ...finding, file }, visit)).find(Boolean);
}

function onItsSide(place: Place, { lookup }: LookupContext): Anchor | undefined {
  const found = locateQuote(place, lookup);
  return "missing" in found || found.side !== place.side ? undefined : found;
}

function hasSameCode(finding: Finding, anchor: Anchor): boolean {
  const isSameFrame =
    squeeze(finding.frame.lines.join("")) === squeeze(frameOf(anchor).lines.join(""));
  return isSameFrame && anchor.codeHash === finding.codeHash;
}

/** The other places that the finding involves, its verifier's evidence among them. */
function hasChangedPlace(finding: Finding, visit: LookupContext): boolean {
  const isInEditedFile = ({ file }: Place): boolean =>
    file !== finding.file && visit.changedFiles.includes(file);
  const [, ...others] = placesIn(finding);
  return others.some((place) => isInEditedFile(place) || !onItsSide(place, visit));
}

function hasChangedSurroundings(place: Anchor, home: Source, visit: LookupContext): boolean {
  const { snapshot, changedFiles, lookup } = visit;
  if (changedFiles.length > MAX_FILES_SEARCHED) return true;
  const subject = subjectAt(place, home);
  const edits = snapshot.change.files.find(({ path }) => path === home.file)?.edits ?? [];
  const isRelated = (file: string): boolean => {
    if (file !== home.file) {
      // A caller that was cured by taking the call out names the subject only on its old side.
      const sides = [lookup(file, "new"), lookup(file, "old")];
      return sides.some((source) => source && isRelatedFile(subject, source));
    }
    // A removed line never changes, so any edit to its file may be the cure.
    return place.side === "old" || edits.some((edit) => isRelatedEdit(subject, home, edit));
  };
  return changedFiles.some(isRelated);
}

/** The declaration that holds a finding: what others call it, and the names that it uses. */
interface EnclosingDeclaration {
  span?: Span;
  uses: Set<string>;
}

function subjectAt(place: Anchor, home: Source): EnclosingDeclaration {
  const span = enclosingSpan(home.outline, place.line);
  return { span, uses: namesIn(span ? linesOf(home, span) : place.excerpt.lines) };
}

/** Whether another file calls the subject, or declares something that it uses. */
function isRelatedFile(subject: EnclosingDeclaration, { lines, outline }: Source): boolean {
  return calls(lines, subject) || outline.some((span) => subject.uses.has(shortName(span)));
}

/** Whether an edit elsewhere in the subject's file is in a caller, or in something that it uses. */
function isRelatedEdit(subject: EnclosingDeclaration, home: Source, edit: Edit): boolean {
  const last = edit.newStart + Math.max(0, edit.newLines - 1);
  const seen = new Set([subject.span]);
  for (let line = edit.newStart; line <= last; line++) {
    const span = enclosingSpan(home.outline, line);
    if (span && seen.has(span)) continue;
    seen.add(span);
    // A line outside every declaration is mostly an import, which declares the names on it.
    const lines = linesOf(home, span ?? { start: line, end: line });
    const declared = span ? [shortName(span)] : [...namesIn(lines)];
    if (calls(lines, subject) || declared.some((name) => subject.uses.has(name))) return true;
  }
  return false;
}

function calls(lines: string[], { span }: EnclosingDeclaration): boolean {
  return span !== undefined && namesIn(lines).has(shortName(span));
}

function linesOf({ lines }: Source, { start, end }: Pick<Span, "start" | "end">): string[] {
  return lines.slice(start - 1, end);
}

function shortName({ name }: Span): string {
  return name.slice(name.lastIndexOf(".") + 1);
}

function namesIn(lines: string[]): Set<string> {
  return new Set(lines.join("\n").match(/[\p{L}_$][\p{L}\p{N}_$]*/gu));
}
