// Applies a batch of fixes atomically: it is committed once, after its proofs and the checks.
import { checkCommandsFor, hasCommand } from "../../core/commands.js";
import { isProsePath } from "../../core/path-kinds.js";
import { emitStep } from "../../core/progress.js";
import { freezeWorkingTree } from "../../git/working-tree.js";
import { ConcurrentEditError, type Journal } from "../../store/worktree/journal.js";
import { listSome } from "../../support/text.js";
import { type CheckResult, whyInconclusive } from "../workflow/check-results.js";
import { normalizeEditPath } from "../workflow/edit-limits.js";
import { newFailures } from "../../core/runners.js";
import {
  type Batch,
  type BatchResult,
  type FailedFix,
  type AppliedFix,
  missingCommandReason,
} from "../workflow/state.js";
import { backOut } from "./revert-one-fix.js";
import { filesOfTree, filesOnDisk } from "./batch-files.js";
import { baselineResults, resultsForFiles, saveBaseline, runCheckCommands } from "./checks.js";
import type { CommandContext } from "./commands.js";
import { committedPath, readCommitted } from "./committed.js";
import { isRejection, rejectionOf } from "./plan.js";
import { withProofRunner } from "./proof.js";
import {
  applyFix,
  type BatchContext,
  rollBack,
  type ValidatedFix,
  validateFix,
} from "./single-fix.js";

type FixResult = AppliedFix | FailedFix;

/** The results of the checks with all the edits that have been accepted so far. */
interface CheckBaseline {
  /** The files that decide which packages' checks run. */
  files: string[];
  results: CheckResult[];
}

export async function performBatch(
  { run, commands }: Omit<CommandContext, "notes">,
  journal: Journal,
  batch: Batch,
  step: string,
): Promise<BatchResult> {
  // The process may have crashed after committing the batch but before logging it in the session.
  // The batch must not be applied twice.
  const done = await readCommitted(run, step);
  if (done) return done.result;

  const { purpose, scope } = batch;
  const notes: string[] = [];
  const openFiles = purpose === "prove" ? filesOfTree : filesOnDisk;
  const files = await openFiles(run, batch.tree);
  const verdicts = await withProofRunner({ run, commands }, files.tree, (runProof) =>
    tryBatch({ run, commands, notes, purpose, scope, journal, files, runProof }, batch),
  ).catch(async (error: unknown) => {
    if (!(error instanceof ConcurrentEditError)) throw error;
    notes.push(...(await journal.rollBack()));
    const ids =
      batch.purpose === "back-out" ? [batch.id] : batch.attempts.map(({ finding }) => finding.id);
    return ids.map((id): FixResult => ({ id, ...rejectionOf("refused", error.message) }));
  });
  const result: BatchResult = {
    tree: purpose === "prove" ? batch.tree : await freezeWorkingTree(run.objects),
    passed: verdicts.filter((verdict): verdict is AppliedFix => !isRejection(verdict)),
    failed: verdicts.filter((verdict): verdict is FailedFix => isRejection(verdict)),
    notes,
  };
  await journal.commit(committedPath(run, step), result);
  return result;
}

async function tryBatch(batchContext: BatchContext, batch: Batch): Promise<FixResult[]> {
  if (batch.purpose === "back-out") return [await tryBackOut(batchContext, batch.id)];
  const verdicts: FixResult[] = [];
  const validated: ValidatedFix[] = [];
  for (const attempt of batch.attempts) {
    const result = await validateFix(batchContext, attempt);
    if ("failure" in result) verdicts.push(result);
    else if (batch.purpose === "prove") verdicts.push(await applyFix(batchContext, result));
    else if (lacksChecks(batchContext, result)) {
      const { id } = attempt.finding;
      verdicts.push({ id, ...rejectionOf("no-command", missingCommandReason("check", id)) });
    } else validated.push(result);
  }
  if (validated.length === 0) return verdicts;
  const baseline = await checkBaselineOf(batchContext, validated.flatMap(editedFiles));
  return [...verdicts, ...(await applyAndCheck(batchContext, validated, baseline))];
}

function editedFiles({ attempt }: ValidatedFix): string[] {
  return attempt.edits.map(({ file }) => normalizeEditPath(file));
}

/** Whether the fix rests on the checks, and those that are set are all for other packages. */
function lacksChecks({ commands }: BatchContext, fix: ValidatedFix): boolean {
  const isUnchecked = (file: string): boolean =>
    !isProsePath(file) && checkCommandsFor(commands, [file]).length === 0;
  return restsOnChecks(fix) && hasCommand(commands, "check") && editedFiles(fix).some(isUnchecked);
}

