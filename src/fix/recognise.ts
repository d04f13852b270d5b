// Whether a later review's finding is one that the run has already, and whether a fix caused it.
import type { Finding, Place } from "../core/finding.js";
import { splitLines } from "../core/text.js";
import { squeeze } from "../review/anchor.js";
import { placesIn } from "../review/rereview/follow.js";
import type { Success } from "./attempt.js";
import type { Docket } from "./docket.js";
import type { LaterReview } from "./script.js";

/** Outside any function, a fault of one kind this near to another is taken to be the same. */
const NEAR_LINES = 5;

/** Pairs a review's findings with the known ones that they repeat: one to one, surest sign first. */
export function recognise(reviewed: Finding[], { report, landed }: Docket): Map<Finding, Finding> {
  const signs: ((found: Finding, known: Finding) => boolean)[] = [
    (found, known) => found.fingerprint === known.fingerprint && found.slug === known.slug,
    (found, known) => found.fingerprint === known.fingerprint,
    // A fix changes the line, and with it the fingerprint. A function can have two faults of one
    // kind, so something more must tie the two.
    (found, known) => isAlike(found, known) && quotesFix(found, fixesOf(known, landed)),
    (found, known) => isAlike(found, known) && found.summary === known.summary,
    (found, known) => isAlike(found, known) && known.triage?.decision === "fixed",
  ];
  const pairs = new Map<Finding, Finding>();
  const unpaired = new Set(report.findings);
  for (const fits of signs) {
    for (const found of reviewed.filter((finding) => !pairs.has(finding))) {
      const twin = [...unpaired].find(
        (known) =>
          known.file === found.file && known.category === found.category && fits(found, known),
      );
      if (!twin) continue;
      pairs.set(found, twin);
      unpaired.delete(twin);
    }
  }
  return pairs;
}

function isAlike(a: Finding, b: Finding): boolean {
  const isNear = a.symbol !== undefined || Math.abs(a.line - b.line) <= NEAR_LINES;
  return a.slug === b.slug && a.symbol === b.symbol && isNear;
}

function fixesOf({ id }: Finding, landed: Success[]): Success[] {
  const curers = landed.flatMap((fix) => (fix.id === id ? (fix.curedBy ?? []) : []));
  return landed.filter((fix) => fix.id === id || curers.includes(fix.id));
}

/** Whether it quotes a line that one of the fixes wrote. */
function quotesFix({ file, quote }: Place, fixes: Success[]): boolean {
  const written = fixes
    .filter(({ files }) => files.includes(file))
    .flatMap(({ patch }) => splitLines(patch).filter((line) => line.startsWith("+")))
    .map((line) => squeeze(line.slice(1)));
  return splitLines(quote).some((line) => /\w/.test(line) && written.includes(squeeze(line)));
}

/** In doubt it is not, so that `undo` and publishing lose no fault of the author's own code. */
export function isInFix(found: Finding, landed: Success[], extent: LaterReview["extent"]): boolean {
  const isEdited = landed.some(({ files }) => files.includes(found.file));
  const isRemovedByFix = isEdited && extent === "edits" && found.side === "old";
  const isInKeptProof = isEdited && landed.some(({ proof }) => proof?.testFile === found.file);
  return (
    isRemovedByFix || isInKeptProof || placesIn(found).some((place) => quotesFix(place, landed))
  );
}
