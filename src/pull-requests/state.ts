// Reads what earlier runs published on a pull request, and which findings people dismissed.
import { type ReviewBaseline } from "../core/baseline.js";
import type { Dismissal } from "../core/memory.js";
import { type Posted } from "../core/pull-request.js";
import { uniqueBy } from "../support/lists.js";
import { unlessDenied } from "./forges/client.js";
import type { Author, Comment, Forge, Thread } from "./forges/forge.js";
import { markerKind, readFindingMarker, readSummaryMarker } from "./markers.js";

/** `inquest dismiss [handle] reason`, as the first words that are not a quotation. */
const DISMISS = /^(?:>.*\n|\s)*[/@]?inquest[ \t]+dismiss[ \t]+(?:([0-9a-f]{8})\b:?)?(.*)/i;

export interface FindingThread extends Thread {
  posted: Posted;
  /** Whether the token's own account started the thread, and so may edit it. */
  own: boolean;
}

interface DismissRequest {
  comment: string;
  handle: string;
  reason: string;
}

export interface PublishedState {
  summary?: Comment;
  /** The baseline for a re-review. It is set only if the token's own account published it. */
  state?: ReviewBaseline;
  posted: Posted[];
  threads: FindingThread[];
  /** Requests from people with write access, unless the code has changed since. */
  dismissed: DismissRequest[];
  /** Requests from people whose write access the forge did not confirm. */
  refused: DismissRequest[];
}

type AuthorTest = (author: Author) => Promise<boolean>;

/**
 * Anyone can write a comment that looks like ours, so a comment counts only as far as its author
 * can be trusted.
 */
export async function readPublishedState(forge: Forge): Promise<PublishedState> {
  const [self, discussion] = await Promise.all([
    unlessDenied(forge.identity()),
    forge.discussion(),
  ]);
  const isWriter = writerTest(forge);
  const isTrusted: AuthorTest = async (author) =>
    author.id === self || author.app || isWriter(author);

  const marked = discussion.comments.filter(({ body }) => markerKind(body) === "summary");
  const own = marked.find(({ author }) => author.id === self);
  const summary = own ?? (await filterByAuthor(marked, isTrusted)).at(-1);
  const data = summary && readSummaryMarker(summary.body);

  const threads = await findingThreads(discussion.threads, isTrusted, self);
  const known = [...(data?.posted ?? []), ...threads.map((thread) => thread.posted)];
  const posted = uniqueBy(known, ({ handle }) => handle);

  const requests = [
    ...discussion.comments.flatMap((comment) => dismissRequest(comment)),
    ...threads.flatMap((thread) => thread.replies.flatMap((c) => dismissRequest(c, thread.posted))),
  ].filter(({ handle, comment }) =>
    posted.some((entry) => entry.handle === handle && !entry.lapsed.includes(comment)),
  );
  const dismissed = await filterByAuthor(requests, isWriter);
  const refused = requests.filter((request) => !dismissed.includes(request));
  return { summary, state: own ? data?.state : undefined, posted, threads, dismissed, refused };
}

/**
 * The dismissals that apply to the next review. Two entries for one place were posted as separate
 * findings, so dismissing one does not dismiss the other.
 */
export function dismissalsOf({ posted, dismissed }: PublishedState): Dismissal[] {
  return posted.flatMap((entry) => {
    const { handle, fingerprint, codeHash, category, slug, file, summary, alsoIn } = entry;
    const reason = dismissed.findLast((request) => request.handle === handle)?.reason;
    if (!reason) return [];
    const besides = posted
      .filter((other) => other.fingerprint === fingerprint && other.slug !== slug)
      .map((other) => other.slug);
    return [
      { fingerprint, codeHash, category, slug, besides, reason, claim: { file, summary, alsoIn } },
    ];
  });
}

/**
 * Gitea groups all comments on a line into one thread, so threads are split again at each finding's
 * comment.
 */
async function findingThreads(
  threads: Thread[],
  isTrusted: AuthorTest,
  self: string | undefined,
): Promise<FindingThread[]> {
  const found: FindingThread[] = [];
  for (const { first, replies } of threads) {
    let current: FindingThread | undefined;
    for (const comment of [first, ...replies]) {
      const posted = readFindingMarker(comment.body);
      if (posted && (await isTrusted(comment.author))) {
        current = { first: comment, replies: [], posted, own: comment.author.id === self };
        found.push(current);
      } else current?.replies.push(comment);
    }
  }
  return found;
}

function dismissRequest(
  { id, author, body }: Comment,
  repliesTo?: Posted,
): (DismissRequest & { author: Author })[] {
  const [, named, words = ""] = DISMISS.exec(body.replaceAll("\r", "")) ?? [];
  const handle = named?.toLowerCase() ?? repliesTo?.handle;
  const reason = words.trim();
  return handle && reason ? [{ comment: id, author, handle, reason }] : [];
}

/**
 * Checks write access, asking the forge once for each author. If the forge refuses to say, the
 * answer is no.
 */
function writerTest(forge: Forge): AuthorTest {
  const answers = new Map<string, boolean>();
  return async (author) => {
    const answer = answers.get(author.id) ?? (await unlessDenied(forge.hasWriteAccess(author)));
    answers.set(author.id, answer ?? false);
    return answer ?? false;
  };
}

async function filterByAuthor<T extends { author: Author }>(
  items: T[],
  test: AuthorTest,
): Promise<T[]> {
  const kept: T[] = [];
  for (const item of items) if (await test(item.author)) kept.push(item);
  return kept;
}
