// Reads blobs from git in batches, decodes them to text, and caches the result.
import { codeView, outputsView } from "../core/notebook/view.js";
import { isNotebookPath } from "../core/path-kinds.js";
import { decode, type Decoded } from "../support/encoding.js";
import { LIMITS } from "../core/limits.js";
import { chunk, groupBy, unique } from "../support/lists.js";
import { readObjects, withOpenReader } from "./cat-file.js";
import { createMemo, type Objects } from "./objects.js";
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
/** A caller that stops early has read at most one batch in vain. */
const BLOBS_PER_BATCH = 32;
const MAX_CACHED_CHARS = 64 * 1024 * 1024;
const NOT_TEXT: Content = { kind: "binary" };
const TOO_LARGE: Content = { kind: "too-large" };

interface Cache {
  contents: Map<string, Content>;
  characters: number;
}

const cacheOf = createMemo<Cache>();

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
  await forEachBlob(objects, requests, (request, content) => {
    contents.set(blobKey(request), content);
  });
  return contents;
}

/** Like `readBlobs`, but need not keep the contents. `visit` can throw to stop early. */
export function forEachBlob(
  objects: Objects,
  requests: readonly BlobRequest[],
  visit: (request: BlobRequest, content: Content) => void,
): Promise<void> {
  const cache = cacheOf(objects, "", () => ({ contents: new Map(), characters: 0 }));
  const keepAndVisit: typeof visit = (request, content) => {
    cache.characters += content.kind === "text" ? content.text.length : 0;
    if (cache.characters <= MAX_CACHED_CHARS) cache.contents.set(blobKey(request), content);
    visit(request, content);
  };
  return withOpenReader(objects, async () => {
    for (const [view, group] of groupBy(requests, (request) => request.view)) {
      const unread: string[] = [];
      for (const id of unique(group.map((request) => request.id))) {
        const content = cache.contents.get(blobKey({ id, view }));
        if (content) visit({ id, view }, content);
        else unread.push(id);
      }
      for (const ids of chunk(unread, BLOBS_PER_BATCH)) {
        const batch = await readBatch(objects, ids, view);
        for (const [id, content] of batch) keepAndVisit({ id, view }, content);
      }
    }
  });
}

/** Visits the bytes of each blob, whatever its size. Those that the repository lacks are left out. */
export function forEachRawBlob(
  objects: Objects,
  ids: string[],
  visit: (id: string, body: Buffer) => void,
): Promise<void> {
  return withOpenReader(objects, async () => {
    for (const batch of chunk(ids, BLOBS_PER_BATCH)) {
      const visits = readObjects(objects, batch).map(async (reading) => {
        const blob = await reading;
        if (blob?.body) visit(blob.id, blob.body);
      });
      await Promise.all(visits);
    }
  });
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
  // Outputs are only scanned for secrets, and a key may be anywhere in them.
  return view === "code" && Buffer.byteLength(text) > LIMITS.fileBytes
    ? TOO_LARGE
    : { kind: "text", ...decoded, text };
}

function readBatch(objects: Objects, ids: string[], view: BlobView): Promise<[string, Content][]> {
  const contents = readObjects(objects, ids, VIEWS[view].maxBytes).map(
    async (reading, position): Promise<[string, Content]> => {
      const blob = await reading;
      // A missing blob is treated as a file without text, so that the others can still be read.
      if (!blob) return [ids[position] ?? "", NOT_TEXT];
      return [blob.id, blob.body ? decodeBlob(blob.body, view) : TOO_LARGE];
    },
  );
  return Promise.all(contents);
}
