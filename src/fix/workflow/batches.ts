// Works through one batch: the fixers propose edits in parallel, which are then tried in rank order.
import type { Settled } from "../../core/task.js";
import { unique } from "../../support/lists.js";
import { paragraphs } from "../../support/text.js";
import { type FixerInput, perform, type Workflow } from "./effects.js";
import { hasStoredPatch } from "./rulings.js";
import {
  updateFinding,
  CHOICES,
  CONFLICTED,
  type FailedFix,
  findingOf,
  type FixRequest,
  type FixState,
  leaveUnfinished,
  addNotes,
  park,
  type ProposedFix,
  setOutcome,
  type AppliedFix,
} from "./state.js";

/** The findings that are waiting for a fixer, with the session's state and request. */
export interface FixQueue {
  state: FixState;
  request: FixRequest;
  pending: FixerInput[];
  batchSize: number;
  /** The findings that have used their one chance to repair a failed fix. */
  repaired: Set<string>;
}

interface Proposal extends ProposedFix {
  assignment: FixerInput;
  /** The fixer's description of its edits. */
  reason: string;
}

/** Takes a batch off the queue. Fixes that get another try go back to the front of the queue. */
export function* fixNextBatch(fixes: FixQueue): Workflow {
  const { state, request, pending } = fixes;
  const proposals = yield* propose(fixes, pending.splice(0, fixes.batchSize));
  if (proposals.length === 0) return;

  const purpose = request.mode === "prove" ? "prove" : "fix";
  const { tree, scope } = state;
  const result = yield* perform("batch", { purpose, tree, scope, attempts: proposals });
  state.tree = result.tree;
  addNotes(state, result.notes);

  const again: FixerInput[] = [];
  for (const proposal of proposals) {
    const isOwn = ({ id }: { id: string }): boolean => id === proposal.finding.id;
    const success = result.passed.find(isOwn);
    const failed = result.failed.find(isOwn);
    if (success) recordSuccess(fixes, proposal, success);
    if (!failed) continue;
    if (earnsAnotherTry(fixes, failed, result.passed.length > 0)) {
      again.push({ ...proposal.assignment, previousFailure: describeFailure(proposal, failed) });
    } else {
      recordFailedFix(fixes, proposal, failed);
    }
  }
  pending.unshift(...again);
}

function* propose(fixes: FixQueue, assignments: FixerInput[]): Workflow<Proposal[]> {
  const { tree, scope } = fixes.state;
  const asked = assignments.filter(
    ({ finding, previousFailure: failed }) => failed ?? !hasStoredPatch(finding),
  );
  const answers =
    asked.length > 0 ? yield* perform("proposals", { tree, scope, assignments: asked }) : [];
  return assignments.flatMap((assignment) => {
    const answer = answers[asked.indexOf(assignment)];
    return answer ? proposalOf(fixes, assignment, answer) : storedProposal(assignment);
  });
}

function storedProposal(assignment: FixerInput): Proposal[] {
  const { finding } = assignment;
  const { edits = [], testFile = "", test = "" } = finding.proof ?? {};
  const proof = { file: testFile, content: test };
  const reason = "The patch of its proof was applied";
  return [{ assignment, finding, edits, proof, keepProof: false, reason }];
}

function proposalOf(fixes: FixQueue, assignment: FixerInput, answer: Settled<"fixer">): Proposal[] {
  const { state, request } = fixes;
  const { finding, keepProof = false } = assignment;
  const { id } = finding;
  if (!answer.ok) {
    leaveUnfinished(state, [id], { task: `fix-${id}`, message: answer.reason });
    return [];
  }
  const { outcome, reason, edits = [], proof } = answer.result;
  if (outcome === "edit") return [{ assignment, finding, edits, proof, keepProof, reason }];

  if (request.mode === "prove") {
    updateFinding(state, id, {
      proof: { reproduced: false, test: "", output: "", patch: "", reason },
    });
  } else if (outcome === "no-change-needed") {
    setOutcome(state, id, outcome, reason);
  } else {
    setOutcome(state, id, "skipped", `The fixer could not: ${reason}`);
  }
  return [];
}

function recordSuccess(
  { state, request }: FixQueue,
  proposal: Proposal,
  success: AppliedFix,
): void {
  const { id, proof, curedBy, files } = success;
  const { verdict } = findingOf(state, id);
  if (proof) {
    updateFinding(state, id, { proof, verdict: verdict === "plausible" ? "confirmed" : verdict });
  }
  if (request.mode === "prove") return;
  const reason = curedBy ? `The fix of ${curedBy.join(" and ")} cured it too` : proposal.reason;
  setOutcome(state, id, "fixed", reason);
  state.landed.push(success);
  state.scope = unique([...state.scope, ...files]);
}

/**
 * A conflict with another fix does not use up the one repair. It cannot repeat for ever, because
 * each conflict means that another fix was applied.
 */
function earnsAnotherTry(
  fixes: FixQueue,
  { id, failure }: FailedFix,
  othersApplied: boolean,
): boolean {
  if (!fixes.request.hasModel || failure === "refused" || failure === "out-of-bounds") return false;
  if (failure === CONFLICTED && othersApplied) return true;
  const isFirst = !fixes.repaired.has(id);
  fixes.repaired.add(id);
  return isFirst;
}

function recordFailedFix(
  { state, request }: FixQueue,
  proposal: Proposal,
  failed: FailedFix,
): void {
  const { id, failure, reason, output = "" } = failed;
  const { file: testFile, content: test = "" } = proposal.proof ?? {};
  const isAboutProof = proposal.proof && failure !== "broke-checks" && output !== "";
  if (request.mode === "prove" || (isAboutProof && !hasStoredPatch(proposal.finding))) {
    updateFinding(state, id, {
      proof: { reproduced: false, test, testFile, output, patch: "", reason },
    });
  }
  if (request.mode === "prove") return;

  if (failure === "out-of-bounds") {
    park(state, id, reason, [
      `Make the edit by hand (${proposal.reason}), then \`inquest triage ${id} --fixed\``,
      CHOICES.leave(id),
    ]);
  } else if (failure === "broke-checks") {
    park(state, id, reason);
  } else {
    setOutcome(state, id, "skipped", reason);
  }
}

function describeFailure({ edits, proof }: Proposal, { reason, output }: FailedFix): string {
  return paragraphs(`Not applied: ${reason}`, JSON.stringify({ edits, proof }), output);
}
