// `inquest respond`: replies to the comments on a pull request that have no reply yet.
import type { Invocation, ReviewOptions } from "../../core/options.js";
import { emitStep, emitWarning } from "../../core/progress.js";
import type { Report } from "../../core/report.js";
import { listRemotes } from "../../git/pull-request.js";
import { hasStatus } from "../../pull-requests/forges/client.js";
import type { Address, Forge } from "../../pull-requests/forges/forge.js";
import {
  connectForge,
  fromCi,
  mayPublish,
  notShownError,
  urlOf,
  withUsageError,
} from "../../pull-requests/forges/locate.js";
import { addressOf, repositoryOf } from "../../pull-requests/open.js";
import { isClaimed, withClaim } from "../../pull-requests/respond/claim.js";
import { unanswered, type Wish } from "../../pull-requests/respond/inbox.js";
import {
  type Answer,
  dismissalAnswer,
  FAILURE,
  postReply,
  refusal,
  reviewAnswer,
} from "../../pull-requests/respond/replies.js";
import { showNewDecisions, whySummaryIsStale } from "../../pull-requests/show-result.js";
import {
  type Access,
  accessOf,
  type Message,
  type PublishedState,
  readPublishedState,
} from "../../pull-requests/state.js";
import { type ConnectedModels, connectModels } from "../../run/connect-models.js";
import { openRequest, type Request } from "../../run/request.js";
import { messageOf, UsageError } from "../../support/errors.js";
import { runReview } from "../review/review.js";
import { withScratchRun } from "../review/start.js";
import { answerWithModel } from "./respond-with-model.js";

export type RespondOptions = ReviewOptions & { pr?: string };

export interface SentReply {
  pullRequest: number;
  /** The id of the comment that was answered. */
  comment: string;
  author: string;
  outcome: Answer["outcome"];
}

export interface Responded {
  replies: SentReply[];
  /** Why a pull request could not be handled to the end. */
  failures: string[];
}

interface PullContext {
  options: ReviewOptions;
  invocation: Invocation;
  address: Address;
  forge: Forge;
  access: Access;
  /** All replies share one connection, and so one budget. */
  models(): Promise<ConnectedModels | undefined>;
  /** Several requests for a review are met by the first one, unless only a later one is full. */
  review?: { full: boolean; answer: Promise<Answer> };
}

const NO_MODEL = "This needs a model, and the job that runs `inquest respond` names none.";

export async function respond({ pr, ...options }: RespondOptions): Promise<Responded> {
  const request = await openRequest(options);
  const { invocation } = request;
  const responded: Responded = { replies: [], failures: [] };
  let connected: Promise<ConnectedModels | undefined> | undefined;
  const models: PullContext["models"] = () => (connected ??= connectModels(request));
  for (const address of await pullRequestsOf(request, pr)) {
    const forge = connectForge(address, invocation).open(address);
    const scope = { kind: "pr", pr: urlOf(address) } as const;
    const own = { ...options, model: request.options.model, scope };
    try {
      const context = { options: own, invocation, address, forge, access: accessOf(forge), models };
      await respondOn(context, (reply) => responded.replies.push(reply));
    } catch (error) {
      invocation.signal?.throwIfAborted();
      if (error instanceof UsageError) throw error;
      responded.failures.push(`${urlOf(address)}: ${messageOf(error)}`);
    }
  }
  return responded;
}

/** The one that is named or that the job is for, or else every open one. */
async function pullRequestsOf(request: Request, pr: string | undefined): Promise<Address[]> {
  const { invocation } = request;
  const job = fromCi(invocation.env);
  if (pr === undefined && job?.commentedOn?.isPullRequest === false) return [];
  const name = pr ?? (job?.number ?? job?.commentedOn?.number)?.toString();
  return withScratchRun(request, async ({ objects }) => {
    const remotes = await listRemotes(objects);
    const named = name === undefined ? undefined : await addressOf(objects, remotes, name);
    const repository = named ?? repositoryOf(remotes, invocation.env);
    const connection = connectForge(repository, invocation);
    if (named) {
      await withUsageError(connection.open(named).details(), connection, named);
      return [named];
    }
    const listing = connection.definition.listOpen(connection.client, repository.repository);
    const open = await withUsageError(listing, connection, repository);
    return open.map(({ number }) => ({ ...repository, number }));
  });
}

