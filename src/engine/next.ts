import { advance, type Step } from "../review/advance.js";
import type { ActiveRun } from "./active-run.js";
import { finish } from "./finish.js";
import { proceed } from "./fix/proceed.js";
import { sitAfterReview } from "./fix/sittings.js";
import { readAnswers } from "./store/answers.js";
import { readRecord } from "./store/records.js";

/** What both drivers call: the tasks that can be answered now, or the stored report. */
export async function nextStep(run: ActiveRun): Promise<Step> {
  const isFixing = (await readRecord(run, "sitting")) !== undefined;
  const step = isFixing ? await proceed(run) : await review(run);
  return "tasks" in step ? step : { report: await finish(run, step.report) };
}

async function review(run: ActiveRun): Promise<Step> {
  const step = advance(run.snapshot, await readAnswers(run));
  return "tasks" in step ? step : sitAfterReview(run, step.report);
}
