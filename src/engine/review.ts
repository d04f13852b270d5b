import type { ReviewOptions } from "../core/options.js";
import type { Report } from "../core/report.js";
import type { ActiveRun } from "./run/active-run.js";
import { connect } from "./run/connect.js";
import { drive } from "./run/driver.js";
import { nextStep } from "./run/next.js";
import { openRequest } from "./run/request.js";
import { startRun } from "./run/start.js";

/** A finished run and its report. */
export interface Reviewed {
  run: ActiveRun;
  report: Report;
}

export async function runReview(options: ReviewOptions): Promise<Reviewed> {
  const request = await openRequest(options);
  const models = await connect(request);
  const run = await startRun(request);
  const { report } = await drive(run, models, () => nextStep(run));
  return { run, report };
}
