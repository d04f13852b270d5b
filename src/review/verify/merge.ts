// Merges duplicate candidates into the strongest of them.
import { isDuplicateCandidate, overlaps } from "../../core/identity.js";
import { groupBy, uniqueBy } from "../../support/lists.js";
import { byPlace, bySeverity, type Candidate, type Judged, placesOf } from "../candidate.js";

/** A candidate, before or after its verdict. */
type Claim = Candidate & Partial<Pick<Judged, "verdict" | "proof">>;

/**
 * Merges only what is plainly the same claim on the same line. One line can have two bugs and a
 * wrong merge would lose one, so every doubtful pair is left to the verifier's `sameAs`.
 */
export function mergeDuplicates(candidates: readonly Candidate[]): Candidate[] {
  const byFile = groupBy(candidates.toSorted(bySeverity), ({ anchor }) => anchor.file);
  return [...byFile.values()].flatMap(mergeWithinFile).sort(byPlace);
}

function mergeWithinFile(strongestFirst: Candidate[]): Candidate[] {
  const leaders: Candidate[] = [];
  for (const candidate of strongestFirst) {
    const index = leaders.findIndex((leader) => isDuplicateCandidate(leader, candidate));
    const leader = leaders[index];
    if (leader) leaders[index] = mergeInto(leader, candidate);
    else leaders.push(candidate);
  }
  return leaders;
}

/**
 * Merges a duplicate into the leader, which gains its places. A confirmed leader takes nothing from
 * an unconfirmed duplicate that could make it block.
 */
export function mergeInto<T extends Claim>(leader: T, duplicate: Claim): T {
  const places = [...leader.also, ...placesOf(duplicate)].filter(
    (place) => !overlaps(place, leader.anchor),
  );
  const isDoubtful = leader.verdict === "confirmed" && duplicate.verdict !== "confirmed";
  const members = [{ ...duplicate, merged: [] }, ...duplicate.merged];
  return {
    ...leader,
    ...(duplicate.proof?.reproduced && !leader.proof?.reproduced && { proof: duplicate.proof }),
    rule: isDoubtful ? leader.rule : stricterRule(leader, duplicate),
    earlierDismissal: leader.earlierDismissal ?? duplicate.earlierDismissal,
    also: uniqueBy(places, ({ file, line, side }) => `${side}:${line}:${file}`),
    merged: [...leader.merged, ...(isDoubtful ? members.map(withoutPromotions) : members)],
  };
}

function stricterRule(leader: Candidate, duplicate: Candidate): Candidate["rule"] {
  const addsHardBlocker = duplicate.rule?.hardBlocker && !leader.rule?.hardBlocker;
  return addsHardBlocker ? duplicate.rule : (leader.rule ?? duplicate.rule);
}

function withoutPromotions(claim: Candidate): Candidate {
  return { ...claim, cascade: undefined, taintSource: undefined };
}
