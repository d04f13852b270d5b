// One batch: the fixers propose side by side, and the engine tries their edits in rank order.
import { unique } from "../core/lists.js";
import type { Settled } from "../core/task.js";
import { paragraphs } from "../core/text.js";
import type { Attempt, Setback, Success } from "./attempt.js";
import {
  amend,
  CHOICES,
  type Docket,
  findingOf,
  leaveUnfinished,
  note,
  type Order,
  park,
  settle,
} from "./docket.js";
import { hasStoredPatch } from "./rulings.js";
import { type Assignment, need, type Script } from "./script.js";

/** A sitting's work in hand. */
export interface Bench {
  docket: Docket;
  order: Order;
  queue: Assignment[];
  batchSize: number;
  /** The findings that have had their one repair. */
  repaired: Set<string>;
}

interface Proposal extends Attempt {
  assignment: Assignment;
  /** What the edits do. */
  reason: string;
}

/** Takes a batch off the queue. What is to be tried again goes back to its front. */
export function* workBatch(bench: Bench): Script {
  const { docket, order, queue } = bench;
  const proposals = yield* propose(bench, queue.splice(0, bench.batchSize));
  if (proposals.length === 0) return;

  const purpose = order.mode === "prove" ? "prove" : "fix";
  const { tree, scope } = docket;
  const result = yield* need("batch", { purpose, tree, scope, attempts: proposals });
  docket.tree = result.tree;
  note(docket, result.notes);

  const again: Assignment[] = [];
  for (const proposal of proposals) {
    const isOwn = ({ id }: { id: string }): boolean => id === proposal.finding.id;
    const success = result.passed.find(isOwn);
    const setback = result.failed.find(isOwn);
    if (success) recordSuccess(bench, proposal, success);
    if (!setback) continue;
    if (earnsAnotherTry(bench, setback, result.passed.length > 0)) {
      again.push({ ...proposal.assignment, setback: accountOf(proposal, setback) });
    } else {
      recordSetback(bench, proposal, setback);
    }
  }
  queue.unshift(...again);
}

function* propose(bench: Bench, assignments: Assignment[]): Script<Proposal[]> {
  const { tree, scope } = bench.docket;
  const asked = assignments.filter(({ finding, setback }) => setback ?? !hasStoredPatch(finding));
  const answers =
    asked.length > 0 ? yield* need("proposals", { tree, scope, assignments: asked }) : [];
  return assignments.flatMap((assignment) => {
    const answer = answers[asked.indexOf(assignment)];
    return answer ? proposalOf(bench, assignment, answer) : storedProposal(assignment);
  });
}

function storedProposal(assignment: Assignment): Proposal[] {
  const { finding } = assignment;
  const { edits = [], testFile = "", test = "" } = finding.proof ?? {};
  const proof = { file: testFile, content: test };
  const reason = "The patch of its proof was applied";
  return [{ assignment, finding, edits, proof, keepProof: false, reason }];
}

function proposalOf(bench: Bench, assignment: Assignment, answer: Settled<"fixer">): Proposal[] {
  const { docket, order } = bench;
  const { finding, keepProof = false } = assignment;
  const { id } = finding;
  if (!answer.ok) {
    leaveUnfinished(docket, [id], { task: `fix-${id}`, message: answer.reason });
    return [];
  }
  const { outcome, reason, edits = [], proof } = answer.result;
  if (outcome === "edit") return [{ assignment, finding, edits, proof, keepProof, reason }];

  if (order.mode === "prove") {
    amend(docket, id, { proof: { reproduced: false, test: "", output: "", patch: "", reason } });
  } else if (outcome === "no-change-needed") {
    settle(docket, id, outcome, reason);
  } else {
    settle(docket, id, "skipped", `The fixer could not: ${reason}`);
  }
  return [];
}

function recordSuccess({ docket, order }: Bench, proposal: Proposal, success: Success): void {
  const { id, proof, curedBy, files } = success;
  const { verdict } = findingOf(docket, id);
  if (proof) amend(docket, id, { proof, verdict: verdict === "plausible" ? "confirmed" : verdict });
  if (order.mode === "prove") return;
  const reason = curedBy ? `The fix of ${curedBy.join(" and ")} cured it too` : proposal.reason;
  settle(docket, id, "fixed", reason);
  docket.landed.push(success);
  docket.scope = unique([...docket.scope, ...files]);
}

/** Being overtaken is free, and cannot go on for ever, since each time another fix has landed. */
function earnsAnotherTry(bench: Bench, { id, failure }: Setback, othersLanded: boolean): boolean {
  if (!bench.order.hasModel || failure === "refused" || failure === "out-of-bounds") return false;
  if (failure === "overtaken" && othersLanded) return true;
  const isFirst = !bench.repaired.has(id);
  bench.repaired.add(id);
  return isFirst;
}

function recordSetback({ docket, order }: Bench, proposal: Proposal, setback: Setback): void {
  const { id, failure, reason, output = "" } = setback;
  const { file: testFile, content: test = "" } = proposal.proof ?? {};
  const isAboutProof = proposal.proof && failure !== "broke-checks" && output !== "";
  if (order.mode === "prove" || (isAboutProof && !hasStoredPatch(proposal.finding))) {
    amend(docket, id, { proof: { reproduced: false, test, testFile, output, patch: "", reason } });
  }
  if (order.mode === "prove") return;

  if (failure === "out-of-bounds") {
    park(docket, id, reason, [
      `Make the edit by hand (${proposal.reason}), then \`inquest triage ${id} --fixed\``,
      CHOICES.leave(id),
    ]);
  } else if (failure === "broke-checks") {
    park(docket, id, reason);
  } else {
    settle(docket, id, "skipped", reason);
  }
}

function accountOf({ edits, proof }: Proposal, { reason, output }: Setback): string {
  return paragraphs(`Not applied: ${reason}`, JSON.stringify({ edits, proof }), output);
}
