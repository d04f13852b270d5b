// Reads what earlier runs left on a pull request, and what people answered. Anyone can write a
// comment that looks like ours, so each counts only as far as its author can be trusted.
// The hidden first line by which a comment is recognised, and the data that it carries.
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { z } from "zod";
import { type ReviewBaseline, reviewBaselineSchema } from "../core/baseline.js";
import type { Dismissal } from "../core/memory.js";
import { type Posted, postedSchema } from "../core/pull-request.js";
import { uniqueBy } from "../support/lists.js";
import { unlessDenied } from "./forges/client.js";
import type { Author, Comment, Forge, Thread } from "./forges/forge.js";

/** `inquest dismiss [handle] reason`, as the first words that are not a quotation. */
const DISMISS = /^(?:>.*\n|\s)*[/@]?inquest[ \t]+dismiss[ \t]+(?:([0-9a-f]{8})\b:?)?(.*)/i;

export interface FindingThread extends Thread {
  posted: Posted;
  /** Whether this identity started it, and so may edit it. */
  own: boolean;
}

interface DismissRequest {
  comment: string;
  handle: string;
  reason: string;
}

export interface PublishedState {
  summary?: Comment;
  /** Set only if this very identity published it. */
  state?: ReviewBaseline;
  posted: Posted[];
  threads: FindingThread[];
  /** From people with write access, and not lapsed. */
  dismissed: DismissRequest[];
  /** From people whose write access the forge did not confirm. */
  refused: DismissRequest[];
}

type Test = (author: Author) => Promise<boolean>;

export async function readPublishedState(forge: Forge): Promise<PublishedState> {
  const [self, discussion] = await Promise.all([
    unlessDenied(forge.identity()),
    forge.discussion(),
  ]);
  const isWriter = writerTest(forge);
  const isTrusted: Test = async (author) => author.id === self || author.app || isWriter(author);

  const marked = discussion.comments.filter(({ body }) => markerKind(body) === "summary");
  const own = marked.find(({ author }) => author.id === self);
  const summary = own ?? (await keep(marked, isTrusted)).at(-1);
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
  const dismissed = await keep(requests, isWriter);
  const refused = requests.filter((request) => !dismissed.includes(request));
  return { summary, state: own ? data?.state : undefined, posted, threads, dismissed, refused };
}

/** Two entries for one place were posted as two findings, so dismissing one leaves the other. */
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

/** Gitea runs all comments on a line together, so each finding starts a thread of its own here. */
async function findingThreads(
  threads: Thread[],
  isTrusted: Test,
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

/** Asks once for each author. Where the forge will not say, the answer is no. */
function writerTest(forge: Forge): Test {
  const answers = new Map<string, boolean>();
  return async (author) => {
    const answer = answers.get(author.id) ?? (await unlessDenied(forge.hasWriteAccess(author)));
    answers.set(author.id, answer ?? false);
    return answer ?? false;
  };
}

async function keep<T extends { author: Author }>(items: T[], test: Test): Promise<T[]> {
  const kept: T[] = [];
  for (const item of items) if (await test(item.author)) kept.push(item);
  return kept;
}

/** Only at the very start, so that a comment that quotes ours is not taken for it. */
const MARKER = /^<!-- inquest:(summary|finding) ([A-Za-z0-9+/=]*) -->\s*/;
const MAX_UNPACKED_BYTES = 16 * 1024 * 1024;
const QUALITY = 9;
/** These leave a third of a comment, at the least, for people to read. */
const POSTED_CHARS = 12_000;
const STATE_CHARS = 30_000;

/** Each part falls alone: a state of another version must not cost the list of findings. */
const summarySchema = z.object({
  posted: z.array(postedSchema).catch([]),
  state: reviewBaselineSchema.optional().catch(undefined),
});
type SummaryData = z.infer<typeof summarySchema>;

export function summaryMarker(posted: Posted[], state: ReviewBaseline): string {
  const data = { posted: mostThatFit(posted, POSTED_CHARS), state: fitState(state) };
  return `<!-- inquest:summary ${pack(data)} -->\n\n`;
}

export function findingMarker(posted: Posted): string {
  return `<!-- inquest:finding ${pack(posted)} -->\n\n`;
}

/** A summary whose data is damaged is still the summary. */
export function readSummaryMarker(body: string): SummaryData | undefined {
  const [, kind, packed = ""] = MARKER.exec(body) ?? [];
  return kind === "summary" ? summarySchema.catch({ posted: [] }).parse(unpack(packed)) : undefined;
}

export function readFindingMarker(body: string): Posted | undefined {
  const [, kind, packed = ""] = MARKER.exec(body) ?? [];
  return kind === "finding" ? postedSchema.safeParse(unpack(packed)).data : undefined;
}

function markerKind(body: string): string | undefined {
  return MARKER.exec(body)?.[1];
}

export function withoutMarker(body: string): string {
  return body.replace(MARKER, "");
}

/** A state that is cut says so, and the next review reads everything again. */
function fitState(state: ReviewBaseline): ReviewBaseline {
  if (pack(state).length <= STATE_CHARS) return state;
  const blocking = state.findings.filter((finding) => finding.blocking || finding.confirmedBefore);
  const findings = mostThatFit(blocking, STATE_CHARS);
  return { ...state, complete: false, files: [], areas: [], findings };
}

function mostThatFit<T>(items: T[], chars: number): T[] {
  const size = pack(items).length;
  if (size <= chars) return items;
  return mostThatFit(items.slice(0, Math.floor((items.length * chars) / size)), chars);
}

function pack(data: unknown): string {
  const params = { [constants.BROTLI_PARAM_QUALITY]: QUALITY };
  return brotliCompressSync(JSON.stringify(data), { params }).toString("base64");
}

function unpack(packed: string): unknown {
  try {
    const options = { maxOutputLength: MAX_UNPACKED_BYTES };
    return JSON.parse(brotliDecompressSync(Buffer.from(packed, "base64"), options).toString());
  } catch {
    return undefined;
  }
}
