// Adjusts the severity that a finder proposed, by fixed rules.
import type { Snapshot } from "../../core/snapshot.js";
import { isAtLeast, isDefect, SEVERITIES, type Severity } from "../../core/vocabulary.js";
import { type Judged, membersOf, placesOf } from "../candidate.js";
import { isCombinedPass, LEVEL_PLANS } from "../plan/levels.js";
import { shows } from "../plan/shard-facts.js";
import { blocks } from "./gate.js";

/**
 * Returns the severity that a finding should have and why, or `undefined` if the rule does not
 * apply.
 */
type Adjustment = (judged: Judged, snapshot: Snapshot) => [Severity, string] | undefined;

const COUNTED = /\d|\b(once|twice|two|three|four|five|six|seven|eight|nine|ten|per)\b/i;
/**
 * A cited line belongs to a dispatch site if it is within this many lines of the site's first line.
 */
const MAX_DISPATCH_DISTANCE = 20;

/** These run in order, and each sees the severity that the previous one left. */
const ADJUSTMENTS: Adjustment[] = [
  peerGap,
  untracedSource,
  uncountedCost,
  cascade,
  narrowing,
  precedents,
  ratedHarm,
];

/**
 * Adjusts the finder's severity, and notes each change on the finding. A breach is no smaller for
 * an empty field, so `untracedSource` is left out if it would stop a finding from blocking.
 */
export function adjustSeverity(snapshot: Snapshot, proposed: Judged): Judged {
  // A check sets its own severity, and an earlier run has already adjusted its findings.
  if (proposed.origin !== "finder") {
    return applyAdjustments([narrowing, ratedHarm], proposed, snapshot);
  }
  const adjusted = applyAdjustments(ADJUSTMENTS, proposed, snapshot);
  const others = ADJUSTMENTS.filter((adjust) => adjust !== untracedSource);
  const byCodeOnly = applyAdjustments(others, proposed, snapshot);
  const stopsBlocking =
    wouldBlock(byCodeOnly.severity, snapshot) && !wouldBlock(adjusted.severity, snapshot);
  return stopsBlocking ? byCodeOnly : adjusted;
}

/** Treats the finding as confirmed, since a later proof may confirm it. */
function wouldBlock(severity: Severity, { settings }: Snapshot): boolean {
  return blocks({ verdict: "confirmed", severity }, settings.failOn);
}

function applyAdjustments(adjustments: Adjustment[], proposed: Judged, snapshot: Snapshot): Judged {
  return adjustments.reduce((judged, adjust) => {
    const [severity, why] = adjust(judged, snapshot) ?? [judged.severity];
    if (severity === judged.severity) return judged;
    return {
      ...judged,
      severity,
      notes: [...judged.notes, `From ${judged.severity} to ${severity}: ${why}`],
    };
  }, proposed);
}

function stepped(severity: Severity, steps: number): Severity {
  return SEVERITIES[SEVERITIES.indexOf(severity) - steps] ?? severity;
}

/**
 * Whether a finding says that a file lacks something that its peers have. Only the peers angle asks
 * for `invariant`, so the field is ignored from other finders. From a finder that has other angles
 * too, it counts only in a file that has a peer.
 */
function isPeerGap(judged: Judged, { map, settings }: Snapshot): boolean {
  const finder = LEVEL_PLANS[settings.level].finders.find(({ name }) => name === judged.source);
  if (!judged.invariant || !finder?.angles.includes("peers")) return false;
  const hasPeer = map.peers.items.some(({ file }) => file === judged.anchor.file);
  return finder.angles.length === 1 || hasPeer;
}

/** Raises a gap between peers to a minimum severity. A higher rating by the finder is kept. */
function peerGap(judged: Judged, snapshot: Snapshot): ReturnType<Adjustment> {
  if (!isPeerGap(judged, snapshot)) return undefined;
  const isImportant = ["event", "guard", "stored-field"].includes(judged.invariant ?? "");
  const base = isImportant ? "medium" : "low";
  const gap = `a peer's ${isImportant ? judged.invariant : "invariant"} is missing`;
  const [floor, why]: [Severity, string] = isDispatched(judged, snapshot)
    ? [stepped(base, 1), `${gap}, and the change touches a site that dispatches to it`]
    : [base, gap];
  return isAtLeast(judged.severity, floor) ? undefined : [floor, why];
}

function isDispatched(judged: Judged, { map, shards }: Snapshot): boolean {
  const sites = [
    ...map.predicates.items.flatMap((fact) => fact.sites.items),
    ...map.symbols.items.flatMap((fact) => [...fact.wiring.items, ...fact.callers.items]),
  ];
  return judged.also.some(
    (place) =>
      shards.some((shard) => shows(shard, place)) &&
      sites.some(
        ({ file, line }) =>
          file === place.file && Math.abs(line - place.line) <= MAX_DISPATCH_DISTANCE,
      ),
  );
}

function untracedSource(judged: Judged): ReturnType<Adjustment> {
  const isTraced = membersOf(judged).some(({ taintSource }) => taintSource);
  const isUntraced = judged.category === "security" && judged.severity === "critical" && !isTraced;
  return isUntraced ? ["high", "no source of untrusted input was traced"] : undefined;
}

function uncountedCost({ category, severity, rule, fix, impact }: Judged): ReturnType<Adjustment> {
  if (isDefect(category) || rule || !isAtLeast(severity, "medium")) return undefined;
  return fix && COUNTED.test(impact)
    ? undefined
    : ["low", "it names no replacement with a counted cost"];
}

/**
 * Looks at the merged duplicates too, since the pass that saw the cascade may not be the one whose
 * wording was kept.
 */
function cascade(judged: Judged): ReturnType<Adjustment> {
  const kind = membersOf(judged).find(
    (claim) => claim.cascade && isCombinedPass(claim.source),
  )?.cascade;
  return kind ? ["critical", `it cascades into ${kind.replace("-", " ")}`] : undefined;
}

/** A verifier that rates the harm has already allowed for its own narrowing. */
function narrowing({ narrowed, harm, severity }: Judged): ReturnType<Adjustment> {
  return narrowed && !harm
    ? [stepped(severity, -1), "the verifier found it smaller than claimed"]
    : undefined;
}

/**
 * Keeps the severity in the range that the verifier's rating allows. By default a finding blocks
 * only if finder and verifier both think it serious. Likewise a defect is reduced to a count only
 * if both think it minor.
 */
function ratedHarm({ harm: rating, severity, category }: Judged): ReturnType<Adjustment> {
  if (rating === "real") return ["medium", "the verifier would ask for a fix, not hold the merge"];
  if (!isAtLeast(severity, "medium")) {
    return rating === "serious" ? ["medium", "the verifier would hold the merge"] : undefined;
  }
  if (rating !== "minor") return undefined;
  return [isDefect(category) ? "medium" : "low", "the verifier would let it go"];
}

function precedents(judged: Judged, snapshot: Snapshot): ReturnType<Adjustment> {
  const laterFixed = (snapshot.map.history?.precedents.items ?? []).filter(
    ({ file, start, end, fixedBy }) =>
      fixedBy &&
      placesOf(judged).some(
        (place) => place.file === file && place.line <= end && place.endLine >= start,
      ),
  );
  const commits = new Set(laterFixed.map(({ commit }) => commit));
  const severity = stepped(judged.severity, 1);
  const startsToBlock = wouldBlock(severity, snapshot) && !wouldBlock(judged.severity, snapshot);
  if (commits.size < 2 || startsToBlock) return undefined;
  return [severity, `${commits.size} earlier changes to these lines needed a fix`];
}
