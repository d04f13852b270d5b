// Advances a run by one step, whether it is reviewing or fixing, and finishes it at the end.
import type { Report } from "../../core/report.js";
import { advance, type Step } from "../../review/advance.js";
import { withSameCode } from "../../run/same-code.js";
import { removeCheckouts } from "../../run/trees/checkout.js";
import { readAnswers } from "../../store/answers.js";
import type { ActiveRun } from "../../store/runs.js";
import { unique } from "../../support/lists.js";
import { withStoredFollowUps } from "./question.js";
import { saveReport } from "./save-report.js";
import { hostDiskFile } from "../../store/run-files.js";
import { fixSessionFile } from "../../fix/session-files.js";

/** Returns the tasks that can be answered now, or the stored report. Host mode uses it too. */
export async function nextStep(run: ActiveRun): Promise<Step> {
  const isFixing = (await fixSessionFile.read(run)) !== undefined;
  const step = isFixing ? await continueFixing(run) : await review(run);
  return "tasks" in step ? step : { report: await finish(run, step.report) };
}

async function review(run: ActiveRun): Promise<Step> {
  const step = advance(run.snapshot, await readAnswers(run));
  const { prove, fix, loop } = run.manifest.options;
  if ("tasks" in step || !(prove || fix || loop)) return step;
  const { startFixSession } = await import("../../fix/session.js");
  return startFixSession(run, step.report);
}

/** The fix code is imported on demand, so that `host next` in a plain review does not load it. */
async function continueFixing(run: ActiveRun): Promise<Step> {
  const { continueFixSession } = await import("../../fix/session.js");
  return continueFixSession(run);
}

/** Stores a run's report and the next review's baseline, and publishes if asked to. */
export async function finish(run: ActiveRun, reviewed: Report): Promise<Report> {
  const { manifest } = run;
  const drift = (await hostDiskFile.read(run))?.notes ?? [];
  const noted = {
    ...(await withSameCode(run, reviewed)),
    notes: unique([...reviewed.notes, ...drift]),
  };
  const report = await saveReport(run, await withStoredFollowUps(run, noted));
  await removeCheckouts(run);
  if (!manifest.options.publish || !manifest.pullRequest) return report;
  const { publishOrNoteFailure } = await import("./publish-run.js");
  return publishOrNoteFailure(run, report, manifest.pullRequest);
}
