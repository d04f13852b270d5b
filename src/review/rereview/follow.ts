// Finds the code of an earlier finding in today's trees.
import type { Revisited } from "../../core/earlier.js";
import type { Anchor, Finding, Place } from "../../core/finding.js";
import type { Snapshot } from "../../core/snapshot.js";
import { anchorAt, frameOf, type Source, squeeze } from "../anchor.js";
import { similarity } from "../../core/similarity.js";
import { findQuote, locate, type SourceLookup } from "../submit/quote.js";
import { isRelatedEdit, isRelatedFile, subjectAt } from "./surroundings.js";

const LEAST_SIMILARITY = 0.5;
/** Of the files that changed since, this many are read for moved code and for callers. */
export const MOST_FILES_SEARCHED = 50;

export interface Visit {
  snapshot: Snapshot;
  /** The files whose patch differs from the last review's. */
  changedFiles: string[];
  /** Holds the files of the earlier findings' places, and `changedFiles`. */
  lookup: SourceLookup;
}

export function follow(finding: Finding, visit: Visit): Revisited | undefined {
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
  const isLeft = span !== undefined || best.score >= LEAST_SIMILARITY;
  return isLeft ? anchorAt(source, { start: best.line, end: best.line }) : undefined;
}

function movedAway(finding: Finding, visit: Visit): Anchor | undefined {
  return visit.changedFiles.map((file) => onItsSide({ ...finding, file }, visit)).find(Boolean);
}

function onItsSide(place: Place, { lookup }: Visit): Anchor | undefined {
  const found = locate(place, lookup);
  return "missing" in found || found.side !== place.side ? undefined : found;
}

function hasSameCode(finding: Finding, anchor: Anchor): boolean {
  const isSameFrame =
    squeeze(finding.frame.lines.join("")) === squeeze(frameOf(anchor).lines.join(""));
  return isSameFrame && anchor.codeHash === finding.codeHash;
}

/** The other places that the finding involves, its verifier's evidence among them. */
function hasChangedPlace(finding: Finding, visit: Visit): boolean {
  const isInEditedFile = ({ file }: Place): boolean =>
    file !== finding.file && visit.changedFiles.includes(file);
  const [, ...others] = placesIn(finding);
  return others.some((place) => isInEditedFile(place) || !onItsSide(place, visit));
}

function hasChangedSurroundings(place: Anchor, home: Source, visit: Visit): boolean {
  const { snapshot, changedFiles, lookup } = visit;
  if (changedFiles.length > MOST_FILES_SEARCHED) return true;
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
