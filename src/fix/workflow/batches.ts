// Works through one batch: the fixers propose edits in parallel, which are then tried in rank order.
import type { Settled } from "../../core/task.js";
import { unique } from "../../support/lists.js";
import { paragraphs } from "../../support/text.js";
import { type FixerInput, perform, type Workflow } from "./effects.js";
import { hasStoredPatch } from "./rulings.js";
import {
  amend,
  CHOICES,
  CONFLICTED,
  type FailedFix,
  findingOf,
  type FixRequest,
  type FixState,
  leaveUnfinished,
  note,
  park,
  type ProposedFix,
  setOutcome,
  type Success,
} from "./state.js";

/** The findings that are waiting for a fixer, with the session's state and request. */
export interface FixQueue {
  state: FixState;
  order: FixRequest;
  queue: FixerInput[];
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
  const { state, order, queue } = fixes;
  const proposals = yield* propose(fixes, queue.splice(0, fixes.batchSize));
  if (proposals.length === 0) {
    return;
  }

  const purpose = order.mode === "prove" ? "prove" : "fix";
  const { tree, scope } = state;
  const result = yield* perform("batch", { purpose, tree, scope, attempts: proposals });
  state.tree = result.tree;
  note(state, result.notes);

  const again: FixerInput[] = [];
  for (const proposal of proposals) {
    const isOwn = ({ id }: { id: string }): boolean => id === proposal.finding.id;
    const success = result.passed.find(isOwn);
    const setback = result.failed.find(isOwn);
    if (success) {
      recordSuccess(fixes, proposal, success);
    }
    if (!setback) {
      continue;
    }
    if (earnsAnotherTry(fixes, setback, result.passed.length > 0)) {
      again.push({ ...proposal.assignment, setback: accountOf(proposal, setback) });
    } else {
      recordFailedFix(fixes, proposal, setback);
    }
  }
  queue.unshift(...again);
}

function* propose(fixes: FixQueue, assignments: FixerInput[]): Workflow<Proposal[]> {
  const { tree, scope } = fixes.state;
  const asked = assignments.filter(({ finding, setback }) => setback ?? !hasStoredPatch(finding));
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
  const { state, order } = fixes;
  const { finding, keepProof = false } = assignment;
  const { id } = finding;
  if (!answer.ok) {
    leaveUnfinished(state, [id], { task: `fix-${id}`, message: answer.reason });
    return [];
  }
  const { outcome, reason, edits = [], proof } = answer.result;
  if (outcome === "edit") {
    return [{ assignment, finding, edits, proof, keepProof, reason }];
  }

  if (order.mode === "prove") {
    amend(state, id, { proof: { reproduced: false, test: "", output: "", patch: "", reason } });
  } else if (outcome === "no-change-needed") {
    setOutcome(state, id, outcome, reason);
  } else {
    setOutcome(state, id, "skipped", `The fixer could not: ${reason}`);
  }
  return [];
}

function recordSuccess({ state, order }: FixQueue, proposal: Proposal, success: Success): void {
  const { id, proof, curedBy, files } = success;
  const { verdict } = findingOf(state, id);
  if (proof) {
    amend(state, id, { proof, verdict: verdict === "plausible" ? "confirmed" : verdict });
  }
  if (order.mode === "prove") {
    return;
  }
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
  othersLanded: boolean,
): boolean {
  if (!fixes.order.hasModel || failure === "refused" || failure === "out-of-bounds") {
    return false;
  }
  if (failure === CONFLICTED && othersLanded) {
    return true;
  }
  const isFirst = !fixes.repaired.has(id);
  fixes.repaired.add(id);
  return isFirst;
}

function recordFailedFix({ state, order }: FixQueue, proposal: Proposal, setback: FailedFix): void {
  const { id, failure, reason, output = "" } = setback;
  const { file: testFile, content: test = "" } = proposal.proof ?? {};
  const isAboutProof = proposal.proof && failure !== "broke-checks" && output !== "";
  if (order.mode === "prove" || (isAboutProof && !hasStoredPatch(proposal.finding))) {
    amend(state, id, { proof: { reproduced: false, test, testFile, output, patch: "", reason } });
  }
  if (order.mode === "prove") {
    return;
  }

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

function accountOf({ edits, proof }: Proposal, { reason, output }: FailedFix): string {
  return paragraphs(`Not applied: ${reason}`, JSON.stringify({ edits, proof }), output);
}
