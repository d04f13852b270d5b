import { isRestatement } from "../../core/identity.js";
import type { Shard, Snapshot } from "../../core/snapshot.js";
import type { Ask, FinderResult } from "../../core/task.js";
import { idsOf } from "../../support/lists.js";
import { shardPrefix } from "../briefs/context.js";
import { finderInstructions } from "../briefs/finder.js";
import { type Assignment, shareOut } from "../plan/assignment.js";
import { LEVEL_PLANS } from "../plan/levels.js";
import { pathsOf } from "../plan/shard-facts.js";
import { halve } from "../plan/shards.js";
import { whenAll } from "../task-queue.js";

/** An assignment that has ended. A failed one may still have findings that are well formed. */
export interface Pass extends Assignment {
  result?: FinderResult;
  failure?: string;
}

/** Runs first-pass finders and follow-up passes alike. One that is too large is halved. */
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

    const halves = settled.tooLarge ? halve(shard) : undefined;
    if (!halves) {
      const result = settled.salvage && withFirstAttempt(settled.salvage, settled.beforeCorrection);
      return [{ ...assignment, result, failure: settled.reason }];
    }
    const shares = shareOut(halves, rules, leads);
    return whenAll(shares.map((duties) => run({ ...assignment, ...duties })));
  }

  return whenAll(assignments.map(run));
}

/**
 * Puts back what a correction left out, since a model may send only the part that it mended. A
 * placed claim goes on to a verifier. An unplaced one was withdrawn, and is only listed.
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
  // A claim that only the correction misquotes has its place from the first answer.
  const unplaced = corrected.dropped.filter(
    (row) => !claims.some(({ summary }) => summary === row.summary),
  );
  return {
    ...corrected,
    claims: [...corrected.claims, ...claims],
    dropped: [...unplaced, ...withdrawn],
  };
}
