// Publishes a finished run to its pull request, and records any failure in the stored report.
import type { PullRequest } from "../../core/pull-request.js";
import type { Report } from "../../core/report.js";
import { asPushed, untilPushed } from "../../fix/workflow/without-fixes.js";
import { publishReport } from "../../pull-requests/publish.js";
import { overviewFromMap } from "../../review/overview.js";
import { withGateFlag, withoutGateFlag } from "../../review/report/amend.js";
import { baselineOf } from "../../review/rereview/baseline.js";
import { maskedView } from "../../run/trees/mask.js";
import type { ActiveRun } from "../../store/runs.js";
import { messageOf } from "../../support/errors.js";
import { amendReport } from "./save-report.js";

/**
 * Publishes at the end of a review. A failure becomes a note in the report instead of an error,
 * because the user must get the report even if the forge is down.
 */
export async function publishOrNoteFailure(
  run: ActiveRun,
  saved: Report,
  pullRequest: PullRequest,
): Promise<Report> {
  const awaitsPush = untilPushed(saved).exitCode !== saved.exitCode;
  const report = awaitsPush ? await amendReport(run, untilPushed) : saved;
  try {
    await publishRun(run, report, pullRequest);
    return report;
  } catch (error) {
    run.invocation.signal?.throwIfAborted();
    return amendReport(run, (latest) => withGateFlag(latest, "publishFailed", messageOf(error)));
  }
}

export async function publishRun(
  run: ActiveRun,
  stored: Report,
  pullRequest: PullRequest,
  resolveFixed = false,
): Promise<void> {
  const report = asPushed(withoutGateFlag(stored, "publishFailed"));
  const state = baselineOf(run.snapshot, report);
  const trees = maskedView(run, run.snapshot.change.trees);
  const followed = run.snapshot.rereview?.open ?? [];
  const plainOverview = overviewFromMap(run.snapshot);
  const publication = { pullRequest, plainOverview, report, state, trees, followed, resolveFixed };
  await publishReport(publication, run.invocation);
  if (stored.gate.publishFailed) {
    await amendReport(run, (latest) => withoutGateFlag(latest, "publishFailed"));
  }
}
