import { unique } from "../../core/lists.js";
import type { Report } from "../../core/report.js";
import type { ActiveRun } from "./active-run.js";
import { removeCheckouts } from "../trees/checkout.js";
import { saveReport } from "../memory/save-report.js";
import { withStoredFollowUps } from "../question.js";
import { readRecord } from "../store/records.js";

/** Stores a run's report, hands over to the next review, and publishes if that was asked for. */
export async function finish(run: ActiveRun, reviewed: Report): Promise<Report> {
  const { manifest } = run;
  const drift = (await readRecord(run, "disk"))?.notes ?? [];
  const noted = { ...reviewed, notes: unique([...reviewed.notes, ...drift]) };
  const report = await saveReport(run, await withStoredFollowUps(run, noted));
  await removeCheckouts(run);
  if (!manifest.options.publish || !manifest.pullRequest) return report;
  const { publishOrNoteFailure } = await import("../pull-requests/publish-run.js");
  return publishOrNoteFailure(run, report, manifest.pullRequest);
}
