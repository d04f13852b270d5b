// Tries one fix: its proof must fail before the edits and pass after them.
import type { Proof } from "../../core/finding.js";
import { emitStep } from "../../core/progress.js";
import { maskForRun } from "../../run/trees/mask.js";
import { toFileContent, readFileContent } from "../../store/worktree/disk.js";
import { ConcurrentEditError, type Journal } from "../../store/worktree/journal.js";
import { unique } from "../../support/lists.js";
import { listSome } from "../../support/text.js";
import { patchOf } from "../workflow/edits.js";
import { readProofRun } from "../../core/runners.js";
import {
  CONFLICTED,
  type FailedFix,
  type FixRejection,
  type ProposedFix,
  RETRYABLE,
  type AppliedFix,
} from "../workflow/state.js";
import { type CommandContext, excerptOf, proofSeconds, runProof } from "./commands.js";
import {
  isRejection,
  rejectionOf,
  planEdits,
  planProof,
  type ProofFile,
  type WorktreeState,
} from "./plan.js";

export interface BatchContext extends CommandContext {
  journal: Journal;
  worktree: WorktreeState;
}

/** A fix whose edits fit the tree, and whose proof, if it needs one, has been seen to fail. */
export interface ValidatedFix {
  attempt: ProposedFix;
  failingProof?: { proof: ProofFile; output: string };
}

interface ProofRun {
  verdict: ReturnType<typeof readProofRun>;
  output: string;
  /** Set when the run proves nothing either way. */
  rejection?: FixRejection;
}

const PASSES_ALREADY = rejectionOf("refused", "Its proof passes before the edit");
const DOES_NOT_LOAD = rejectionOf(RETRYABLE, "Its proof fails to load, which shows nothing");

/** Checks that the edits fit and that the proof fails without them. The tree is left unchanged. */
export async function validateFix(
  batchContext: BatchContext,
  attempt: ProposedFix,
): Promise<ValidatedFix | FailedFix> {
  const { id } = attempt.finding;
  const plan = planEdits(batchContext.worktree, attempt);
  if (isRejection(plan)) return { id, ...plan };
  const proof = planProof(
    batchContext.worktree,
    attempt,
    plan,
    batchContext.commands.testFile !== undefined,
  );
  if (isRejection(proof)) return { id, ...proof };
  if (!proof) return { attempt };

  emitStep(batchContext.run.invocation, `${id}: running ${proof.path}, which must fail`);
  const { verdict, output, rejection } = await tryProof(batchContext, id, proof);
  if (rejection) return { id, ...rejection, output };
  if (verdict === "passed") return { id, ...PASSES_ALREADY, output };
  if (verdict === "unloaded") return { id, ...DOES_NOT_LOAD, output };
  return { attempt, failingProof: { proof, output } };
}

/** Writes the edits and runs the proof again. The edits are rolled back if it does not pass. */
export async function applyFix(
  batchContext: BatchContext,
  validated: ValidatedFix,
): Promise<AppliedFix | FailedFix> {
  const { journal, worktree } = batchContext;
  const { attempt, failingProof } = validated;
  const { id } = attempt.finding;
  const earlier = fixesBefore(batchContext, attempt);
  if (
    failingProof &&
    earlier.length > 0 &&
    (await tryProof(batchContext, id, failingProof.proof)).verdict === "passed"
  ) {
    return { id, files: [], patch: "", curedBy: earlier, proof: proofOf(validated, "") };
  }
  const plan = planEdits(worktree, attempt);
  if (isRejection(plan)) {
    return { id, ...plan, failure: earlier.length > 0 ? CONFLICTED : plan.failure };
  }

  const mark = journal.entries.length;
  for (const write of plan.writes) await journal.write({ owner: id, ...write });
  const failure = failingProof && (await confirmFix(batchContext, id, failingProof.proof));
  if (failure) {
    await rollBack(batchContext, mark);
    return failure;
  }
  const files = plan.writes.map(({ path }) => path);
  if (
    failingProof &&
    attempt.keepProof &&
    !readFileContent(worktree.root, failingProof.proof.path)
  ) {
    await writeProof(batchContext, id, failingProof.proof);
    files.push(failingProof.proof.path);
  }
  const patch = await maskForRun(patchOf(plan.rewrites), batchContext.run);
  return { id, files, patch, proof: proofOf(validated, patch) };
}

/**
 * Throws if a file holds both our edit and somebody else's, since the batch cannot continue then.
 */
export async function rollBack({ journal, notes }: BatchContext, mark: number): Promise<void> {
  const left = await journal.rollBack(mark);
  notes.push(...left);
  if (left.length > 0) throw new ConcurrentEditError("A file changed while Inquest was editing it");
}

async function confirmFix(
  batchContext: BatchContext,
  id: string,
  proof: ProofFile,
): Promise<FailedFix | undefined> {
  emitStep(batchContext.run.invocation, `${id}: running it with the fix`);
  const { verdict, output, rejection } = await tryProof(batchContext, id, proof);
  if (rejection) return { id, ...rejection, output };
  if (verdict === "passed") return undefined;
  return { id, ...rejectionOf(RETRYABLE, "Its proof still fails after the edit"), output };
}

async function tryProof(
  batchContext: BatchContext,
  id: string,
  proof: ProofFile,
): Promise<ProofRun> {
  const { journal, run, worktree } = batchContext;
  // An earlier fix of the batch may have kept a proof of the same name.
  if (readFileContent(worktree.root, proof.path)) {
    const rejection = rejectionOf(
      CONFLICTED,
      `The proof must be a new file, and ${proof.path} is not`,
    );
    return { verdict: "unloaded", output: "", rejection };
  }
  const mark = journal.entries.length;
  await writeProof(batchContext, id, proof);
  const ran = await runProof(batchContext, proof.path);
  await rollBack(batchContext, mark);

  const result = {
    verdict: readProofRun(ran),
    output: await excerptOf(ran.output, batchContext.run),
  };
  // A test runner may write a report file on every run, so only files that the fixers saw count.
  const disturbed = ran.disturbed.filter((path) => worktree.wasSeen(path));
  if (disturbed.length > 0) {
    const reason = `${listSome(disturbed)} changed while its proof ran`;
    return { ...result, rejection: rejectionOf("refused", reason) };
  }
  if (!ran.stopped) return result;
  const reason =
    ran.stopped === "timeout"
      ? `Its proof timed out after ${proofSeconds(run)} s`
      : "Its proof was stopped for printing without end";
  return { ...result, rejection: rejectionOf("refused", reason) };
}

function writeProof(
  { journal }: BatchContext,
  owner: string,
  { path, content }: ProofFile,
): Promise<void> {
  return journal.write({ owner, path, after: toFileContent(Buffer.from(content)) });
}

/** The ids of the earlier fixes in this batch that edited any of this fix's files. */
function fixesBefore({ journal }: BatchContext, { finding, edits }: ProposedFix): string[] {
  const files = [finding.file, ...edits.map(({ file }) => file)];
  return unique(
    journal.entries.filter(({ path }) => files.includes(path)).map(({ owner }) => owner),
  );
}

function proofOf({ attempt, failingProof }: ValidatedFix, patch: string): Proof | undefined {
  if (!failingProof) return undefined;
  const { proof, output } = failingProof;
  const { edits } = attempt;
  return { reproduced: true, test: proof.content, testFile: proof.path, output, patch, edits };
}
