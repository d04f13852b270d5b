// Runs a whole review, from its options to its stored report.
import type { ReviewOptions } from "../../core/options.js";
import type { Report } from "../../core/report.js";
import { drive } from "../../run/driver.js";
import { connectModels } from "../../run/connect-models.js";
import { openRequest } from "../../run/request.js";
import { tasksAfter } from "../../run/work-plan.js";
import { readAnswers } from "../../store/answers.js";
import type { ActiveRun } from "../../store/runs.js";
import { showPublished } from "./published-run.js";
import { startRun } from "./start.js";
import { nextStep } from "./step.js";

export interface FinishedRun {
  run: ActiveRun;
  report: Report;
}

export async function runReview(options: ReviewOptions): Promise<FinishedRun> {
  const request = await openRequest(options);
  const published = await showPublished(request, options);
  if (published) return published;
  const models = await connectModels(request);
  const run = await startRun(request);
  const { report } = await drive(
    run,
    models,
    () => nextStep(run),
    async (pending) => tasksAfter(run.snapshot, await readAnswers(run), pending),
  );
  return { run, report };
}
