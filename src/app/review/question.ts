import { emitWarning } from "../../core/progress.js";
import type { Report } from "../../core/report.js";
import type { Task } from "../../core/task.js";
import { advanceQuestion, type Question, withFollowUp } from "../../review/question.js";
import { usageOf } from "../../review/report/usage.js";
import { removeCheckouts } from "../../run/trees/checkout.js";
import { readAnswers } from "../../store/answers.js";
import type { ActiveRun } from "../../store/runs.js";
import { amendReport, finishedReport } from "./save-report.js";
import { followUpsFile, questionFile } from "../../store/run-files.js";

type QuestionStep = { tasks: Task[] } | { report: Report; failure?: string };

/** A question's open tasks, or the report with its answer. `snapshot` names who answers. */
export async function questionStep(
  run: ActiveRun,
  question: Question,
  snapshot = run.snapshot,
): Promise<QuestionStep> {
  const answers = await readAnswers(run);
  const step = advanceQuestion(snapshot, await finishedReport(run), question, answers);
  if ("tasks" in step) return step;

  await removeCheckouts(run);
  const report = await amendReport(run, async (stored) => {
    const paid = { ...stored, usage: usageOf(answers) };
    if ("failure" in step) return paid;
    const earlier = (await followUpsFile.read(run)) ?? [];
    await followUpsFile.write(run, [...earlier, step.followUp]);
    return withFollowUp(paid, step.followUp);
  });
  return { report, failure: "failure" in step ? step.failure : undefined };
}

/** What is left to do in a host's finished run: the tasks of a question, if one is open. */
export async function hostedQuestionStep(run: ActiveRun, report: Report): Promise<QuestionStep> {
  const question = await questionFile.read(run);
  if (!question) return { report };
  const step = await questionStep(run, question);
  if ("tasks" in step) return step;
  await questionFile.remove(run);
  if (step.failure) {
    emitWarning(run.invocation, unanswered(step.failure));
  }
  return step;
}

export function unanswered(failure: string): string {
  return `The question was not answered (${failure}). Asking it again pays only for what is missing.`;
}

/** A resumed run writes its report anew, which must not cost it what questions have found. */
export async function withStoredFollowUps(run: ActiveRun, report: Report): Promise<Report> {
  if (report.followUps) return report;
  return ((await followUpsFile.read(run)) ?? []).reduce(withFollowUp, report);
}
