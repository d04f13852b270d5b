// A finding can stand for duplicates on other lines. Its dismissal must silence those too.
import type { Snapshot } from "../../core/snapshot.js";
import { isDefect } from "../../core/vocabulary.js";
import { type Candidate, type Discarded, type Judged, membersOf, sift } from "../candidate.js";
import { dismissedBefore } from "../find/suppress.js";
import { mergeDuplicates } from "./merge.js";
import type { Ruling } from "./rulings.js";

/** The dropped claims that a person has dismissed, each once. */
export function dismissedAmong(snapshot: Snapshot, dropped: readonly Discarded[]): Candidate[] {
  const claims = dropped.flatMap(({ candidate }) => candidate ?? []);
  return mergeDuplicates(claims.filter((claim) => dismissedBefore(snapshot, claim)));
}

/** Drops each claim to which a verifier gave the root cause of a dismissed one. */
export function withoutRestatements(
  snapshot: Snapshot,
  standing: Judged[],
  rulings: readonly Ruling[],
): { kept: Judged[]; dropped: Discarded[] } {
  const twins = new Map(rulings.map(({ candidate, sameAs }) => [candidate.anchor, sameAs]));
  return sift(standing, (judged) =>
    membersOf(judged)
      .flatMap(({ anchor }) => twins.get(anchor) ?? [])
      // To dismiss a remark on quality is not to accept a bug.
      .filter((twin) => isDefect(twin.category) || !isDefect(judged.category))
      .map((twin) => dismissedBefore(snapshot, twin))
      .find(Boolean),
  );
}
