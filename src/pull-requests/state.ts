// Reads what earlier runs published on a pull request, and which findings people dismissed.
import { type ReviewBaseline } from "../core/baseline.js";
import type { Finding } from "../core/finding.js";
import type { Dismissal } from "../core/memory.js";
import { type Posted } from "../core/pull-request.js";
import { uniqueBy } from "../support/lists.js";
import { type CommentCommand, parseCommand } from "./comment-commands.js";
import { unlessDenied } from "./forges/client.js";
import { type Author, type Comment, type Forge, isBot, type Thread } from "./forges/forge.js";
import {
  markerKind,
  readFindingMarker,
  readReplyMarker,
  readSummaryMarker,
  type ReplyData,
  type SummaryData,
} from "./markers.js";
import type { PublishedReview } from "./published-review.js";

export interface FindingThread extends Thread {
  posted: Posted;
  /** The finding as it was when the thread was started. Version 0.1.0 did not store it. */
  finding?: Finding;
  /** Whether the token's own account started the thread, and so may edit it. */
  own: boolean;
}

/** A comment that Inquest did not write. */
export interface Message extends Comment {
  command?: CommentCommand;
  /** The thread on lines that it is in. */
  thread?: Thread | FindingThread;
  /** The handle of the finding that its command names, or else of the finding that it replies to. */
  handle?: string;
}

/** A person dismissed a finding, or a verifier withdrew it after a person's reply. */
export interface Decision {
  /** The id of the person's comment. Deleting that comment takes the decision back. */
  comment: string;
  handle: string;
  reason: string;
  by: string;
  withdrawn?: boolean;
}

type AuthorTest = (author: Author) => Promise<boolean>;

export interface PublishedState extends Pick<SummaryData, "meant" | "shown"> {
  /** The `Author.id` of the token's own account, if the forge tells it. */
  self?: string;
  isWriter: AuthorTest;
  summary?: Comment;
  /** The baseline for a re-review. It is set only if the token's own account published it. */
  state?: ReviewBaseline;
  /** The report behind the summary. Version 0.1.0 did not store it. */
  review?: PublishedReview;
  posted: Posted[];
  threads: FindingThread[];
  /** The comments on the pull request as a whole, including Inquest's. */
  comments: Comment[];
  messages: Message[];
  /** The ids of the messages that Inquest has replied to. */
  answered: Set<string>;
  /** Decisions of people with write access, unless the code has changed since. */
  dismissed: Decision[];
  /** Decisions of people whose write access the forge did not confirm. */
  refused: Decision[];
}

/**
 * Anyone can write a comment that looks like ours, so a comment counts only as far as its author
 * can be trusted.
 */
export async function readPublishedState(
  forge: Forge,
  access = accessOf(forge),
): Promise<PublishedState> {
  const [self, discussion] = await Promise.all([access.self, forge.discussion()]);
  const { isWriter } = access;
  const { comments } = discussion;
  const isTrusted: AuthorTest = async (author) =>
    author.id === self || author.app || isWriter(author);

  const marked = comments.filter(({ body }) => markerKind(body) === "summary");
  const own = marked.find(({ author }) => author.id === self);
  const summary = own ?? (await filterByAuthor(marked, isTrusted)).at(-1);
  const data = (summary && readSummaryMarker(summary.body)) ?? { posted: [] };

  const allThreads = await splitAtFindings(discussion.threads, isTrusted, self);
  const threads = allThreads.filter(isFindingThread);
  const posted = uniqueBy(
    [...data.posted, ...threads.map((thread) => thread.posted)],
    ({ handle }) => handle,
  );

  const { messages, replies } = conversationOf(comments, allThreads, { self, summary, data });
  const decisions = messages
    .flatMap((message) => decisionIn(message, replies) ?? [])
    .filter(({ handle, comment }) =>
      posted.some((entry) => entry.handle === handle && !entry.lapsed.includes(comment)),
    );
  const dismissed = await filterByAuthor(decisions, isWriter);
  return {
    self,
    isWriter,
    summary,
    state: own ? data.state : undefined,
    review: data.review,
    meant: meantIds(await filterByAuthor(messages.filter(idKeyOf), isWriter)),
    shown: data.shown,
    posted,
    threads,
    comments,
    messages,
    answered: new Set(replies.map(({ to }) => to)),
    dismissed,
    refused: decisions.filter((decision) => !dismissed.includes(decision)),
  };
}

