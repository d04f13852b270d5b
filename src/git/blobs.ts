// Reads blobs from git in batches, decodes them to text, and caches the result.
import { codeView, outputsView } from "../core/notebook/view.js";
import { isNotebookPath } from "../core/path-kinds.js";
import { decode, type Decoded } from "../support/encoding.js";
import { LIMITS } from "../core/limits.js";
import { groupBy, unique } from "../support/lists.js";
import { splitLines } from "../support/text.js";
import { gitFailure, gitLine, type Objects, tryGit } from "./objects.js";
import { asLines, type BatchRecord, parseBatch } from "./parse.js";
import { type WithheldKind, withheldKind } from "./working-tree.js";

export type Content = ({ kind: "text" } & Decoded) | { kind: "binary" | WithheldKind };

/** How to read a blob: as a whole file, or as only the code or the outputs of a notebook. */
export type BlobView = "file" | "code" | "outputs";

export interface BlobRequest {
  id: string;
  view: BlobView;
}

const VIEWS: Record<BlobView, { maxBytes: number; textOf?: (json: string) => string }> = {
  file: { maxBytes: LIMITS.fileBytes },
  code: { maxBytes: LIMITS.notebookBytes, textOf: codeView },
  outputs: { maxBytes: LIMITS.notebookBytes, textOf: outputsView },
};
/** A batch has this much room beyond the largest readable blob, so it always fits at least one. */
const BATCH_SPARE_BYTES = 5 * LIMITS.fileBytes;
const MAX_RAW_BATCH_BYTES = 64 * 1024 * 1024;
const MAX_CACHED_CHARS = 64 * 1024 * 1024;
const NOT_TEXT: Content = { kind: "binary" };
const TOO_LARGE: Content = { kind: "too-large" };

interface Cache {
  contents: Map<string, Content>;
  characters: number;
}

const caches = new WeakMap<Objects, Cache>();

/** The request that a review makes for the blob at `path`. Of a notebook it reads the code. */
export function requestFor(path: string, id: string): BlobRequest {
  return { id, view: isNotebookPath(path) ? "code" : "file" };
}

export function blobKey({ id, view }: BlobRequest): string {
  return view === "file" ? id : `${id} ${view}`;
}

/** The content of each blob, by its `blobKey`. */
export async function readBlobs(
  objects: Objects,
  requests: readonly BlobRequest[],
): Promise<Map<string, Content>> {
  const contents = new Map<string, Content>();
  for await (const [request, content] of streamBlobs(objects, requests)) {
    contents.set(blobKey(request), content);
  }
  return contents;
}

/** Like `readBlobs`, but lets the caller stop early. Most requests need only one git process. */
export async function* streamBlobs(
  objects: Objects,
  requests: readonly BlobRequest[],
): AsyncGenerator<[BlobRequest, Content]> {
  const cache = caches.get(objects) ?? { contents: new Map<string, Content>(), characters: 0 };
  caches.set(objects, cache);
  for (const [view, group] of groupBy(requests, (request) => request.view)) {
    const unread: string[] = [];
    for (const id of unique(group.map((request) => request.id))) {
      const content = cache.contents.get(blobKey({ id, view }));
      if (content) yield [{ id, view }, content];
      else unread.push(id);
    }
    for await (const [id, content] of loadBlobs(objects, unread, view)) {
      cache.characters += content.kind === "text" ? content.text.length : 0;
      if (cache.characters <= MAX_CACHED_CHARS) cache.contents.set(blobKey({ id, view }), content);
      yield [{ id, view }, content];
    }
  }
}

/** The bytes of each blob, whatever its size. Those that the repository lacks are left out. */
export async function* streamRawBlobs(
  objects: Objects,
  ids: string[],
): AsyncGenerator<{ id: string; body: Buffer }> {
  const args = ["cat-file", "--batch", "--buffer"];
  const read = async (wanted: string[], maxBytes?: number): Promise<BatchRecord[]> => {
    const result = await tryGit(objects, args, { input: asLines(wanted), maxBytes });
    if (result.code !== 0 && !result.stopped) throw gitFailure(args, result);
    return parseBatch(result.stdout);
  };
  for (let pending = ids; pending.length > 0; ) {
    let batch = await read(pending, MAX_RAW_BATCH_BYTES);
    if (batch.length === 0) batch = await read(pending.slice(0, 1));
    yield* batch.flatMap(({ object }) => object ?? []);
    pending = pending.slice(batch.length);
  }
}

export function decodeBlob(bytes: Buffer, view: BlobView = "file"): Content {
  const { maxBytes, textOf } = VIEWS[view];
  if (bytes.length > maxBytes) return TOO_LARGE;
  const decoded = decode(bytes);
  if (!decoded) return NOT_TEXT;
  const withheld = withheldKind(decoded.text);
  if (withheld) return { kind: withheld };
  if (!textOf) return { kind: "text", ...decoded };
  const text = textOf(decoded.text);
  return Buffer.byteLength(text) > LIMITS.fileBytes
    ? TOO_LARGE
    : { kind: "text", ...decoded, text };
}

/**
 * Tries to read all blobs in one batch. Asking for their sizes costs another process, so that is
 * done only if the first batch overflows.
 */
async function* loadBlobs(
  objects: Objects,
  ids: string[],
  view: BlobView,
): AsyncGenerator<[string, Content]> {
  const first = await readBatch(objects, ids, view);
  yield* first;
  const rest = ids.slice(first.length);
  const oversized = await oversizedAmong(objects, rest, VIEWS[view].maxBytes);
  for (const id of oversized) yield [id, TOO_LARGE];
  let pending = rest.filter((id) => !oversized.has(id));
  while (pending.length > 0) {
    const batch = await readBatch(objects, pending, view);
    yield* batch;
    pending = pending.slice(batch.length);
  }
}

/** Reads as many of the blobs, in order, as fit in one batch. */
async function readBatch(
  objects: Objects,
  ids: string[],
  view: BlobView,
): Promise<[string, Content][]> {
  if (ids.length === 0) return [];
  const args = ["cat-file", "--batch", "--buffer"];
  const maxBytes = VIEWS[view].maxBytes + BATCH_SPARE_BYTES;
  const result = await tryGit(objects, args, { input: asLines(ids), maxBytes });
  if (result.code !== 0 && !result.stopped) throw gitFailure(args, result);
  // A missing blob is treated as a file without text, so that the others can still be read.
  return parseBatch(result.stdout).map(({ object }, position) => [
    ids[position] ?? "",
    object ? decodeBlob(object.body, view) : NOT_TEXT,
  ]);
}

async function oversizedAmong(
  objects: Objects,
  ids: string[],
  maxBytes: number,
): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const args = ["cat-file", "--batch-check=%(objectsize)", "--buffer"];
  const sizes = splitLines(await gitLine(objects, args, { input: asLines(ids) }));
  return new Set(ids.filter((_, position) => Number(sizes[position]) > maxBytes));
}
