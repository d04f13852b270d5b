// Runs finders on their assignments, and collects their results as passes.
import { isRestatement } from "../../core/identity.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";
import type { Ask, FinderResult } from "../../core/task.js";
import { idsOf } from "../../support/lists.js";
import { shardPrefix } from "../briefs/context.js";
import { finderInstructions } from "../briefs/finder.js";
import type { Assignment } from "../plan/assignment.js";
import { LEVEL_PLANS } from "../plan/levels.js";
import { pathsOf } from "../plan/shard-facts.js";
import { splitAssignment } from "../plan/split.js";
import { whenAll } from "../task-queue.js";

/** A finished assignment. One that failed may still have some well-formed findings. */
export interface Pass extends Assignment {
  result?: FinderResult;
  failure?: string;
}

/**
 * Runs the finders of any pass. A task that is too large for the model is split in two and
 * retried.
 */
export function runFinders(
  snapshot: Snapshot,
  ask: Ask,
  assignments: readonly Assignment[],
): Pass[] | undefined {
  const prefixes = new Map<Shard, string>();

  function run(assignment: Assignment): Pass[] | undefined {
    const { name, angles, shard, rules, leads, candidates = [] } = assignment;
    const prefix = prefixes.get(shard) ?? shardPrefix(snapshot, shard);
    prefixes.set(shard, prefix);
    const settled = ask({
      role: "finder",
      name,
      angles,
      prefix,
      instructions: finderInstructions(snapshot, assignment),
      expected: { files: pathsOf(shard), rules: idsOf(rules), leads: idsOf(leads), candidates },
      browses: LEVEL_PLANS[snapshot.settings.level].browses,
    });
    if (!settled) return undefined;
    if (settled.ok) {
      return [
        { ...assignment, result: withFirstAttempt(settled.result, settled.beforeCorrection) },
      ];
    }

    const smaller = settled.tooLarge ? splitAssignment(assignment) : undefined;
    if (!smaller) {
      const result = settled.salvage && withFirstAttempt(settled.salvage, settled.beforeCorrection);
      return [{ ...assignment, result, failure: settled.reason }];
    }
    return whenAll(smaller.map(run));
  }

  return whenAll(assignments.map(run));
}

/**
 * Restores the claims that a corrected answer left out, since a model may send only the part that
 * it corrected. A claim whose quote was found goes on to a verifier. One whose quote was not found
 * counts as withdrawn, and is only listed as dropped.
 */
export function withFirstAttempt(
  corrected: FinderResult,
  first: FinderResult | undefined,
): FinderResult {
  if (!first) return corrected;
  const claims = first.claims.filter(
    (claim) =>
      !corrected.claims.some((again) =>
        isRestatement(again, { ...claim, fingerprint: claim.anchor.fingerprint }),
      ),
  );
  const repeated = [
    ...corrected.claims.map(({ anchor, summary }) => ({ ...anchor, summary })),
    ...corrected.dropped,
  ];
  const withdrawn = first.dropped
    .filter(
      ({ file, line, summary }) =>
        !repeated.some(
          (row) => row.summary === summary || (row.file === file && row.line === line),
        ),
    )
    .map(({ claimed: _, ...row }) => ({
      ...row,
      reason: `${row.reason}, and the finder withdrew it`,
    }));
  // If only the correction misquotes a claim, the version from the first answer is used.
  const unplaced = corrected.dropped.filter(
    (row) => !claims.some(({ summary }) => summary === row.summary),
  );
  return {
    ...corrected,
    claims: [...corrected.claims, ...claims],
    dropped: [...unplaced, ...withdrawn],
  };
}