export interface Access {
  self: Promise<string | undefined>;
  isWriter: AuthorTest;
}

/**
 * Asks the forge once who the token is, and once for each author whether they may write. If the
 * forge refuses to say, the answer is no.
 */
export function accessOf(forge: Forge): Access {
  const answers = new Map<string, Promise<boolean | undefined>>();
  const isWriter: AuthorTest = async (author) => {
    const answer = answers.get(author.id) ?? unlessDenied(forge.hasWriteAccess(author));
    answers.set(author.id, answer);
    return (await answer) ?? false;
  };
  return { self: unlessDenied(forge.identity()), isWriter };
}

function isFindingThread(thread: Thread | undefined): thread is FindingThread {
  return thread !== undefined && "posted" in thread;
}

/** The decision that closes a published finding, if there is one. */
export function decisionOn(
  { handle, lapsed }: Posted,
  { dismissed }: PublishedState,
): Decision | undefined {
  return dismissed.findLast((it) => it.handle === handle && !lapsed.includes(it.comment));
}

/** The entries that a decision has closed, and that were not fixed since. */
export function decidedEntries(
  published: PublishedState,
): { posted: Posted; decision: Decision }[] {
  return published.posted.flatMap((posted) => {
    const decision = posted.fixedAt ? undefined : decisionOn(posted, published);
    return decision ? [{ posted, decision }] : [];
  });
}

/** A dismissal is of the code that its author saw. On other code, the review has weighed it. */
export function closedFindings(review: PublishedReview, published: PublishedState): Finding[] {
  const decided = decidedEntries(published);
  return review.report.findings.filter(({ id, codeHash }) =>
    decided.some(
      ({ posted }) => posted.handle === review.handles[id] && posted.codeHash === codeHash,
    ),
  );
}

/** The fullest copy of a published finding that the pull request has. */
export function publishedFinding(published: PublishedState, handle: string): Finding | undefined {
  const { review, state, posted, threads } = published;
  const listed = review?.report.findings.find(({ id }) => review.handles[id] === handle);
  // Shortening removes the verification, so a finding that has one is whole.
  if (listed && (!review?.lost || listed.verification)) return listed;
  const entry = posted.find((it) => it.handle === handle);
  const inThread = threads.find((thread) => thread.posted.handle === handle)?.finding;
  const copy = state?.findings.find((finding) => isEntryOf(entry, finding)) ?? inThread;
  if (!listed || copy?.codeHash !== listed.codeHash) return listed ?? copy;
  // The copy may be from an earlier review, so it gives only what shortening took away.
  const { why, impact, fix, verification, suggestion, proof } = copy;
  return { ...listed, why, impact, fix, verification, suggestion, proof };
}

/**
 * The dismissals that apply to the next review. Two entries for one place were posted as separate
 * findings, so dismissing one does not dismiss the other.
 */
export function dismissalsOf(
  published: PublishedState,
  reasonOf = (decision: Decision): string => decision.reason,
): Dismissal[] {
  return published.posted.flatMap((entry) => {
    const { fingerprint, codeHash, category, slug, file, summary, alsoIn } = entry;
    const decision = decisionOn(entry, published);
    if (!decision) return [];
    const besides = slugsBeside(entry, published);
    const claim = { file, summary, alsoIn };
    return [{ fingerprint, codeHash, category, slug, besides, reason: reasonOf(decision), claim }];
  });
}

export function slugsBeside({ fingerprint, slug }: Posted, { posted }: PublishedState): string[] {
  return posted
    .filter((other) => other.fingerprint === fingerprint && other.slug !== slug)
    .map((other) => other.slug);
}

