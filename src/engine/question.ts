import type { Report } from "../core/report.js";
import type { Task } from "../core/task.js";
import { pursue, type Question, withFollowUp } from "../review/follow-up.js";
import { usageOf } from "../review/report/usage.js";
import type { ActiveRun } from "./run/active-run.js";
import { removeCheckouts } from "./trees/checkout.js";
import { amendReport, finishedReport } from "./memory/save-report.js";
import { readAnswers } from "./store/answers.js";
import { readRecord, removeRecord, writeRecord } from "./store/records.js";

type QuestionStep = { tasks: Task[] } | { report: Report; failure?: string };

/** A question's open tasks, or the report with its answer. `snapshot` names who answers. */
export async function questionStep(
  run: ActiveRun,
  question: Question,
  snapshot = run.snapshot,
): Promise<QuestionStep> {
  const answers = await readAnswers(run);
  const step = pursue(snapshot, await finishedReport(run), question, answers);
  if ("tasks" in step) return step;

  await removeCheckouts(run);
  const report = await amendReport(run, async (stored) => {
    const paid = { ...stored, usage: usageOf(answers) };
    if ("failure" in step) return paid;
    const earlier = (await readRecord(run, "followUps")) ?? [];
    await writeRecord(run, "followUps", [...earlier, step.followUp]);
    return withFollowUp(paid, step.followUp);
  });
  return { report, failure: "failure" in step ? step.failure : undefined };
}

/** What is left to do in a host's finished run: the tasks of a question, if one is open. */
export async function hostedQuestionStep(run: ActiveRun, report: Report): Promise<QuestionStep> {
  const question = await readRecord(run, "question");
  if (!question) return { report };
  const step = await questionStep(run, question);
  if ("tasks" in step) return step;
  await removeRecord(run, "question");
  if (step.failure) {
    run.invocation.onProgress?.({ type: "warning", message: unanswered(step.failure) });
  }
  return step;
}

export function unanswered(failure: string): string {
  return `The question was not answered (${failure}). Asking it again pays only for what is missing.`;
}

/** A resumed run writes its report anew, which must not cost it what questions have found. */
export async function withStoredFollowUps(run: ActiveRun, report: Report): Promise<Report> {
  if (report.followUps) return report;
  return ((await readRecord(run, "followUps")) ?? []).reduce(withFollowUp, report);
}