async function respondOn(context: PullContext, onReply: (reply: SentReply) => void): Promise<void> {
  const { invocation, address, forge, access } = context;
  const connection = connectForge(address, invocation);
  // A refused token ends the job. Any other error is a failure of this pull request alone.
  const published = await readPublishedState(forge, access).catch((error: unknown) => {
    throw hasStatus(error, [401, 403]) ? notShownError(error, connection, address) : error;
  });
  const waiting = (await unanswered(published))
    .map(({ message }) => message.id)
    .filter((id) => !isClaimed(published, id));
  if (waiting.length > 0 && !(await mayPublish(connection, address, invocation.env))) {
    return emitWarning(
      invocation,
      `This job may not comment on ${urlOf(address)}, so it answers nothing.`,
    );
  }
  // Dismissals are shown before any reply, so that the gate never waits for a model.
  await showNewDecisions(forge, address, access, invocation, published);
  if (waiting.length === 0) return;
  if (published.self === undefined) {
    throw new UsageError(
      "The forge would not say whose token this is, so Inquest could not recognise its own replies.",
      "Use a token that may read its own account.",
    );
  }

  const unabortable = connectForge(address, { ...invocation, signal: undefined }).open(address);
  await withClaim(unabortable, access, waiting, async (won) => {
    for (const id of won) {
      const reply = await replyTo(id, context);
      if (reply) onReply(reply);
    }
  });
}

/** Reads the pull request afresh, because an earlier reply or another job may have changed it. */
async function replyTo(id: string, context: PullContext): Promise<SentReply | undefined> {
  const { invocation, address, forge, access } = context;
  const published = await readPublishedState(forge, access);
  const found = (await unanswered(published)).find(({ message }) => message.id === id);
  if (!found) return undefined;
  const { message, wish } = found;
  const answer = await answerOf(wish, message, published, context).catch((error: unknown) => {
    invocation.signal?.throwIfAborted();
    const remedy = error instanceof UsageError ? ` ${error.remedy}` : "";
    emitWarning(invocation, `Comment ${id} could not be followed: ${messageOf(error)}${remedy}`);
    return FAILURE;
  });
  await postReply(forge, message, answer, invocation.signal);
  if (answer.withdrawn) await showNewDecisions(forge, address, access, invocation);
  emitStep(invocation, `Replied to ${message.author.name} on ${urlOf(address)}`);
  return {
    pullRequest: address.number,
    comment: id,
    author: message.author.name,
    outcome: answer.outcome,
  };
}

async function answerOf(
  wish: Wish,
  message: Message,
  published: PublishedState,
  context: PullContext,
): Promise<Answer> {
  const { options, forge } = context;
  if (wish.kind === "refuse") return refusal(wish.why);
  if (wish.kind === "dismiss") {
    return dismissalAnswer(wish.about, await whySummaryIsStale(forge, published));
  }
  // A review with no model must not replace one that had a model.
  const needsModel =
    wish.kind !== "review" || published.review?.report.model || published.state?.model;
  if (needsModel && !options.model) return refusal(NO_MODEL);
  if (wish.kind === "review") {
    const { full } = wish;
    if (!context.review || (full && !context.review.full)) {
      context.review = { full, answer: reviewAgain(options, published, full) };
    }
    return context.review.answer;
  }
  const request = await openRequest(options);
  return answerWithModel(wish, { message, published, request, models: await context.models() });
}

/** The review keeps the level and the gate of the last one, unless the options name others. */
async function reviewAgain(
  options: ReviewOptions,
  { review }: PublishedState,
  full: boolean,
): Promise<Answer> {
  const { level = levelAskedFor(review?.report), failOn = review?.report.gate.failOn } = options;
  const allowIncomplete = review?.report.gate.allowIncomplete;
  const { report } = await runReview({
    ...options,
    level,
    failOn,
    allowIncomplete,
    full,
    publish: true,
  });
  return reviewAnswer(report);
}

/** A report holds the level that `auto` chose, which alone would lack the passes that it adds. */
function levelAskedFor(report: Report | undefined): ReviewOptions["level"] {
  if (!report?.model) return undefined;
  return report.levelReason ? "auto" : report.level;
}
