import { type Decoded, decode } from "../core/encoding.js";
import { LIMITS } from "../core/limits.js";
import { unique } from "../core/lists.js";
import { splitLines } from "../core/text.js";
import { asLines, parseBatch } from "./batch.js";
import type { Objects } from "./objects.js";
import { type Withheld, withheldKind } from "./placeholders.js";
import { gitFailure, gitLine, tryGit } from "./run.js";

export type Content = ({ kind: "text" } & Decoded) | { kind: "binary" | Withheld };

/** More than the largest file that is read, so that every batch gets somewhere. */
const BATCH_BYTES = 6 * LIMITS.fileBytes;
const CACHED_CHARACTERS = 64 * 1024 * 1024;
const NOT_TEXT: Content = { kind: "binary" };
const TOO_LARGE: Content = { kind: "too-large" };

interface Cache {
  contents: Map<string, Content>;
  characters: number;
}

const caches = new WeakMap<Objects, Cache>();

/** The content of each blob, by id. */
export async function readBlobs(
  objects: Objects,
  ids: readonly string[],
): Promise<Map<string, Content>> {
  const contents = new Map<string, Content>();
  for await (const [id, content] of streamBlobs(objects, ids)) contents.set(id, content);
  return contents;
}

/** As `readBlobs`, for a caller that may stop early. An ordinary request takes one process. */
export async function* streamBlobs(
  objects: Objects,
  ids: readonly string[],
): AsyncGenerator<[string, Content]> {
  const cache = caches.get(objects) ?? { contents: new Map<string, Content>(), characters: 0 };
  caches.set(objects, cache);
  const unread: string[] = [];
  for (const id of unique(ids)) {
    const content = cache.contents.get(id);
    if (content) yield [id, content];
    else unread.push(id);
  }
  for await (const [id, content] of loadBlobs(objects, unread)) {
    cache.characters += content.kind === "text" ? content.text.length : 0;
    if (cache.characters <= CACHED_CHARACTERS) cache.contents.set(id, content);
    yield [id, content];
  }
}

export function contentOf(bytes: Buffer): Content {
  if (bytes.length > LIMITS.fileBytes) return TOO_LARGE;
  const decoded = decode(bytes);
  if (!decoded) return NOT_TEXT;
  const withheld = withheldKind(decoded.text);
  return withheld ? { kind: withheld } : { kind: "text", ...decoded };
}

/** Sizes are asked for only once a batch has overflowed. */
async function* loadBlobs(objects: Objects, ids: string[]): AsyncGenerator<[string, Content]> {
  const first = await readBatch(objects, ids);
  yield* first;
  const rest = ids.slice(first.length);
  const oversized = await oversizedAmong(objects, rest);
  for (const id of oversized) yield [id, TOO_LARGE];
  let pending = rest.filter((id) => !oversized.has(id));
  while (pending.length > 0) {
    const batch = await readBatch(objects, pending);
    yield* batch;
    pending = pending.slice(batch.length);
  }
}

/** As many of the blobs, in order, as fit in one batch. */
async function readBatch(objects: Objects, ids: string[]): Promise<[string, Content][]> {
  if (ids.length === 0) return [];
  const args = ["cat-file", "--batch", "--buffer"];
  const result = await tryGit(objects, args, { input: asLines(ids), maxBytes: BATCH_BYTES });
  if (result.code !== 0 && !result.stopped) throw gitFailure(args, result);
  // A blob that the repository has lost is one more file with no text, and stops no other.
  return parseBatch(result.stdout).map(({ object }, position) => [
    ids[position] ?? "",
    object ? contentOf(object.body) : NOT_TEXT,
  ]);
}

async function oversizedAmong(objects: Objects, ids: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const args = ["cat-file", "--batch-check=%(objectsize)", "--buffer"];
  const sizes = splitLines(await gitLine(objects, args, { input: asLines(ids) }));
  return new Set(ids.filter((_, position) => Number(sizes[position]) > LIMITS.fileBytes));
}
