// Advances a follow-up question about a finished run, and stores its answer in the report.
import { emitWarning } from "../../core/progress.js";
import type { Report } from "../../core/report.js";
import type { RunSettings } from "../../core/snapshot.js";
import type { Task } from "../../core/task.js";
import { advanceQuestion, type Question, withFollowUp } from "../../review/question.js";
import { usageOf } from "../../review/report/usage.js";
import { removeCheckouts } from "../../run/trees/checkout.js";
import { readAnswers } from "../../store/answers.js";
import type { ActiveRun } from "../../store/runs.js";
import { amendReport, finishedReport } from "./save-report.js";
import { followUpsFile, questionFile, runFile } from "../../store/run-files.js";

type QuestionStep = { tasks: Task[] } | { report: Report; failure?: string };

/** The questions that were asked while a host had yet to answer an earlier one, oldest first. */
const laterQuestionsFile = runFile<Question[]>("laterQuestions");

/**
 * Returns a question's open tasks, or the report with its answer added. The run's own models
 * answer, unless `answerers` names others.
 */
export async function questionStep(
  run: ActiveRun,
  question: Question,
  answerers?: Pick<RunSettings, "model" | "models">,
): Promise<QuestionStep> {
  const snapshot = { ...run.snapshot, settings: { ...run.snapshot.settings, ...answerers } };
  const answers = await readAnswers(run);
  const step = advanceQuestion(snapshot, await finishedReport(run), question, answers);
  if ("tasks" in step) return step;

  await removeCheckouts(run);
  const report = await amendReport(run, async (stored) => {
    const withUsage = { ...stored, usage: usageOf(answers) };
    if ("failure" in step) return withUsage;
    const earlier = (await followUpsFile.read(run)) ?? [];
    await followUpsFile.write(run, [...earlier, step.followUp]);
    return withFollowUp(run.snapshot, withUsage, step.followUp);
  });
  return { report, failure: "failure" in step ? step.failure : undefined };
}

/** Leaves a question for a host, after any that it has yet to answer. A repeat is left out. */
export async function queueQuestion(run: ActiveRun, question: Question): Promise<void> {
  const open = await questionFile.read(run);
  if (!open) return questionFile.write(run, question);
  const later = (await laterQuestionsFile.read(run)) ?? [];
  if ([open, ...later].some(({ text }) => text === question.text)) return;
  await laterQuestionsFile.write(run, [...later, question]);
}

/** Advances the open questions of a finished host run in turn. With none, returns the report. */
export async function hostedQuestionStep(run: ActiveRun, report: Report): Promise<QuestionStep> {
  const question = await questionFile.read(run);
  if (!question) return { report };
  const step = await questionStep(run, question);
  if ("tasks" in step) return step;
  if (step.failure) emitWarning(run.invocation, unansweredNotice(step.failure));
  const [next, ...later] = (await laterQuestionsFile.read(run)) ?? [];
  if (!next) {
    await questionFile.remove(run);
    return step;
  }
  await questionFile.write(run, next);
  await laterQuestionsFile.write(run, later);
  return hostedQuestionStep(run, step.report);
}

export function unansweredNotice(failure = "nothing came back"): string {
  return `The question was not answered (${failure}). Asking it again pays only for what is missing.`;
}

/** Adds the stored follow-ups back, because a resumed run rebuilds its report without them. */
export async function withStoredFollowUps(run: ActiveRun, report: Report): Promise<Report> {
  if (report.followUps) return report;
  const followUps = (await followUpsFile.read(run)) ?? [];
  return followUps.reduce((sum, followUp) => withFollowUp(run.snapshot, sum, followUp), report);
}
