import { advance, type Step } from "../../review/advance.js";
import type { ActiveRun } from "./active-run.js";
import { finish } from "./finish.js";
import { readAnswers } from "../store/answers.js";
import { readRecord } from "../store/records.js";

/** What both drivers call: the tasks that can be answered now, or the stored report. */
export async function nextStep(run: ActiveRun): Promise<Step> {
  const isFixing = (await readRecord(run, "sitting")) !== undefined;
  const step = isFixing ? await goOnFixing(run) : await review(run);
  return "tasks" in step ? step : { report: await finish(run, step.report) };
}

async function review(run: ActiveRun): Promise<Step> {
  const step = advance(run.snapshot, await readAnswers(run));
  const { prove, fix, loop } = run.manifest.options;
  if ("tasks" in step || !(prove || fix || loop)) return step;
  const { sitAfterReview } = await import("../fix/sittings.js");
  return sitAfterReview(run, step.report);
}

/** Fixing reviews again, so it would bring all of the analysis into every `host next`. */
async function goOnFixing(run: ActiveRun): Promise<Step> {
  const { proceed } = await import("../fix/proceed.js");
  return proceed(run);
}
