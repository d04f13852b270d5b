// A batch stands whole or not at all: its one commit comes after its proofs and the checks.
import { isProsePath } from "../../core/path-kinds.js";
import { listSome } from "../../core/text.js";
import type { Batch, BatchResult, Setback, Success } from "../../fix/attempt.js";
import { type CheckResult, whyInconclusive } from "../../fix/check-results.js";
import { newFailures } from "../../fix/runners.js";
import { listTree } from "../../git/listing.js";
import { driftedPaths, freezeWorkingTree } from "../../git/working-tree.js";
import { backOut } from "./back-out.js";
import { baseline, remember, runChecks } from "./checks.js";
import type { Shop } from "./commands.js";
import { committedPath, readCommitted } from "./committed.js";
import { Interference, type Journal } from "./journal.js";
import { type Ground, isObjection, objectionOf } from "./plan.js";
import { announce } from "./site.js";
import { admit, type Admitted, apply, type Trial, rollBack } from "./trial.js";

type Verdict = Success | Setback;

/** How the checks stand with the edits that have landed so far. */
interface Gauge {
  results: CheckResult[];
}

export async function performBatch(
  { run, commands }: Omit<Shop, "notes">,
  journal: Journal,
  batch: Batch,
  step: string,
): Promise<BatchResult> {
  // A crash between the commit and the sitting's log must not have the batch done twice.
  const done = await readCommitted(run, step);
  if (done) return done.result;

  const trial: Trial = { run, commands, notes: [], journal, ground: await survey(run, batch) };
  const verdicts = await judge(trial, batch).catch(async (error: unknown) => {
    if (!(error instanceof Interference)) throw error;
    trial.notes.push(...(await journal.rollBack()));
    const ids =
      batch.purpose === "back-out" ? [batch.id] : batch.attempts.map(({ finding }) => finding.id);
    return ids.map((id): Verdict => ({ id, ...objectionOf("refused", error.message) }));
  });
  const result: BatchResult = {
    tree: await freezeWorkingTree(run.objects),
    passed: verdicts.filter((verdict): verdict is Success => !isObjection(verdict)),
    failed: verdicts.filter((verdict): verdict is Setback => isObjection(verdict)),
    notes: trial.notes,
  };
  await journal.commit(committedPath(run, step), result);
  return result;
}

async function survey({ objects, repository }: Shop["run"], batch: Batch): Promise<Ground> {
  const seen = await listTree(objects, batch.tree);
  return {
    root: repository.root,
    scope: batch.purpose === "back-out" ? [] : batch.scope,
    wasSeen: (path) => seen.has(path),
    drifted: await driftedPaths(objects, batch.tree),
  };
}

async function judge(trial: Trial, batch: Batch): Promise<Verdict[]> {
  if (batch.purpose === "back-out") return [await judgeBackOut(trial, batch.id)];
  const verdicts: Verdict[] = [];
  const admitted: Admitted[] = [];
  for (const attempt of batch.attempts) {
    const result = await admit(trial, attempt);
    if ("failure" in result) verdicts.push(result);
    else admitted.push(result);
  }
  if (admitted.length === 0) return verdicts;
  if (batch.purpose === "fix") {
    return [...verdicts, ...(await land(trial, admitted, await gaugeOf(trial)))];
  }

  for (const one of admitted) {
    verdicts.push(await apply(trial, one));
    await rollBack(trial, 0);
  }
  return verdicts;
}

/** Applies the fixes and runs the checks. A red batch is halved until one edit is to blame. */
async function land(trial: Trial, admitted: Admitted[], gauge?: Gauge): Promise<Verdict[]> {
  const mark = trial.journal.entries.length;
  const verdicts: Verdict[] = [];
  for (const one of admitted) verdicts.push(await apply(trial, one));
  const hasEdits = trial.journal.entries.length > mark;
  if (!hasEdits || !gauge) return verdicts;
  const before = gauge.results;
  const broken = await whatBroke(trial, gauge);
  if (!broken) {
    const doubt = whyInconclusive(gauge.results);
    const unjudged = admitted.filter((one, at) => restsOnChecks(one) && !isObjection(verdicts[at]));
    if (!doubt || unjudged.length === 0) return verdicts;
    await rollBack(trial, mark);
    gauge.results = before;
    const refusal = objectionOf("refused", `Only the checks can judge its fix, but ${doubt}`);
    const others = admitted.filter((one) => !unjudged.includes(one));
    const refused = unjudged.map(({ attempt }) => ({ id: attempt.finding.id, ...refusal }));
    return [...refused, ...(await land(trial, others, gauge))];
  }

  await rollBack(trial, mark);
  const failed = verdicts.filter(isObjection) as Setback[];
  const suspects = admitted.filter((_, index) => !isObjection(verdicts[index]));
  if (suspects.length === 1) {
    return [...failed, ...suspects.map(({ attempt }) => ({ id: attempt.finding.id, ...broken }))];
  }
  announce(trial.run, "Looking for the edit that broke them");
  const half = Math.ceil(suspects.length / 2);
  const first = await land(trial, suspects.slice(0, half), gauge);
  return [...failed, ...first, ...(await land(trial, suspects.slice(half), gauge))];
}

async function judgeBackOut(trial: Trial, id: string): Promise<Verdict> {
  const gauge = await gaugeOf(trial);
  announce(trial.run, `${id}: taking its fix out`);
  const objection = (await backOut(trial, id)) ?? (gauge && (await whatBroke(trial, gauge)));
  if (!objection) return { id, files: [], patch: "" };
  await rollBack(trial, 0);
  return { id, ...objection };
}

async function gaugeOf(trial: Trial): Promise<Gauge | undefined> {
  return trial.commands.check === undefined ? undefined : { results: await baseline(trial) };
}

/** Compares each command with its own last result. Checks that are no worse become the measure. */
async function whatBroke(trial: Trial, gauge: Gauge): Promise<Omit<Setback, "id"> | undefined> {
  announce(trial.run, "Running the checks");
  const checks = await runChecks(trial);
  for (const [index, result] of checks.results.entries()) {
    const before = gauge.results[index];
    const failures = before ? newFailures(before, result) : [];
    if (failures.length === 0) continue;
    const reason = `The edit broke the checks: ${listSome(failures)}`;
    return { ...objectionOf("broke-checks", reason), output: result.output };
  }
  gauge.results = checks.results;
  await remember(trial, checks);
  return undefined;
}

/** Whether only the checks can show that this fix does no harm. */
function restsOnChecks({ attempt, red }: Admitted): boolean {
  return !red && !attempt.edits.every(({ file }) => isProsePath(file));
}
