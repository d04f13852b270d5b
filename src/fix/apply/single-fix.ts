// Tries one fix: its proof must fail before the edits and pass after them.
import type { Proof } from "../../core/finding.js";
import { emitStep } from "../../core/progress.js";
import type { TestRun } from "../../core/runners.js";
import { maskForRun } from "../../run/trees/mask.js";
import { bytesOf, toFileContent } from "../../store/worktree/disk.js";
import { ConcurrentEditError, type Journal } from "../../store/worktree/journal.js";
import { unique } from "../../support/lists.js";
import { truncate } from "../../support/text.js";
import { whyOutOfScope, whyWeakening } from "../workflow/edit-limits.js";
import { patchOf } from "../workflow/edits.js";
import {
  type AppliedFix,
  type Batch,
  CONFLICTED,
  type FailedFix,
  type FixRejection,
  type ProposedFix,
  RETRYABLE,
} from "../workflow/state.js";
import type { BatchFiles } from "./batch-files.js";
import type { CommandContext } from "./commands.js";
import {
  isRejection,
  planEdits,
  planProof,
  type ProofFile,
  rejectionOf,
  type WritePlan,
} from "./plan.js";
import type { ProofRunner } from "./proof.js";

export interface BatchContext extends CommandContext, Pick<Batch, "purpose" | "scope"> {
  journal: Journal;
  files: BatchFiles;
  runProof: ProofRunner;
}

/** A fix whose edits fit the tree, and whose proof, if it needs one, has been seen to fail. */
export interface ValidatedFix {
  attempt: ProposedFix;
  failingProof?: { proof: ProofFile; output: string };
}

const MAX_ERROR_CHARS = 500;

/** Checks that the edits fit and that the proof fails without them. Nothing is written. */
export async function validateFix(
  batchContext: BatchContext,
  attempt: ProposedFix,
): Promise<ValidatedFix | FailedFix> {
  const { run, files, commands } = batchContext;
  const { id } = attempt.finding;
  const plan = await planWithinBounds(batchContext, attempt);
  if (isRejection(plan)) return { id, ...plan };
  const proof = await planProof(files, attempt, plan, commands);
  if (isRejection(proof)) return { id, ...proof };
  if (!proof) return { attempt };

  emitStep(run.invocation, `${id}: running ${proof.file}, which must fail`);
  const ran = await tryProof(batchContext, proof);
  const { result, output } = ran;
  if (result === "fails") return { attempt, failingProof: { proof, output } };
  // A fixer cannot replace the test that reproduced the finding, so asking again would not help.
  const unloaded = attempt.reusesTest ? "refused" : RETRYABLE;
  const rejection =
    result === "passes"
      ? rejectionOf("refused", "Its proof passes before the edit")
      : (whyNoResult(ran) ?? rejectionOf(unloaded, "Its proof fails to load, which shows nothing"));
  return { id, ...rejection, output };
}

/** Runs the proof with the edits. If it passes, and the batch is for fixing, they are written. */
export async function applyFix(
  batchContext: BatchContext,
  validated: ValidatedFix,
): Promise<AppliedFix | FailedFix> {
  const { run, journal, purpose } = batchContext;
  const { attempt, failingProof } = validated;
  const { id } = attempt.finding;
  const earlier = fixesBefore(batchContext, attempt);
  const mayBeCured = failingProof && earlier.length > 0;
  if (mayBeCured && (await tryProof(batchContext, failingProof.proof)).result === "passes") {
    const files = await keepProof(batchContext, validated);
    return { id, files, patch: "", curedBy: earlier, proof: proofOf(validated, "") };
  }
  const plan = await planWithinBounds(batchContext, attempt);
  if (isRejection(plan)) {
    return { id, ...plan, failure: earlier.length > 0 ? CONFLICTED : plan.failure };
  }

  if (failingProof) {
    emitStep(run.invocation, `${id}: running it with the fix`);
    const ran = await tryProof(batchContext, failingProof.proof, plan.writes);
    const rejection =
      whyNoResult(ran) ?? rejectionOf(RETRYABLE, "Its proof still fails after the edit");
    if (ran.result !== "passes") return { id, ...rejection, output: ran.output };
  }
  const files = plan.writes.map(({ path }) => path);
  if (purpose === "fix") {
    for (const write of plan.writes) await journal.write({ owner: id, ...write });
    files.push(...(await keepProof(batchContext, validated)));
  }
  const patch = await maskForRun(patchOf(plan.rewrites), run);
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

/** Proving edits only a copy, so it may reach outside the change. Applying that patch may not. */
async function planWithinBounds(
  { run, files, purpose, scope }: BatchContext,
  attempt: ProposedFix,
): Promise<WritePlan | FixRejection> {
  const plan = await planEdits(files, attempt);
  if (isRejection(plan) || attempt.widened) return plan;
  const { finding } = attempt;
  const reasons = [
    purpose === "fix" && whyOutOfScope(finding, plan.rewrites, scope),
    whyWeakening(finding, plan.rewrites),
  ].filter(Boolean);
  if (reasons.length === 0) return plan;
  const patch = await maskForRun(patchOf(plan.rewrites), run);
  return { ...rejectionOf("out-of-bounds", reasons.join(". ")), patch };
}

/** The copy holds the batch's edits so far, and then `writes`. */
function tryProof(
  { journal, runProof }: BatchContext,
  proof: ProofFile,
  writes: WritePlan["writes"] = [],
): Promise<TestRun> {
  const edited = [...journal.entries, ...writes].map(
    ({ path, after }) => [path, bytesOf(after) ?? null] as const,
  );
  return runProof({ ...proof, files: Object.fromEntries(edited) });
}

/** The rejection for a run that says nothing about the fix, either way. */
function whyNoResult({ result, output }: TestRun): FixRejection | undefined {
  if (result === "stopped") {
    return rejectionOf("refused", "Its proof was stopped, as it took too long or printed too much");
  }
  if (result !== "not-started") return undefined;
  return rejectionOf(
    "no-command",
    `The test runner did not start: ${truncate(output, MAX_ERROR_CHARS)}`,
  );
}

/** Writes the proof to the working tree if it is to be kept, and returns the paths written. */
async function keepProof(
  { journal, files, notes }: BatchContext,
  { attempt, failingProof }: ValidatedFix,
): Promise<string[]> {
  const { id } = attempt.finding;
  const { file: path, content } = failingProof?.proof ?? {};
  if (!attempt.keepProof || path === undefined || content === undefined) return [];
  if (files.obstacleAt(path) ?? (await files.read(path))) {
    notes.push(`The test of ${id} was not kept, because ${path} exists. It is in the report.`);
    return [];
  }
  await journal.write({ owner: id, path, after: toFileContent(Buffer.from(content)) });
  return [path];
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
  const { finding, edits, reusesTest } = attempt;
  // What the test showed on the base still holds if it is the same test.
  const earlier = reusesTest ? finding.proof : undefined;
  return {
    ...earlier,
    reproduced: true,
    test: proof.content ?? "",
    testFile: proof.file,
    output,
    patch,
    edits,
  };
}