/**
 * Applies the fixes and runs the checks. If they break, the batch is bisected to find the cause.
 */
async function applyAndCheck(
  batchContext: BatchContext,
  validated: ValidatedFix[],
  checkBaseline?: CheckBaseline,
): Promise<FixResult[]> {
  const mark = batchContext.journal.entries.length;
  const verdicts: FixResult[] = [];
  for (const fix of validated) verdicts.push(await applyFix(batchContext, fix));
  const hasEdits = batchContext.journal.entries.length > mark;
  if (!hasEdits || !checkBaseline) return verdicts;
  const before = checkBaseline.results;
  const broken = await whatBroke(batchContext, checkBaseline);
  if (!broken) {
    const refused: FailedFix[] = [];
    const others: ValidatedFix[] = [];
    for (const [at, fix] of validated.entries()) {
      const reason =
        !isRejection(verdicts[at]) && (await whyUnjudged(batchContext, fix, checkBaseline));
      if (reason) refused.push({ id: fix.attempt.finding.id, ...rejectionOf("refused", reason) });
      else others.push(fix);
    }
    if (refused.length === 0) return verdicts;
    await rollBack(batchContext, mark);
    checkBaseline.results = before;
    return [...refused, ...(await applyAndCheck(batchContext, others, checkBaseline))];
  }

  await rollBack(batchContext, mark);
  const failed = verdicts.filter(isRejection) as FailedFix[];
  const suspects = validated.filter((_, index) => !isRejection(verdicts[index]));
  if (suspects.length === 1) {
    const applied = verdicts.filter((verdict) => !isRejection(verdict));
    return [...failed, ...applied.map(({ id, patch }) => ({ id, ...broken, patch }))];
  }
  emitStep(batchContext.run.invocation, "Looking for the edit that broke them");
  const half = Math.ceil(suspects.length / 2);
  const first = await applyAndCheck(batchContext, suspects.slice(0, half), checkBaseline);
  return [
    ...failed,
    ...first,
    ...(await applyAndCheck(batchContext, suspects.slice(half), checkBaseline)),
  ];
}

/** One package's checks say nothing about an edit in another, so each file needs its own. */
async function whyUnjudged(
  batchContext: BatchContext,
  fix: ValidatedFix,
  { results }: CheckBaseline,
): Promise<string | undefined> {
  if (!restsOnChecks(fix)) return undefined;
  let reason = whyInconclusive(results);
  for (const file of editedFiles(fix).filter((path) => !isProsePath(path))) {
    reason ??= whyInconclusive(await resultsForFiles(batchContext, results, [file]));
  }
  return reason && `Only the checks can judge its fix, but ${reason}`;
}

async function tryBackOut(batchContext: BatchContext, id: string): Promise<FixResult> {
  const checkBaseline = await checkBaselineOf(batchContext, []);
  emitStep(batchContext.run.invocation, `${id}: taking its fix out`);
  const rejection =
    (await backOut(batchContext, id)) ??
    (checkBaseline && (await whatBroke(batchContext, checkBaseline)));
  if (!rejection) return { id, files: [], patch: "" };
  await rollBack(batchContext, 0);
  return { id, ...rejection };
}

async function checkBaselineOf(
  batchContext: BatchContext,
  edited: string[],
): Promise<CheckBaseline | undefined> {
  const files = [...batchContext.scope, ...edited];
  const results = await baselineResults(batchContext, files);
  return results.length > 0 ? { files, results } : undefined;
}

/**
 * Runs the checks, and compares each command with its own last result. If nothing new fails, these
 * results become the baseline.
 */
async function whatBroke(
  batchContext: BatchContext,
  checkBaseline: CheckBaseline,
): Promise<Omit<FailedFix, "id"> | undefined> {
  emitStep(batchContext.run.invocation, "Running the checks");
  const checks = await runCheckCommands(batchContext, checkBaseline.files);
  for (const [index, result] of checks.results.entries()) {
    const before = checkBaseline.results[index];
    const failures = before ? newFailures(before, result) : [];
    if (failures.length === 0) continue;
    const reason = `The edit broke the checks: ${listSome(failures)}`;
    return { ...rejectionOf("broke-checks", reason), output: result.output };
  }
  checkBaseline.results = checks.results;
  await saveBaseline(batchContext, checks);
  return undefined;
}

/** Whether only the checks can show that this fix does no harm. */
function restsOnChecks({ attempt, failingProof }: ValidatedFix): boolean {
  return !failingProof && !attempt.edits.every(({ file }) => isProsePath(file));
}
