// The hidden first line by which a comment is recognised, and the data that it carries.
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { z } from "zod";
import { type EarlierReview, earlierReviewSchema } from "../core/earlier.js";
import { type Posted, postedSchema } from "../core/pull-request.js";

/** Only at the very start, so that a comment that quotes ours is not taken for it. */
const MARKER = /^<!-- inquest:(summary|finding) ([A-Za-z0-9+/=]*) -->\s*/;
const MOST_UNPACKED_BYTES = 16 * 1024 * 1024;
const QUALITY = 9;
/** These leave a third of a comment, at the least, for people to read. */
const POSTED_CHARS = 12_000;
const STATE_CHARS = 30_000;

/** Each part falls alone: a state of another version must not cost the list of findings. */
const summarySchema = z.object({
  posted: z.array(postedSchema).catch([]),
  state: earlierReviewSchema.optional().catch(undefined),
});
export type SummaryData = z.infer<typeof summarySchema>;

export function summaryMarker(posted: Posted[], state: EarlierReview): string {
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

export function markerKind(body: string): string | undefined {
  return MARKER.exec(body)?.[1];
}

export function withoutMarker(body: string): string {
  return body.replace(MARKER, "");
}

/** A state that is cut says so, and the next review reads everything again. */
function fitState(state: EarlierReview): EarlierReview {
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
    const options = { maxOutputLength: MOST_UNPACKED_BYTES };
    return JSON.parse(brotliDecompressSync(Buffer.from(packed, "base64"), options).toString());
  } catch {
    return undefined;
  }
}
