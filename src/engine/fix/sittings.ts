// How a sitting begins.
import type { Report } from "../../core/report.js";
import { type Docket, note, type Order } from "../../fix/docket.js";
import {
  advanceSitting,
  batchSizeFor,
  carryOver,
  firstDocket,
  reportOf,
} from "../../fix/sitting.js";
import { freezeWorkingTree } from "../../git/working-tree.js";
import type { Step } from "../../review/advance.js";
import type { ActiveRun } from "../run/active-run.js";
import { retireFailures } from "../store/answers.js";
import { readRecord, removeRecord, writeRecord } from "../store/records.js";
import { redBaselineNotes } from "./checks.js";
import { readCommitted } from "./committed.js";
import { withJournal } from "./journal.js";
import { proceed } from "./proceed.js";
import { commandsFor, meansOf, modeOf, refuseFork, requireTreeOnDisk } from "./readiness.js";
import { type SittingRecord, stepOf } from "./record.js";

type Terms = Pick<SittingRecord, "order" | "opening" | "commands" | "answerers">;

/** Goes on from a finished review to the proofs or fixes that the run's options ask for, if any. */
export async function sitAfterReview(run: ActiveRun, report: Report): Promise<Step> {
  const mode = modeOf(run.manifest.options);
  if (!mode || report.status === "empty") return { report };
  if (awaitsRetry(report)) {
    const reason = `the review is incomplete, so --${mode} waits for --resume or --allow-incomplete`;
    if (mode === "loop") {
      return { report: { ...report, loop: { ending: "stopped", reason, rounds: 0 } } };
    }
    return { report: { ...report, notes: [...report.notes, `Nothing was edited: ${reason}.`] } };
  }
  if (mode !== "prove" && report.findings.length > 0) {
    run.invocation.onProgress?.({ type: "reviewed", report });
  }
  const docket = firstDocket(run.snapshot, report);
  const baselines = await readRecord(run, "baselines");
  if (baselines) note(docket, redBaselineNotes(baselines.latest.results));
  await withJournal(run, async () => {
    const hasBegun = (await readRecord(run, "sitting")) !== undefined;
    if (!hasBegun) await sitAsAsked(run, { mode }, docket);
  });
  return proceed(run);
}

/** Whether a sitting was cut short, or a failed task has left it something to do. */
export async function hasFixingLeft(run: ActiveRun): Promise<boolean> {
  const sitting = await readRecord(run, "sitting");
  const state = sitting && advanceSitting(sitting);
  return state !== undefined && (state.need !== undefined || state.docket.faults.length > 0);
}

/**
 * For `--resume`: an unfinished sitting goes on as it is, and after a finished one another takes up
 * what the user has decided since. Gives whether there is a sitting; if not, the review goes on.
 */
export async function resumeSitting(run: ActiveRun): Promise<boolean> {
  const sitting = await readRecord(run, "sitting");
  const isCutShort = sitting !== undefined && !(await readRecord(run, "report"));
  if (isCutShort && sitting.answerers.model === run.snapshot.settings.model) return true;

  const asked = modeOf(run.manifest.options);
  const mode = asked ?? sitting?.order.mode;
  const docket = mode && (await standingDocket(run));
  if (!mode || !docket) return false;
  if (awaitsRetry(docket.report) && docket.landed.length === 0) {
    await removeRecord(run, "sitting");
    return false;
  }
  refuseFork(run);
  // The loop reviews what the user has edited in answer to it. Nothing else would.
  const tree =
    mode === "loop" && sitting
      ? await freezeWorkingTree(run.objects)
      : await requireTreeOnDisk(run, docket);
  const { failOn, allowIncomplete } = run.snapshot.settings;
  const report = { ...docket.report, gate: { ...docket.report.gate, failOn, allowIncomplete } };
  const ids = asked ? undefined : docket.unfinished;
  await withJournal(run, () => sitAsAsked(run, { mode, ids }, { ...docket, report, tree }));
  return true;
}

/** Where the run stands, for a new sitting to start from. Nothing if its review has not ended. */
export async function standingDocket(run: ActiveRun): Promise<Docket | undefined> {
  const sitting = await readRecord(run, "sitting");
  const stored = await readRecord(run, "report");
  if (!sitting) return stored && firstDocket(run.snapshot, stored);
  const unlogged = await readCommitted(run, stepOf(sitting));
  const { docket } = advanceSitting({
    ...sitting,
    log: [...sitting.log, ...(unlogged ? [unlogged.result] : [])],
  });
  return carryOver(docket, stored ?? reportOf(docket));
}

export async function beginSitting(run: ActiveRun, terms: Terms): Promise<void> {
  await retireFailures(run);
  // No agent is reading the tree now, so what has changed in it since the last task is no drift.
  await writeRecord(run, "disk", { notes: (await readRecord(run, "disk"))?.notes ?? [] });
  await storeSitting(run, terms);
  await removeRecord(run, "report");
}

export async function storeSitting(run: ActiveRun, terms: Terms): Promise<void> {
  const number = ((await readRecord(run, "sitting"))?.number ?? 0) + 1;
  const batchSize = batchSizeFor(terms.opening);
  await writeRecord(run, "sitting", { ...terms, number, batchSize, began: Date.now(), log: [] });
}

async function sitAsAsked(
  run: ActiveRun,
  { mode, ids }: Pick<Order, "mode" | "ids">,
  opening: Docket,
): Promise<void> {
  const commands = await commandsFor(run, mode);
  const { model, models } = run.snapshot.settings;
  const order = { mode, ids, hasModel: model !== undefined, ...meansOf(commands) };
  await beginSitting(run, { order, opening, commands, answerers: { model, models } });
}

/** Once files are edited the review cannot be finished, and its findings would be numbered anew. */
function awaitsRetry({ problems, gate }: Report): boolean {
  return !gate.allowIncomplete && problems.some(({ task }) => task !== undefined);
}
