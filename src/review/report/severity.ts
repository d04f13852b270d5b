import type { Snapshot } from "../../core/snapshot.js";
import { isAtLeast, isDefect, SEVERITIES, type Severity } from "../../core/vocabulary.js";
import { type Judged, membersOf, placesOf } from "../candidate.js";
import { LEVEL_PLANS } from "../plan/levels.js";
import { shows } from "../plan/shard-facts.js";
import { isCombined } from "../sources.js";
import { blocks } from "./gate.js";

/** A move gives the severity that a finding should have and why, or nothing if it does not apply. */
type Move = (judged: Judged, snapshot: Snapshot) => [Severity, string] | undefined;

const COUNTED = /\d|\b(once|twice|two|three|four|five|six|seven|eight|nine|ten|per)\b/i;
/** How far from a site's first line a cited line is still part of it. */
const DISPATCH_REACH = 20;

/** In order: each sees the severity that the one before left. */
const MOVES: Move[] = [
  peerInvariant,
  dispatchSite,
  untracedSource,
  uncountedCost,
  cascade,
  narrowing,
  precedents,
];

/** Code settles a severity from the finder's proposal, and notes each move on the finding. */
export function settleSeverity(snapshot: Snapshot, proposed: Judged): Judged {
  // A check states its own severity, and an earlier run has settled its findings already.
  const moves = proposed.origin === "finder" ? MOVES : [narrowing];
  return moves.reduce((judged, move) => {
    const [severity, why] = move(judged, snapshot) ?? [judged.severity];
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
 * Only the peers angle asks for `invariant`; elsewhere the field is a stray word. A finder with
 * other angles too is taken to mean it only in a file that has a peer.
 */
function isPeerGap(judged: Judged, { map, settings }: Snapshot): boolean {
  const finder = LEVEL_PLANS[settings.level].finders.find(({ name }) => name === judged.source);
  if (!judged.invariant || !finder?.angles.includes("peers")) return false;
  const hasPeer = map.peers.items.some(({ file }) => file === judged.anchor.file);
  return finder.angles.length === 1 || hasPeer;
}

function peerInvariant(judged: Judged, snapshot: Snapshot): ReturnType<Move> {
  if (!isPeerGap(judged, snapshot)) return undefined;
  const isWeighty = ["event", "guard", "stored-field"].includes(judged.invariant ?? "");
  return isWeighty
    ? ["medium", `a peer's ${judged.invariant} is missing`]
    : ["low", "a missing peer invariant starts low"];
}

function dispatchSite(judged: Judged, snapshot: Snapshot): ReturnType<Move> {
  if (!isPeerGap(judged, snapshot)) return undefined;
  const { map, shards } = snapshot;
  const sites = [
    ...map.predicates.items.flatMap((fact) => fact.sites.items),
    ...map.symbols.items.flatMap((fact) => [...fact.wiring.items, ...fact.callers.items]),
  ];
  const isDispatched = judged.also.some(
    (place) =>
      shards.some((shard) => shows(shard, place)) &&
      sites.some(
        ({ file, line }) => file === place.file && Math.abs(line - place.line) <= DISPATCH_REACH,
      ),
  );
  return isDispatched
    ? [stepped(judged.severity, 1), "the change touches a site that dispatches to it"]
    : undefined;
}

function untracedSource(judged: Judged): ReturnType<Move> {
  const isTraced = membersOf(judged).some(({ taintSource }) => taintSource);
  const isUntraced = judged.category === "security" && judged.severity === "critical" && !isTraced;
  return isUntraced ? ["high", "no source of untrusted input was traced"] : undefined;
}

function uncountedCost({ category, severity, rule, fix, impact }: Judged): ReturnType<Move> {
  if (isDefect(category) || rule || !isAtLeast(severity, "medium")) return undefined;
  return fix && COUNTED.test(impact)
    ? undefined
    : ["low", "it names no replacement with a counted cost"];
}

/** The pass that saw the cascade need not be the one whose wording the merged finding has. */
function cascade(judged: Judged): ReturnType<Move> {
  const kind = membersOf(judged).find(
    (claim) => claim.cascade && isCombined(claim.source),
  )?.cascade;
  return kind ? ["critical", `it cascades into ${kind.replace("-", " ")}`] : undefined;
}

function narrowing({ narrowed, severity }: Judged): ReturnType<Move> {
  return narrowed
    ? [stepped(severity, -1), "the verifier found it smaller than claimed"]
    : undefined;
}

function precedents(judged: Judged, { map, settings }: Snapshot): ReturnType<Move> {
  const troubled = (map.history?.precedents.items ?? []).filter(
    ({ file, start, end, fixedBy }) =>
      fixedBy &&
      placesOf(judged).some(
        (place) => place.file === file && place.line <= end && place.endLine >= start,
      ),
  );
  const commits = new Set(troubled.map(({ commit }) => commit));
  const severity = stepped(judged.severity, 1);
  // Judged as if confirmed, since a later proof may confirm it.
  const wouldBlock = (level: Severity): boolean =>
    blocks({ verdict: "confirmed", severity: level }, settings.failOn);
  if (commits.size < 2 || (wouldBlock(severity) && !wouldBlock(judged.severity))) return undefined;
  return [severity, `${commits.size} earlier changes to these lines needed a fix`];
}
