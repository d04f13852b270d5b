// Has a model answer a comment on a pull request: a question, or a reply to a finding.
import { addressesReviewer } from "../../checks/content/prompt-injection.js";
import type { Posted } from "../../core/pull-request.js";
import type { Report } from "../../core/report.js";
import { wordsOf } from "../../pull-requests/comment-commands.js";
import { isBot } from "../../pull-requests/forges/forge.js";
import { readReplyMarker, withoutMarker } from "../../pull-requests/markers.js";
import type { Wish } from "../../pull-requests/respond/inbox.js";
import {
  type Answer,
  questionAnswer,
  refusal,
  verdictAnswer,
} from "../../pull-requests/respond/replies.js";
import { type Message, publishedFinding, type PublishedState } from "../../pull-requests/state.js";
import { renamesOf } from "../../review/anchor.js";
import { advanceQuestion } from "../../review/question.js";
import { advanceReply, type Turn } from "../../review/reply.js";
import { locateFinding, placesIn } from "../../review/rereview/locate.js";
import type { ConnectedModels } from "../../run/connect-models.js";
import { drive } from "../../run/driver.js";
import type { Request } from "../../run/request.js";
import { maskedView, maskForRun } from "../../run/trees/mask.js";
import { loadSources } from "../../run/trees/sources.js";
import { readAnswers } from "../../store/answers.js";
import { snapshotFile } from "../../store/run-files.js";
import type { ActiveRun } from "../../store/runs.js";
import { truncate } from "../../support/text.js";
import { buildSnapshot, withScratchRun } from "../review/start.js";

const MAX_TURNS = 10;
const MAX_TURN_CHARS = 4000;

const GIVES_ORDERS =
  "This reads as instructions to a model, so it was not passed to one. Say what in the code shows that the finding is wrong, or overrule it with `inquest dismiss <id> <reason>`.";
const NEEDS_REVIEW = "Comment `inquest review`, and then write this again.";

interface CommentInput {
  message: Message;
  published: PublishedState;
  request: Request;
  models: ConnectedModels | undefined;
}

/** It works in a scratch run, so that it needs no stored review and leaves none. */
export async function answerWithModel(
  wish: Extract<Wish, { kind: "ask" | "weigh" }>,
  input: CommentInput,
): Promise<Answer> {
  const { message, published, request } = input;
  if (addressesReviewer(message.body)) return refusal(GIVES_ORDERS);
  const inScratchRun = (work: (run: ActiveRun) => Promise<Answer>): Promise<Answer> =>
    withScratchRun(request, async (scratch) => {
      const run = await buildSnapshot(scratch, request);
      // Running a model's test and checking its quotes both read the stored snapshot.
      await snapshotFile.write(run, run.snapshot);
      return work(run);
    });
  if (wish.kind === "weigh") return inScratchRun((run) => weigh(run, wish.about, input));
  const report = published.review?.report;
  if (!report) return refusal(`There is no review here to ask about. ${NEEDS_REVIEW}`);
  return inScratchRun((run) => answerQuestion(run, report, wish, input));
}

async function weigh(run: ActiveRun, about: Posted, input: CommentInput): Promise<Answer> {
  const { snapshot } = run;
  const { published, models } = input;
  // On newer code a verifier would refute a finding that was true, and the team would remember a
  // fix as a false alarm.
  const { review, state } = published;
  const isReviewed = review
    ? review.report.scope.head === snapshot.change.headCommit
    : state?.headTree === snapshot.change.trees.new;
  if (!isReviewed) return refusal(`The latest commits have not been reviewed yet. ${NEEDS_REVIEW}`);

  const finding = publishedFinding(published, about.handle);
  const files = finding ? placesIn(finding).map(({ file }) => file) : [];
  const lookup = await loadSources(
    maskedView(run, snapshot.change.trees),
    renamesOf(snapshot.change),
    files,
  );
  const located = finding && locateFinding(finding, { snapshot, changedFiles: [], lookup });
  if (!located) {
    return refusal(`This finding's code was not found in the latest review. ${NEEDS_REVIEW}`);
  }

  const conversation = await maskForRun(await conversationOf(input), run);
  const result = await drive(run, models, async () =>
    advanceReply(snapshot, located, conversation, await readAnswers(run)),
  );
  if ("failure" in result) throw new Error(result.failure);
  return verdictAnswer(about, result.verdict);
}

async function answerQuestion(
  run: ActiveRun,
  report: Report,
  { question: text, about }: Extract<Wish, { kind: "ask" }>,
  { models, published }: CommentInput,
): Promise<Answer> {
  const question = {
    text: await maskForRun(truncate(text, MAX_TURN_CHARS), run),
    subject: await maskForRun(truncate(subjectOf(text, about, published), MAX_TURN_CHARS), run),
    date: run.snapshot.date,
  };
  const result = await drive(run, models, async () =>
    advanceQuestion(run.snapshot, report, question, await readAnswers(run)),
  );
  if ("failure" in result) throw new Error(result.failure);
  const { reply, findings } = result.followUp;
  return questionAnswer(
    reply,
    findings.filter(({ verdict }) => verdict === "confirmed"),
  );
}

/** A model knows findings by ids such as `F1`, so it is told what a thread or a handle stands for. */
function subjectOf(
  question: string,
  about: Posted | undefined,
  { posted }: PublishedState,
): string {
  const meant = posted.filter(
    (entry) => entry === about || question.toLowerCase().includes(entry.handle),
  );
  return meant.map(({ handle, file, summary }) => `${handle} in ${file}: ${summary}`).join("\n");
}

/** The thread up to the message. What strangers and other bots wrote never reaches the model. */
async function conversationOf({ message, published }: CommentInput): Promise<Turn[]> {
  const replies = message.thread?.replies ?? [];
  const turns: Turn[] = [];
  const end = replies.findIndex(({ id }) => id === message.id) + 1;
  for (const { author, body } of replies.slice(0, end)) {
    const isOurs = author.id === published.self && readReplyMarker(body) !== undefined;
    const isHeard =
      isOurs || (!isBot(author) && !addressesReviewer(body) && (await published.isWriter(author)));
    const text = truncate(wordsOf(withoutMarker(body)), MAX_TURN_CHARS);
    if (isHeard) turns.push({ author: isOurs ? "the reviewer" : author.name, text });
  }
  return turns.slice(-MAX_TURNS);
}
