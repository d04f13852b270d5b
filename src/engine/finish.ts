import { messageOf } from "../core/errors.js";
import { unique } from "../core/lists.js";
import type { PullRequest } from "../core/pull-request.js";
import type { Report } from "../core/report.js";
import { applyGate } from "../review/report/gate.js";
import { handoverOf } from "../review/rereview/handover.js";
import type { ActiveRun } from "./active-run.js";
import { removeCheckouts } from "./checkout.js";
import { maskedView } from "./mask.js";
import { saveReport } from "./memory/save-report.js";
import { withStoredFollowUps } from "./question.js";
import { readRecord, writeRecord } from "./store/records.js";

/** Stores a run's report, hands over to the next review, and publishes if that was asked for. */
export async function finish(run: ActiveRun, reviewed: Report): Promise<Report> {
  const { manifest } = run;
  const drift = (await readRecord(run, "disk"))?.notes ?? [];
  const noted = { ...reviewed, notes: unique([...reviewed.notes, ...drift]) };
  const report = await saveReport(run, await withStoredFollowUps(run, noted));
  await removeCheckouts(run);
  if (!manifest.options.publish || !manifest.pullRequest) return report;

  try {
    await publishRun(run, report, manifest.pullRequest);
    return report;
  } catch (error) {
    run.invocation.signal?.throwIfAborted();
    const failed = withPublishFailure(report, messageOf(error));
    await writeRecord(run, "report", failed);
    return failed;
  }
}

export async function publishRun(
  run: ActiveRun,
  report: Report,
  pullRequest: PullRequest,
  resolveFixed = false,
): Promise<void> {
  const state = handoverOf(run.snapshot, report);
  const trees = maskedView(run, run.snapshot.change.trees);
  const { publishReport } = await import("./pull-requests/publish.js");
  return publishReport({ pullRequest, report, state, trees, resolveFixed }, run.invocation);
}

function withPublishFailure(report: Report, reason: string): Report {
  const notes = [...report.notes, `Publishing failed: ${reason}`];
  return applyGate({ ...report, notes, gate: { ...report.gate, publishFailed: true } });
}
