// Writes to a pull request so that nothing is ever posted twice.
import { chunk } from "../core/lists.js";
import { isDenied, isInvalid, isUncertain, pauseAfter } from "./client.js";
import type { Draft, Forge } from "./forge.js";
import { type PublishedRecord, readRecord } from "./record.js";

const ATTEMPTS = 3;

export interface FindingDraft extends Draft {
  handle: string;
}

/** Yields the handle of each draft as it gets its thread. The forge refused any others. */
export async function* postThreads(
  forge: Forge,
  drafts: FindingDraft[],
  headCommit: string,
  signal?: AbortSignal,
): AsyncGenerator<string> {
  const batches = chunk(drafts, forge.batchSize);
  for (const batch of batches) {
    const handles = batch.map(({ handle }) => handle);
    const arrived = ({ threads }: PublishedRecord): boolean =>
      threads.some(({ posted }) => handles.includes(posted.handle));
    try {
      await createOnce(forge, () => forge.addThreads(batch, headCommit), arrived, signal);
      yield* handles;
    } catch (error) {
      if (!isInvalid(error)) throw error;
      // One comment that the forge dislikes sinks its batch, so each half goes to the queue's end.
      if (batch.length > 1) batches.push(...chunk(batch, Math.ceil(batch.length / 2)));
    }
  }
}

export async function postSummary(
  forge: Forge,
  existing: PublishedRecord["summary"],
  body: string,
  signal?: AbortSignal,
): Promise<void> {
  if (existing?.body.trim() === body.trim()) return;
  try {
    if (existing) return await forge.editComment(existing.id, body);
  } catch (error) {
    // It was deleted a moment ago, or is another account's and the forge lets only them edit it.
    if (!isDenied(error)) throw error;
  }
  const arrived = ({ summary }: PublishedRecord): boolean =>
    summary !== undefined && summary.id !== existing?.id;
  await createOnce(forge, () => forge.addComment(body), arrived, signal);
}

/** A gateway can fail after the forge has done the work, so look before sending again. */
async function createOnce(
  forge: Forge,
  create: () => Promise<void>,
  arrived: (record: PublishedRecord) => boolean,
  signal?: AbortSignal,
): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await create();
    } catch (error) {
      if (!isUncertain(error)) throw error;
      await pauseAfter(attempt, signal);
      if (arrived(await readRecord(forge))) return;
      if (attempt === ATTEMPTS) throw error;
    }
  }
}
