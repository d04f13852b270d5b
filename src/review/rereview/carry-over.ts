import type { Finding } from "../../core/finding.js";
import type { Fixed } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import { isAtLeast, isDefect } from "../../core/vocabulary.js";
import { placeOf } from "../anchor.js";
import type { Discarded, Docket, Judged } from "../candidate.js";
import { settleSeverity } from "../report/severity.js";
import { absorb, isSameClaim, overlaps } from "../verify/merge.js";
import type { Rechecked } from "./recheck.js";

/**
 * Adds the earlier findings last, so that they shift no task's key. Where this run found one again,
 * its new wording is used, unless that would weaken the finding.
 */
export function carryOver(snapshot: Snapshot, docket: Docket, earlier: Rechecked): Docket {
  const standing = [...docket.standing];
  // A check's finding is not handed to the next review, so it cannot stand in for a model's.
  const unmatched = new Set(docket.standing.filter(({ origin }) => origin === "finder"));
  for (const old of earlier.standing) {
    const again = findAgain(old, [...unmatched]);
    if (!again) {
      standing.push(old);
      continue;
    }
    unmatched.delete(again);
    const earlierDismissal = again.earlierDismissal ?? old.earlierDismissal;
    standing[standing.indexOf(again)] = isWeaker(snapshot, again, old)
      ? absorb(old, again)
      : { ...again, earlierDismissal };
  }
  return {
    standing,
    dropped: [...docket.dropped, ...earlier.dropped],
    problems: [...docket.problems, ...earlier.problems],
  };
}

/** The earlier findings that are gone, or that were refuted and that this run did not find again. */
export function fixedRows(snapshot: Snapshot, { refuted }: Rechecked, docket: Docket): Fixed[] {
  const gone = snapshot.rereview?.gone ?? [];
  const cured = refuted.flatMap(({ candidate, summary, reason }) => {
    if (!candidate || docket.standing.some((judged) => isSameClaim(judged, candidate))) return [];
    return [fixedRow({ ...candidate.anchor, summary }, reason)];
  });
  return [...gone.map((finding) => fixedRow(finding, "Its code is gone")), ...cured];
}

/** A dismissed finding that is both carried over and found again is listed once. */
export function withoutEchoes(dropped: Discarded[]): Discarded[] {
  const isCarried = ({ candidate }: Discarded): boolean => candidate?.origin === "earlier";
  const keyOf = ({ file, line, reason }: Discarded): string => `${file}:${line}:${reason}`;
  const foundAgain = new Set(dropped.filter((row) => !isCarried(row)).map(keyOf));
  return dropped.filter((row) => !isCarried(row) || !foundAgain.has(keyOf(row)));
}

/** Wording varies from run to run, so the same kind of claim on the same line is enough. */
function findAgain(old: Judged, found: Judged[]): Judged | undefined {
  const isAlike = (judged: Judged): boolean =>
    overlaps(judged.anchor, old.anchor) && isDefect(judged.category) === isDefect(old.category);
  return found.find((judged) => isSameClaim(judged, old)) ?? found.find(isAlike);
}

function isWeaker(snapshot: Snapshot, again: Judged, old: Judged): boolean {
  if (old.verdict !== "confirmed" && !old.confirmedBefore) return false;
  if (again.verdict !== "confirmed") return true;
  if (old.rule?.hardBlocker && !again.rule?.hardBlocker) return true;
  const severityOf = (judged: Judged): Finding["severity"] =>
    settleSeverity(snapshot, judged).severity;
  return !isAtLeast(severityOf(again), severityOf(old));
}

function fixedRow(at: Omit<Fixed, "reason">, reason: string): Fixed {
  return { ...placeOf(at), fingerprint: at.fingerprint, summary: at.summary, reason };
}
