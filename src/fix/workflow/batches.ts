// Works through one batch: the fixers propose edits in parallel, which are then tried in rank order.
import type { Proof } from "../../core/finding.js";
import type { Settled } from "../../core/task.js";
import { unique } from "../../support/lists.js";
import { paragraphs } from "../../support/text.js";
import { type FixerInput, perform, type Workflow } from "./effects.js";
import { needsNoFixer } from "./rulings.js";
import {
  updateFinding,
  CHOICES,
  CONFLICTED,
  type FailedFix,
  findingOf,
  type FixFailureKind,
  type FixRequest,
  type FixState,
  leaveUnfinished,
  addNotes,
  park,
  reproducingTest,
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

const FINAL_FAILURES: FixFailureKind[] = ["refused", "out-of-bounds", "no-command"];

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
    ({ finding, previousFailure: failed }) => failed ?? !needsNoFixer(fixes.request, finding),
  );
  const answers =
    asked.length > 0 ? yield* perform("proposals", { tree, scope, assignments: asked }) : [];
  return assignments.flatMap((assignment) => {
    const answer = answers[asked.indexOf(assignment)];
    return answer
      ? proposalOf(fixes, assignment, answer)
      : storedProposal(fixes.request, assignment);
  });
}

function storedProposal(
  { widen, keepTests = false }: FixRequest,
  assignment: FixerInput,
): Proposal[] {
  const { finding } = assignment;
  const common = { assignment, finding, keepProof: keepTests };
  const { edits = [], testFile = "", test = "", reproduced } = finding.proof ?? {};
  if (widen && finding.parkedFix) {
    const { edits: parked, proof, reason } = finding.parkedFix;
    // A parked fix may carry a new test of the fixer's, which has not been validated yet.
    const reusesTest = reproduced && proof?.file === testFile && proof.content === test;
    return [{ ...common, edits: parked, proof, reusesTest, reason, widened: true }];
  }
  const proof = { file: testFile, content: test };
  const reason = "The patch of its proof was applied";
  return [{ ...common, edits, proof, reusesTest: reproduced, reason }];
}

function proposalOf(fixes: FixQueue, assignment: FixerInput, answer: Settled<"fixer">): Proposal[] {
  const { state, request } = fixes;
  const { finding } = assignment;
  const { id } = finding;
  if (!answer.ok) {
    leaveUnfinished(state, [id], { task: `fix-${id}`, message: answer.reason });
    return [];
  }
  const { outcome, reason, edits = [], proof } = answer.result;
  if (outcome === "edit") {
    const keepProof = request.keepTests === true || assignment.keepProof === true;
    const reused = reproducingTest(finding);
    const test = { proof: reused ?? proof, reusesTest: reused !== undefined };
    return [{ assignment, finding, edits, ...test, keepProof, reason }];
  }

  if (request.mode === "prove") {
    recordNoProof(state, id, { test: "", output: "", reason });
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
  const test = files.find((file) => file === proof?.testFile);
  setOutcome(state, id, "fixed", test ? `${reason} (test kept: ${test})` : reason);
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
  if (!fixes.request.hasModel || FINAL_FAILURES.includes(failure)) return false;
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
  if (request.mode === "prove" || isAboutProof) {
    recordNoProof(state, id, { test, testFile, output, reason });
  }
  if (request.mode === "prove") return;

  if (failure === "out-of-bounds" || failure === "broke-checks") {
    parkProposal(state, proposal, failed);
    return;
  }
  setOutcome(state, id, "skipped", reason);
  if (failure === "no-command") state.unfinished = unique([...state.unfinished, id]);
}

/** A later attempt that fails does not take back what an earlier test showed. */
function recordNoProof(
  state: FixState,
  id: string,
  fields: Pick<Proof, "test" | "testFile" | "output" | "reason">,
): void {
  if (findingOf(state, id).proof?.reproduced) return;
  updateFinding(state, id, { proof: { reproduced: false, patch: "", ...fields } });
}

function parkProposal(state: FixState, proposal: Proposal, failed: FailedFix): void {
  const { id, failure, reason, patch } = failed;
  const { edits, proof, reason: summary } = proposal;
  const byHand = `Make the edit by hand (${summary}), then \`inquest triage ${id} --fixed\``;
  const first = patch ? `Apply the patch: \`inquest fix ${id} --widen\`` : byHand;
  park(state, id, reason, failure === "out-of-bounds" ? [first, CHOICES.leave(id)] : undefined);
  if (patch) updateFinding(state, id, { parkedFix: { patch, edits, proof, reason: summary } });
}

function describeFailure({ edits, proof }: Proposal, { reason, output }: FailedFix): string {
  return paragraphs(`Not applied: ${reason}`, JSON.stringify({ edits, proof }), output);
}
