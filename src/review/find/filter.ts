// Filters finders' claims by scope, confidence, suppressions and cap before they are verified.
import type { Snapshot } from "../../core/snapshot.js";
import type { AnchoredClaim } from "../../core/task.js";
import { isInSpec } from "../answers/spec-source.js";
import {
  bySeverity,
  type Candidate,
  type DropReason,
  partitionCandidates,
  placesOf,
  type FilteredCandidates,
} from "../candidate.js";
import { LEVEL_PLANS } from "../plan/levels.js";
import { brokenPart } from "../rules/broken-part.js";
import { mergeDuplicates } from "../verify/merge.js";
import type { Pass } from "./pass.js";
import { suppression } from "./suppress.js";

const MIN_SECURITY_CONFIDENCE = 8;

/**
 * Drops the claims that code can rule out and merges duplicates, so that no verifier is paid for
 * them.
 */
export function filterCandidates(snapshot: Snapshot, passes: readonly Pass[]): FilteredCandidates {
  const isInScope = scopeTest(snapshot);
  const dropReasonOf = (candidate: Candidate): DropReason | undefined => {
    if (!isInScope(candidate)) {
      return { by: "scope", reason: "None of its places is in the change" };
    }
    return lowConfidence(snapshot, candidate) ?? suppression(snapshot, candidate);
  };

  const filtered = passes.map((pass) => {
    const claims = pass.result?.claims ?? [];
    const eligible = partitionCandidates(
      claims.map((claim) => candidateOf(claim, pass)),
      dropReasonOf,
    );
    const { kept, dropped } = withinCap(eligible.kept, pass.cap);
    const unplaced =
      pass.result?.dropped.map(({ claimed: _, ...row }) => ({ ...row, source: pass.name })) ?? [];
    return { kept, dropped: [...unplaced, ...eligible.dropped, ...dropped] };
  });
  return {
    kept: mergeDuplicates(filtered.flatMap(({ kept }) => kept)),
    dropped: filtered.flatMap(({ dropped }) => dropped),
  };
}

/** A claim may cite only the rules and leads that its finder was given. */
function candidateOf(claim: AnchoredClaim, pass: Pass): Candidate {
  const rule = pass.rules.find(({ id }) => id === claim.rule);
  return {
    ...claim,
    rule: rule && {
      id: rule.id,
      source: rule.source,
      text: brokenPart(rule, claim),
      hardBlocker: rule.hardBlocker,
    },
    lead: pass.leads.find(({ id }) => id === claim.lead)?.id,
    source: pass.name,
    origin: "finder",
    merged: [],
    notes: [],
  };
}

function scopeTest(snapshot: Snapshot): (candidate: Candidate) => boolean {
  const { change, fileSet } = snapshot;
  const reviewed = new Set(fileSet.reviewed);
  const changed = new Set(change.files.map(({ path }) => path));
  return (candidate) => {
    if (candidate.category === "spec" && isInSpec(candidate.anchor, snapshot)) return true;
    // Finders do not read lockfiles, but a finding about a dependency may point at one.
    const files = candidate.category === "dependency" ? changed : reviewed;
    return candidate.lead !== undefined || placesOf(candidate).some(({ file }) => files.has(file));
  };
}

function lowConfidence(
  { settings }: Snapshot,
  { category, confidence, rule }: Candidate,
): DropReason | undefined {
  const applies =
    LEVEL_PLANS[settings.level].stance === "strict" && category === "security" && !rule;
  if (!applies || confidence === undefined || confidence >= MIN_SECURITY_CONFIDENCE) {
    return undefined;
  }
  const reason = `Confidence ${confidence}; at level ${settings.level} a security finding needs ${MIN_SECURITY_CONFIDENCE}`;
  return { by: "confidence", reason };
}

/**
 * Keeps a finder's strongest `cap` candidates. Those for a rule or a lead were asked for, so they
 * do not count.
 */
function withinCap(candidates: Candidate[], cap: number): FilteredCandidates {
  const counted = candidates.filter(({ rule, lead }) => !rule && !lead);
  const over = new Set(counted.toSorted(bySeverity).slice(cap));
  const dropReason: DropReason = {
    by: "cap",
    reason: `Its finder gave more than ${cap} candidates`,
  };
  return partitionCandidates(candidates, (candidate) =>
    over.has(candidate) ? dropReason : undefined,
  );
}
