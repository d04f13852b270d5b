import type { Snapshot } from "../../core/snapshot.js";
import { isAtLeast, isDefect, SEVERITIES, type Severity } from "../../core/vocabulary.js";
import { type Judged, membersOf, placesOf } from "../candidate.js";
import { isCombined, LEVEL_PLANS } from "../plan/levels.js";
import { shows } from "../plan/shard-facts.js";
import { blocks } from "./gate.js";

/** A move gives the severity that a finding should have and why, or nothing if it does not apply. */
type Move = (judged: Judged, snapshot: Snapshot) => [Severity, string] | undefined;

const COUNTED = /\d|\b(once|twice|two|three|four|five|six|seven|eight|nine|ten|per)\b/i;
/** How far from a site's first line a cited line is still part of it. */
const DISPATCH_REACH = 20;

/** In order: each sees the severity that the one before left. */
const MOVES: Move[] = [peerGap, untracedSource, uncountedCost, cascade, narrowing, precedents];

/** These lower a finding for how its finder filled in a field, and not for what the code does. */
const MOVES_BY_TAG: Move[] = [untracedSource, uncountedCost];

/**
 * Code settles a severity from the finder's proposal, and notes each move on the finding. A tag
 * never decides the gate: where the finding blocks without the moves by tag, they are left out.
 */
export function settleSeverity(snapshot: Snapshot, proposed: Judged): Judged {
  // A check states its own severity, and an earlier run has settled its findings already.
  if (proposed.origin !== "finder") return applyMoves([narrowing], proposed, snapshot);
  const settled = applyMoves(MOVES, proposed, snapshot);
  const others = MOVES.filter((move) => !MOVES_BY_TAG.includes(move));
  const untagged = applyMoves(others, proposed, snapshot);
  const isExcused =
    wouldBlock(untagged.severity, snapshot) && !wouldBlock(settled.severity, snapshot);
  return isExcused ? untagged : settled;
}

/** Judged as if confirmed, since a later proof may confirm it. */
function wouldBlock(severity: Severity, { settings }: Snapshot): boolean {
  return blocks({ verdict: "confirmed", severity }, settings.failOn);
}

function applyMoves(moves: Move[], proposed: Judged, snapshot: Snapshot): Judged {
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

/** A gap beside a peer has a least severity. One that the finder rated higher keeps its rating. */
function peerGap(judged: Judged, snapshot: Snapshot): ReturnType<Move> {
  if (!isPeerGap(judged, snapshot)) return undefined;
  const isWeighty = ["event", "guard", "stored-field"].includes(judged.invariant ?? "");
  const base = isWeighty ? "medium" : "low";
  const gap = `a peer's ${isWeighty ? judged.invariant : "invariant"} is missing`;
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
        ({ file, line }) => file === place.file && Math.abs(line - place.line) <= DISPATCH_REACH,
      ),
  );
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

function precedents(judged: Judged, snapshot: Snapshot): ReturnType<Move> {
  const troubled = (snapshot.map.history?.precedents.items ?? []).filter(
    ({ file, start, end, fixedBy }) =>
      fixedBy &&
      placesOf(judged).some(
        (place) => place.file === file && place.line <= end && place.endLine >= start,
      ),
  );
  const commits = new Set(troubled.map(({ commit }) => commit));
  const severity = stepped(judged.severity, 1);
  const startsToBlock = wouldBlock(severity, snapshot) && !wouldBlock(judged.severity, snapshot);
  if (commits.size < 2 || startsToBlock) return undefined;
  return [severity, `${commits.size} earlier changes to these lines needed a fix`];
}
