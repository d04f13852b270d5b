import { advance, type Step } from "../review/advance.js";
import type { ActiveRun } from "./active-run.js";
import { finish } from "./finish.js";
import { readAnswers } from "./store/answers.js";

/** What both drivers call: the tasks that can be answered now, or the stored report. */
export async function nextStep(run: ActiveRun): Promise<Step> {
  const step = advance(run.snapshot, await readAnswers(run));
  return "tasks" in step ? step : { report: await finish(run, step.report) };
}
