// Decides which findings go to a fixer, by fixed rules first and then by asking the arbiter.
import type { ArbiterAnswer } from "../../core/answers.js";
import type { Finding } from "../../core/finding.js";
import { countsForGate } from "../../core/finding-status.js";
import { isProsePath } from "../../core/path-kinds.js";
import { type ArbiterInput, type FixerInput, perform, type Workflow } from "./effects.js";
import {
  CHOICES,
  findingOf,
  type FixRequest,
  type FixState,
  isBlocker,
  isProvable,
  missingCommandReason,
  leaveUnfinished,
  park,
  setOutcome,
} from "./state.js";

export interface Arbitration extends Pick<ArbiterAnswer, "revisit" | "wholePass"> {
  assignments: FixerInput[];
}

/** The findings that a request applies to, in rank order. */
export function requestedFindings(
  state: FixState,
  { ids, mode }: Pick<FixRequest, "ids" | "mode">,
): Finding[] {
  const { findings } = state.report;
  if (ids) return findings.filter(({ id }) => ids.includes(id));
  const open = findings.filter(countsForGate);
  if (mode !== "prove") return open.filter((finding) => awaitsFix(state, finding));
  return open.filter(
    (finding) => isProvable(finding) && finding.category !== "spec" && !finding.proof?.reproduced,
  );
}

function awaitsFix({ unfinished }: FixState, { id, outcome, triage }: Finding): boolean {
  if (triage?.decision === "queue") return false;
  const isRouted = triage?.decision === "route-code" || triage?.decision === "route-spec";
  return !outcome || unfinished.includes(id) || (isRouted && outcome === "parked");
}

/**
 * Settles the findings that need no model, then asks the arbiter about the rest and about the fixes
 * made so far.
 */
export function* arbitrate(
  state: FixState,
  request: FixRequest,
  findings: Finding[],
  revisits: Pick<ArbiterInput, "fixes" | "offersWholePass"> = { fixes: [], offersWholePass: false },
): Workflow<Arbitration> {
  const eligible = findings.filter((finding) => !settleWithoutFixer(state, request, finding));
  const candidates = eligible.filter((finding) => !isDecided(request, finding));
  const decided = eligible.filter((finding) => isDecided(request, finding));
  const assignments = decided.map((finding): FixerInput => ({ finding }));
  if (candidates.length + revisits.fixes.length === 0) return { assignments };

  const answer = yield* perform("rulings", { tree: state.tree, candidates, ...revisits });
  if (!answer.ok) {
    const ids = candidates.map(({ id }) => id);
    leaveUnfinished(state, ids, { task: "arbiter", message: answer.reason });
    return { assignments };
  }
  for (const { id, ruling, opinion, keepProof } of answer.result.rulings) {
    if (ruling === "fix") assignments.push({ finding: findingOf(state, id), opinion, keepProof });
    else decline(state, id, `The arbiter declined: ${opinion}`);
  }
  const rank = ({ finding }: FixerInput): number =>
    eligible.findIndex(({ id }) => id === finding.id);
  return { ...answer.result, assignments: assignments.sort((a, b) => rank(a) - rank(b)) };
}

/** Skips a finding that the arbiter rejected. If it blocks, the user is asked to decide instead. */
export function decline(state: FixState, id: string, reason: string): void {
  setOutcome(state, id, "skipped", reason);
  if (!isBlocker(state, findingOf(state, id))) return;
  park(state, id, reason, [CHOICES.leave(id), `Fix it all the same: \`inquest fix ${id}\``]);
}

function hasStoredPatch({ proof }: Finding): boolean {
  return proof?.reproduced === true && proof.edits !== undefined;
}

/** Whether the request can be met for this finding with edits that are stored on it. */
export function needsNoFixer({ widen }: Pick<FixRequest, "widen">, finding: Finding): boolean {
  return hasStoredPatch(finding) || (widen === true && finding.parkedFix !== undefined);
}

function isDecided({ ids }: FixRequest, finding: Finding): boolean {
  return ids !== undefined || hasStoredPatch(finding) || finding.triage?.decision === "route-code";
}

/** Records the outcome of a finding that cannot go to a fixer, and returns whether this is one. */
function settleWithoutFixer(state: FixState, request: FixRequest, finding: Finding): boolean {
  const { id, category, triage } = finding;
  const missing = missingRequirement(request, finding);
  if (triage?.decision === "route-spec") {
    setOutcome(state, id, "routed", "The code stays as it is, and the spec is to be annotated");
  } else if (category === "spec" && triage?.decision !== "route-code") {
    park(state, id, "The code and the spec differ, and either may be the right one", [
      `Align the code: \`inquest triage ${id} --route code\``,
      `Annotate the spec: \`inquest triage ${id} --route spec\``,
    ]);
  } else if (missing) {
    setOutcome(state, id, "skipped", missing);
    state.unfinished.push(id);
  } else {
    return false;
  }
  return true;
}

/**
 * Returns what is missing to fix this finding, if anything. A safe fix may touch only comments, so
 * it is not known to need a proof until it has been written.
 */
function missingRequirement(request: FixRequest, finding: Finding): string | undefined {
  const { id, file, safe } = finding;
  if (!request.hasModel && !needsNoFixer(request, finding)) {
    return "It has no stored patch, and no model is named";
  }
  if (isProvable(finding)) {
    return request.hasTestRunner || safe ? undefined : missingCommandReason("testFile", id);
  }
  return request.hasChecks || isProsePath(file) ? undefined : missingCommandReason("check", id);
}
