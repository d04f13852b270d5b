// The hidden first line by which our comments are recognised, and the data that it carries.
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { z } from "zod";
import { type ReviewBaseline, reviewBaselineSchema } from "../core/baseline.js";
import { type Finding, findingSchema } from "../core/finding.js";
import { type Posted, postedSchema } from "../core/pull-request.js";
import { hash } from "../support/hash.js";
import { type PublishedReview, publishedReviewSchema, smallerReviews } from "./published-review.js";

/**
 * The marker counts only at the very start, so that a comment that quotes ours is not mistaken for
 * it.
 */
const MARKER = /^<!-- inquest:(summary|finding|reply|claim) ([A-Za-z0-9+/=]*) -->\s*/;
const MAX_UNPACKED_BYTES = 16 * 1024 * 1024;
const BROTLI_QUALITY = 9;
/** These limits leave at least a fifth of a comment for the text that people read. */
const MAX_POSTED_CHARS = 12_000;
const MAX_STATE_CHARS = 30_000;
/** The review and the baseline hold the same findings, so they compress to little more than one. */
const MAX_STATE_AND_REVIEW_CHARS = 38_000;
const MAX_CHECK_BLOCKER_CHARS = 8_000;
const MAX_FINDING_CHARS = 16_000;

/**
 * Each part is validated separately, so that a baseline from another version does not lose the list
 * of findings.
 */
const summarySchema = z.object({
  posted: z.array(postedSchema).catch([]),
  state: reviewBaselineSchema.optional().catch(undefined),
  review: publishedReviewSchema.optional().catch(undefined),
  /** The handle that a comment meant by an id such as `F1`, which the next review gives anew. */
  meant: z.record(z.string(), z.string()).optional().catch(undefined),
  /** A hash of the dismissals that the summary and the commit status show. */
  shown: z.string().optional().catch(undefined),
});
export type SummaryData = z.infer<typeof summarySchema>;

const threadSchema = postedSchema.extend({ finding: findingSchema.optional().catch(undefined) });

const replySchema = z.object({
  /** The id of the comment that it answers. */
  to: z.string(),
  withdrawn: z.object({ handle: z.string(), reason: z.string() }).optional(),
});
export type ReplyData = z.infer<typeof replySchema>;

const claimSchema = z.object({ job: z.string(), time: z.number(), comments: z.array(z.string()) });
export type ClaimData = z.infer<typeof claimSchema>;

export function summaryMarker(data: SummaryData): string {
  const posted = mostThatFit(data.posted, MAX_POSTED_CHARS);
  const state = data.state && fitState(data.state);
  const review = data.review && fitReview(data.review, state);
  return marker("summary", { ...data, posted, state, review });
}

/** A thread carries its whole finding, so that it has what a large summary had to cut. */
export function findingMarker(posted: Posted, finding: Finding | undefined): string {
  const copies = finding ? [finding, { ...finding, proof: undefined }] : [];
  const copy = copies.find((each) => pack(each).length <= MAX_FINDING_CHARS);
  // The schema puts the fields in one order, so that a marker that was read is written the same.
  return marker("finding", threadSchema.parse({ ...posted, finding: copy }));
}

export function replyMarker(data: ReplyData): string {
  return marker("reply", data);
}

export function claimMarker(data: ClaimData): string {
  return marker("claim", data);
}

/** A summary with damaged data is still recognised as the summary, with no findings. */
export function readSummaryMarker(body: string): SummaryData | undefined {
  return read(body, "summary", summarySchema.catch({ posted: [] }));
}

export function readFindingMarker(body: string): z.infer<typeof threadSchema> | undefined {
  return read(body, "finding", threadSchema);
}

export function readReplyMarker(body: string): ReplyData | undefined {
  return read(body, "reply", replySchema);
}

export function readClaimMarker(body: string): ClaimData | undefined {
  return read(body, "claim", claimSchema);
}

function marker(kind: string, data: object): string {
  return `<!-- inquest:${kind} ${pack(data)} -->\n\n`;
}

function read<T>(body: string, kind: string, schema: z.ZodType<T>): T | undefined {
  const [, found, packed = ""] = MARKER.exec(body) ?? [];
  return found === kind ? schema.safeParse(unpack(packed)).data : undefined;
}

export function markerKind(body: string): string | undefined {
  return MARKER.exec(body)?.[1];
}

export function withoutMarker(body: string): string {
  return body.replace(MARKER, "");
}

/**
 * Shrinks a baseline to fit. One that was cut is marked incomplete, so the next review reads
 * everything again. Proofs are dropped first, so that a long test never pushes a blocker out.
 */
function fitState(whole: ReviewBaseline): ReviewBaseline {
  if (pack(whole).length <= MAX_STATE_CHARS) return whole;
  const findings = whole.findings.map(withoutProof);
  const optionalChecks = whole.optionalChecks?.map((check) => ({
    ...check,
    blockers: check.blockers.map(withoutProof),
  }));
  const state = { ...whole, findings, optionalChecks, aside: whole.aside.map(withoutProof) };
  return cutState(cutCheckBlockers(state));
}

function withoutProof<T extends object>(finding: T): T {
  return { ...finding, proof: undefined };
}

function cutCheckBlockers(state: ReviewBaseline): ReviewBaseline {
  if (pack(state).length <= MAX_STATE_CHARS) return state;
  const optionalChecks = state.optionalChecks?.map((check, _, all) => {
    const kept = mostThatFit(check.blockers, MAX_CHECK_BLOCKER_CHARS / all.length);
    const firstCut = check.blockers[kept.length];
    return firstCut ? { ...check, blockers: [...kept, blockerForRest(check.id, firstCut)] } : check;
  });
  return { ...state, optionalChecks };
}

/** Stands for the blockers that were cut, so that the gate stays shut until their check runs. */
function blockerForRest(check: string, firstCut: Finding): Finding {
  const { id, source, slug, severity, category, verdict } = firstCut;
  const file = `(${check})`;
  return {
    id,
    source,
    slug,
    severity,
    category,
    verdict,
    file,
    line: 1,
    endLine: 1,
    quote: "",
    frame: { start: 1, lines: [] },
    fingerprint: hash(file),
    codeHash: hash(file),
    summary: `${check} found more blockers than a summary can hold`,
    why: "They were cut from the state that the last review published.",
    impact: "The change may still have them.",
    fix: `Run ${check} again to see them.`,
    blocking: true,
    held: false,
    also: [],
    alsoFoundBy: [],
    notes: [],
  };
}

function cutState(state: ReviewBaseline): ReviewBaseline {
  if (pack(state).length <= MAX_STATE_CHARS) return state;
  const blocking = state.findings.filter((finding) => finding.blocking || finding.confirmedBefore);
  const findings = mostThatFit(blocking, MAX_STATE_CHARS);
  const unvouched = { files: [], patches: [], areas: [], dismissals: [], reuse: undefined };
  return { ...state, ...unvouched, complete: false, findings };
}

function fitReview(review: PublishedReview, state?: ReviewBaseline): PublishedReview | undefined {
  for (const smaller of smallerReviews(review)) {
    if (pack([state, smaller]).length <= MAX_STATE_AND_REVIEW_CHARS) return smaller;
  }
  return undefined;
}

function mostThatFit<T>(items: T[], chars: number): T[] {
  const size = pack(items).length;
  if (size <= chars) return items;
  return mostThatFit(items.slice(0, Math.floor((items.length * chars) / size)), chars);
}

function pack(data: unknown): string {
  const params = { [constants.BROTLI_PARAM_QUALITY]: BROTLI_QUALITY };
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
