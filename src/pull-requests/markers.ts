// The hidden first line by which our comments are recognised, and the data that it carries.
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { z } from "zod";
import { type ReviewBaseline, reviewBaselineSchema } from "../core/baseline.js";
import { type Posted, postedSchema } from "../core/pull-request.js";

/**
 * The marker counts only at the very start, so that a comment that quotes ours is not mistaken for
 * it.
 */
const MARKER = /^<!-- inquest:(summary|finding) ([A-Za-z0-9+/=]*) -->\s*/;
const MAX_UNPACKED_BYTES = 16 * 1024 * 1024;
const BROTLI_QUALITY = 9;
/** These limits leave at least a third of a comment for the text that people read. */
const MAX_POSTED_CHARS = 12_000;
const MAX_STATE_CHARS = 30_000;

/**
 * Each part is validated separately, so that a baseline from another version does not lose the list
 * of findings.
 */
const summarySchema = z.object({
  posted: z.array(postedSchema).catch([]),
  state: reviewBaselineSchema.optional().catch(undefined),
});
type SummaryData = z.infer<typeof summarySchema>;

export function summaryMarker(posted: Posted[], state: ReviewBaseline): string {
  const data = { posted: mostThatFit(posted, MAX_POSTED_CHARS), state: fitState(state) };
  return `<!-- inquest:summary ${pack(data)} -->\n\n`;
}

export function findingMarker(posted: Posted): string {
  return `<!-- inquest:finding ${pack(posted)} -->\n\n`;
}

/** A summary with damaged data is still recognised as the summary, with no findings. */
export function readSummaryMarker(body: string): SummaryData | undefined {
  const [, kind, packed = ""] = MARKER.exec(body) ?? [];
  return kind === "summary" ? summarySchema.catch({ posted: [] }).parse(unpack(packed)) : undefined;
}

export function readFindingMarker(body: string): Posted | undefined {
  const [, kind, packed = ""] = MARKER.exec(body) ?? [];
  return kind === "finding" ? postedSchema.safeParse(unpack(packed)).data : undefined;
}

export function markerKind(body: string): string | undefined {
  return MARKER.exec(body)?.[1];
}

export function withoutMarker(body: string): string {
  return body.replace(MARKER, "");
}

/**
 * Shrinks a baseline to fit. One that was cut is marked incomplete, so the next review reads
 * everything again.
 */
function fitState(state: ReviewBaseline): ReviewBaseline {
  if (pack(state).length <= MAX_STATE_CHARS) return state;
  const blocking = state.findings.filter((finding) => finding.blocking || finding.confirmedBefore);
  const findings = mostThatFit(blocking, MAX_STATE_CHARS);
  return { ...state, complete: false, files: [], areas: [], findings };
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
