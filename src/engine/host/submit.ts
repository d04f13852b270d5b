import type { ReplyBody } from "../../core/backend.js";
import { UsageError } from "../../core/errors.js";
import { findJson } from "../../core/find-json.js";
import { LIMITS } from "../../core/limits.js";
import type { Invocation } from "../../core/options.js";
import { correctionKey, HOST_MODEL } from "../../core/task.js";
import { NO_USAGE } from "../../core/usage.js";
import { readAnswer } from "../store/answers.js";
import { ANSWER_TOO_LARGE, submit } from "../run/submit.js";
import { openTicket } from "./tickets.js";

/** An agent's reply as text, or the reason why the host gives the task up. */
export type Submission = { answer: string } | { fail: string };

export interface Receipt {
  task: string;
  accepted: boolean;
  faults: string[];
  correctionLeft: boolean;
}

/** Needs neither the snapshot nor a lock, so any number can run at once. */
export async function hostSubmit(
  where: Partial<Invocation>,
  ticket: string,
  submission: Submission,
): Promise<Receipt> {
  const { run, question } = await openTicket(where, ticket);
  const isCorrection = (await readAnswer(run, question.id))?.status === "rejected";
  const key = isCorrection ? correctionKey(question.id) : question.id;
  const reply = { ...replyOf(submission), model: HOST_MODEL, usage: NO_USAGE };
  const outcome = await submit(run, { ...question, key }, reply);
  if (!outcome) {
    throw new UsageError(
      `Task ${ticket} has ended already.`,
      "`inquest host next` lists the open tasks.",
    );
  }

  const faults = outcome.status === "rejected" ? outcome.faults : [];
  return {
    task: ticket,
    accepted: faults.length === 0,
    faults,
    correctionLeft: faults.length > 0 && !isCorrection,
  };
}

function replyOf(submission: Submission): ReplyBody {
  if ("fail" in submission) {
    return { kind: "failed", reason: `the host gave it up: ${submission.fail}` };
  }
  if (Buffer.byteLength(submission.answer) > LIMITS.answerBytes) {
    throw new UsageError(`Nothing was stored: ${ANSWER_TOO_LARGE}.`, "Send only the JSON answer.");
  }
  return { kind: "answer", value: findJson(submission.answer) };
}
