// Asks a finder that has reached its cap to go on, so that a large change loses no suspicion.
import { isRestatement } from "../../core/identity.js";
import type { Snapshot } from "../../core/snapshot.js";
import type { AnchoredClaim, Ask } from "../../core/task.js";
import { paragraphs } from "../../support/text.js";
import { fence, prompt } from "../briefs/text.js";
import type { Assignment } from "../plan/assignment.js";
import { whenAll } from "../task-queue.js";
import { type Pass, runFinders } from "./pass.js";

const MAX_ROUNDS = 3;

/** Runs the finders, and each again for as long as it fills its cap with new claims. */
export function runFindersToEnd(
  snapshot: Snapshot,
  ask: Ask,
  assignments: readonly Assignment[],
): Pass[] | undefined {
  function goOn(pass: Pass, job: string, known: AnchoredClaim[], round = 1): Pass[] | undefined {
    const all = pass.result?.claims ?? [];
    const claims = all.filter((claim) => !isAmong(claim, known));
    const isFull = claims.filter(({ rule, lead }) => !rule && !lead).length >= pass.cap;
    if (!isFull || pass.failure || round === MAX_ROUNDS) {
      // Repeats are merged later, and must not take the place of new claims until then.
      return [{ ...pass, cap: pass.cap + all.length - claims.length }];
    }

    const { result: _, ...assignment } = pass;
    const reported = [...known, ...claims];
    const list = fence(
      "reported faults",
      reported.map(({ anchor, summary }) => `${anchor.file}:${anchor.line} ${summary}`).join("\n"),
    );
    const request = paragraphs(job, prompt(snapshot, "passes/go-on"), list);
    const next = runFinders(snapshot, ask, [{ ...assignment, job: request, rules: [], leads: [] }]);
    const rest = next && whenAll(next.map((later) => goOn(later, job, reported, round + 1)));
    // Claims beyond the cap are kept as well, since the next round would have asked for them.
    return rest && [{ ...pass, cap: pass.cap * MAX_ROUNDS }, ...rest];
  }

  const first = runFinders(snapshot, ask, assignments);
  // A run that an older version began has that version's prompts.
  if (!first || !("passes/go-on" in snapshot.prompts)) return first;
  return whenAll(first.map((pass) => goOn(pass, pass.job, [])));
}

function isAmong(claim: AnchoredClaim, known: AnchoredClaim[]): boolean {
  return known.some((other) =>
    isRestatement(claim, { ...other, fingerprint: other.anchor.fingerprint }),
  );
}
