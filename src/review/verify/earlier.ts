// Running again never turns the gate green by luck: an earlier finding stays open until a verifier
// refutes it on changed code, or its code is gone.
import type { Revisited } from "../../core/earlier.js";
import type { Finding } from "../../core/finding.js";
import type { Report } from "../../core/report.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { Ask } from "../../core/task.js";
import { isAtLeast, isDefect } from "../../core/vocabulary.js";
import { placeOf } from "../anchor.js";
import { type Candidate, type Discarded, type Docket, type Judged, sift } from "../candidate.js";
import { suppression } from "../find/suppress.js";
import { LEVEL_PLANS } from "../plan/levels.js";
import { absorb, isSameClaim, overlaps } from "./merge.js";
import { hear } from "./rulings.js";
import { judge, problemsOf, unverified } from "./verify.js";

export type Fixed = NonNullable<Report["rereview"]>["fixed"][number];

const CARRIED_NOTE = "Still open from an earlier review";

/** Sends the earlier findings whose code changed back to a verifier. The others stand as they were. */
export function recheck(snapshot: Snapshot, ask: Ask): (Docket & { fixed: Fixed[] }) | undefined {
  const { open = [], gone = [] } = snapshot.rereview ?? {};
  const { kept, dropped } = sift(open.map(carriedClaim), (claim) => suppression(snapshot, claim));
  const canVerify = snapshot.settings.model && LEVEL_PLANS[snapshot.settings.level].stance;
  const doubtful = canVerify ? kept.filter(({ verdict }) => verdict === "unverified") : [];
  const rulings = hear(snapshot, ask, {
    name: "recheck",
    stance: "recheck",
    candidates: doubtful,
    settled: [],
  });
  if (!rulings) return undefined;

  const refuted = rulings.filter(({ verdict }) => verdict?.verdict === "refuted");
  return {
    standing: [
      ...kept.filter((claim) => !doubtful.includes(claim)),
      ...rulings.flatMap((ruling) => judge(ruling) ?? []),
    ],
    dropped,
    problems: problemsOf(rulings),
    fixed: [
      ...gone.map((finding) => fixedRow(finding, finding.summary, "Its code is gone")),
      ...refuted.map(({ candidate, verdict }) =>
        fixedRow(candidate.anchor, candidate.summary, verdict?.reason ?? ""),
      ),
    ],
  };
}

/**
 * Adds the earlier findings last, so that they shift no task's key. Where this run found one again,
 * its new wording is used, unless that would weaken the finding.
 */
export function carryOver(docket: Docket, earlier: Docket): Docket {
  const standing = [...docket.standing];
  const unmatched = new Set(docket.standing);
  for (const old of earlier.standing) {
    const again = findAgain(old, [...unmatched]);
    if (!again) {
      standing.push(old);
      continue;
    }
    unmatched.delete(again);
    if (isWeaker(again, old)) standing[standing.indexOf(again)] = absorb(old, again);
  }
  return {
    standing,
    dropped: [...docket.dropped, ...earlier.dropped],
    problems: [...docket.problems, ...earlier.problems],
  };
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

function isWeaker(again: Judged, old: Judged): boolean {
  if (old.verdict !== "confirmed") return false;
  const losesRule = old.rule?.hardBlocker && !again.rule?.hardBlocker;
  const losesSeverity = again.narrowed !== undefined || !isAtLeast(again.severity, old.severity);
  return again.verdict !== "confirmed" || losesRule || losesSeverity;
}

function carriedClaim({ finding, anchor, also, changed }: Revisited): Judged {
  const {
    summary,
    why,
    impact,
    fix,
    intent,
    severity,
    category,
    slug,
    confidence,
    source,
    rule,
    section,
    safe,
  } = finding;
  const claim: Candidate = {
    summary,
    why,
    impact,
    fix,
    intent,
    severity,
    category,
    slug,
    confidence,
    source,
    rule,
    section,
    safe,
    anchor,
    also,
    suggestion: changed ? undefined : finding.suggestion,
    origin: "earlier",
    merged: [],
    notes: [...finding.notes.filter((note) => note !== CARRIED_NOTE), CARRIED_NOTE],
  };
  if (changed)
    return unverified(claim, "Its code has changed, and no verifier has looked at it since");
  const { verdict, verification, evidence } = finding;
  return { ...claim, verdict, verification, evidence };
}

function fixedRow(
  at: Pick<Finding, "file" | "line" | "quote" | "side" | "fingerprint">,
  summary: string,
  reason: string,
): Fixed {
  return { ...placeOf(at), fingerprint: at.fingerprint, summary, reason };
}
