// Has a verifier weigh a person's reply to a published finding.
import type { Revisited } from "../core/baseline.js";
import type { Snapshot } from "../core/snapshot.js";
import type { Answers, Ask, Task, Verdict } from "../core/task.js";
import { paragraphs } from "../support/text.js";
import { fence } from "./briefs/text.js";
import type { Candidate } from "./candidate.js";
import { carriedFieldsOf } from "./carried-fields.js";
import { createTaskQueue } from "./task-queue.js";
import { runVerifier } from "./verify/verify.js";

export interface Turn {
  author: string;
  text: string;
}

/** Like `advance`, this replays from the start. The last turn is the one to answer. */
export function advanceReply(
  snapshot: Snapshot,
  { finding, anchor, also }: Revisited,
  conversation: Turn[],
  answers: Answers,
): { tasks: Task[] } | { verdict: Verdict } | { failure: string } {
  const queue = createTaskQueue(snapshot, answers);
  const material = paragraphs(
    "# The conversation",
    fence("the finding's comment", finding.why),
    ...conversation.map(({ author, text }) => fence(`a comment by ${author}`, text)),
  );
  const ask: Ask = (request) =>
    queue.ask({ ...request, instructions: paragraphs(request.instructions, material) });
  const candidate: Candidate = {
    ...carriedFieldsOf(finding),
    anchor,
    also,
    origin: "earlier",
    merged: [],
    notes: [],
  };
  const request = { name: "reply", stance: "reply", candidates: [candidate], others: () => [] };
  const [result] = runVerifier(snapshot, ask, request) ?? [];
  if (!result) return { tasks: queue.runnable() };
  return result.verdict
    ? { verdict: result.verdict }
    : { failure: result.failure ?? "it gave no verdict" };
}
