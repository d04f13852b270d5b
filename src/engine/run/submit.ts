import type { Reply } from "../../core/backend.js";
import { LIMITS, megabytes } from "../../core/limits.js";
import type { Outcome, OutcomeBody, Question } from "../../core/task.js";
import { checkAnswer, citedFiles } from "../../review/submit/check-answer.js";
import { excessOf, tidy } from "../../review/submit/tidy.js";
import { maskedView, maskStrings } from "../trees/mask.js";
import { loadSources } from "../trees/sources.js";
import { writeAnswer } from "../store/answers.js";
import type { Run } from "../store/runs.js";

export const ANSWER_TOO_LARGE = `the answer is over the limit of ${megabytes(LIMITS.answerBytes)}`;

/**
 * The one way in for every answer, whoever gave it. It is checked against the frozen trees and
 * stored. Gives `undefined` if another answer to this attempt came first.
 */
export async function submit(run: Run, task: Question, reply: Reply): Promise<Outcome | undefined> {
  const { model, usage } = reply;
  const body = await judge(run, task, reply);
  const outcome = { ...body, task: task.id, role: task.role, model, usage };
  return (await writeAnswer(run, task.key, outcome)) ? outcome : undefined;
}

async function judge(run: Run, task: Question, reply: Reply): Promise<OutcomeBody> {
  if (reply.kind === "too-large") return { status: "too-large" };
  if (reply.kind === "failed") {
    return { status: "failed", reason: await maskStrings(reply.reason, run) };
  }
  const tidied = tidy(reply.value);
  if (Buffer.byteLength(JSON.stringify(tidied ?? null)) > LIMITS.answerBytes) {
    return { status: "failed", reason: ANSWER_TOO_LARGE };
  }
  const excess = excessOf(tidied);
  if (excess) return { status: "rejected", faults: [excess], answer: "" };
  // An agent that reads the disk can quote a secret. Masked, its quote fits the masked tree.
  const answer = await maskStrings(tidied, run);
  const lookup = await loadSources(maskedView(run, task.trees), task.renames, citedFiles(answer));
  return checkAnswer(task, answer, lookup);
}