/**
 * Gitea groups all comments on a line into one thread, so threads are split again at each finding's
 * comment.
 */
async function splitAtFindings(
  threads: Thread[],
  isTrusted: AuthorTest,
  self: string | undefined,
): Promise<(Thread | FindingThread)[]> {
  const found: (Thread | FindingThread)[] = [];
  for (const thread of threads) {
    for (const comment of [thread.first, ...thread.replies]) {
      const data = readFindingMarker(comment.body);
      const started = { ...thread, first: comment, replies: [] };
      if (data && (await isTrusted(comment.author))) {
        const { finding, ...posted } = data;
        found.push({ ...started, posted, finding, own: comment.author.id === self });
      } else if (comment === thread.first) found.push(started);
      else found.at(-1)?.replies.push(comment);
    }
  }
  return found;
}

/** Separates people's messages from Inquest's replies, and leaves out look-alikes of those. */
function conversationOf(
  comments: Comment[],
  allThreads: Thread[],
  { self, summary, data }: { self?: string; summary?: Comment; data: SummaryData },
): { messages: Message[]; replies: ReplyData[] } {
  const everything: Message[] = [
    ...comments,
    ...allThreads.flatMap((thread) =>
      [thread.first, ...thread.replies].map((it) => ({ ...it, thread })),
    ),
  ];
  // If a person published with their own token, a mention of them is meant for that person.
  const account = summary && isBot(summary.author) ? summary.author.name : undefined;
  const messages = everything
    .filter(({ body }) => !markerKind(body))
    .map((message) => withCommand(message, account, data));
  const replies = everything
    .filter(({ author }) => author.id === self || author.id === summary?.author.id)
    .flatMap(({ body }) => readReplyMarker(body) ?? []);
  return { messages, replies };
}

function withCommand(comment: Message, account: string | undefined, data: SummaryData): Message {
  const message = { ...comment, command: parseCommand(comment.body, account) };
  const { command, thread } = message;
  const id = command?.verb === "dismiss" ? command.id : undefined;
  if (!id) {
    return { ...message, handle: isFindingThread(thread) ? thread.posted.handle : undefined };
  }
  const key = idKeyOf(message);
  return { ...message, handle: key ? (data.meant?.[key] ?? handleOfId(id, data)) : id };
}

/** Set for a dismissal that names its finding by an id such as `F1`. */
function idKeyOf({ id, command }: Message): string | undefined {
  return command?.verb === "dismiss" && command.id?.startsWith("F")
    ? `${id} ${command.id}`
    : undefined;
}

/** An id that fitted no finding is recorded too, so that it cannot come to fit a later one. */
function meantIds(messages: Message[]): Record<string, string> {
  return Object.fromEntries(
    messages.map((message) => [idKeyOf(message) ?? "", message.handle ?? ""]),
  );
}

function handleOfId(id: string, { review, state, posted }: SummaryData): string | undefined {
  if (review) return review.handles[id];
  const finding = state?.findings.find((it) => it.id === id);
  return finding && posted.find((entry) => isEntryOf(entry, finding))?.handle;
}

function isEntryOf(entry: Posted | undefined, { fingerprint, slug }: Finding): boolean {
  return entry?.fingerprint === fingerprint && entry.slug === slug;
}

function decisionIn(
  { id, author, command, handle }: Message,
  replies: ReplyData[],
): (Decision & { author: Author }) | undefined {
  const made = { comment: id, author, by: author.name };
  if (command?.verb === "dismiss") {
    return handle && command.reason ? { ...made, handle, reason: command.reason } : undefined;
  }
  const withdrawn = replies.find(({ to }) => to === id)?.withdrawn;
  return withdrawn && { ...made, ...withdrawn, withdrawn: true };
}

async function filterByAuthor<T extends { author: Author }>(
  items: T[],
  test: AuthorTest,
): Promise<T[]> {
  const kept: T[] = [];
  for (const item of items) if (await test(item.author)) kept.push(item);
  return kept;
}
