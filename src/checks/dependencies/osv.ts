// A client for the OSV vulnerability database.
import { setTimeout as sleep } from "node:timers/promises";
import PQueue from "p-queue";
import { z } from "zod";
import { messageOf } from "../../support/errors.js";
import { chunk, unique } from "../../support/lists.js";
import { createFetch } from "../../support/network.js";
import { type Environment } from "../../support/program-path.js";

const DEFAULT_URL = "https://api.osv.dev";
const BATCH_SIZE = 1_000;
const MAX_PAGES = 50;
const CONCURRENCY = 8;
/** OSV allows itself 35 seconds for a batch. */
const TIMEOUT_MS = 45_000;
const MAX_ATTEMPTS = 3;
const RETRY_DELAY_MS = 200;
const RETRYABLE_STATUSES = new Set([429, 502, 503, 504]);

export interface Release {
  ecosystem: string;
  name: string;
  version: string;
}

const batchSchema = z.object({
  results: z.array(
    z.object({
      vulns: z.array(z.object({ id: z.string() })).optional(),
      next_page_token: z.string().optional(),
    }),
  ),
});

const scoresSchema = z.array(z.object({ type: z.string(), score: z.string() })).nullish();
const eventSchema = z.object({ fixed: z.string().optional() });
const advisorySchema = z.object({
  id: z.string(),
  summary: z.string().optional(),
  aliases: z.array(z.string()).nullish(),
  withdrawn: z.string().optional(),
  severity: scoresSchema,
  database_specific: z.record(z.string(), z.unknown()).nullish(),
  affected: z
    .array(
      z.object({
        package: z.object({ name: z.string() }).optional(),
        ranges: z
          .array(z.object({ type: z.string().optional(), events: z.array(eventSchema) }))
          .nullish(),
      }),
    )
    .nullish(),
});
export type Advisory = z.infer<typeof advisorySchema>;

interface Service {
  url: string;
  fetch: typeof fetch;
  signal?: AbortSignal;
}

/**
 * Returns the advisories for each release, in order. Any failure rejects, so that an outage is
 * never mistaken for a clean result.
 */
export async function advisoriesFor(
  releases: Release[],
  { env, signal }: { env: Environment; signal?: AbortSignal },
): Promise<Advisory[][]> {
  const url = (env.INQUEST_OSV_URL || DEFAULT_URL).replace(/\/$/, "");
  const service = { url, fetch: createFetch(env), signal };
  const ids: string[][] = [];
  for (const batch of chunk(releases, BATCH_SIZE)) ids.push(...(await idsFor(batch, service)));

  const queue = new PQueue({ concurrency: CONCURRENCY });
  const fetchOne = async (id: string): Promise<[string, Advisory]> => [
    id,
    await ask(service, `/v1/vulns/${encodeURIComponent(id)}`, advisorySchema),
  ];
  try {
    const requests = unique(ids.flat()).map((id) => () => fetchOne(id));
    const details = new Map(await queue.addAll(requests));
    return ids.map((own) => unique(own).flatMap((id) => details.get(id) ?? []));
  } finally {
    queue.clear();
  }
}

/**
 * Each result has its own page token, so later requests cover only the releases with more pages.
 */
async function idsFor(releases: Release[], service: Service): Promise<string[][]> {
  const all = releases.map((release) => ({ release, ids: [] as string[], token: "" }));
  let pending = all;
  for (let page = 0; pending.length > 0; page++) {
    if (page === MAX_PAGES) throw new Error(`OSV gave more than ${MAX_PAGES} pages of results`);
    const queries = pending.map(({ release: { ecosystem, name, version }, token }) => ({
      package: { ecosystem, name },
      version,
      ...(token && { page_token: token }),
    }));
    const { results } = await ask(service, "/v1/querybatch", batchSchema, { queries });
    if (results.length !== queries.length) {
      throw new Error(`OSV gave ${results.length} results for ${queries.length} queries`);
    }
    for (const [index, entry] of pending.entries()) {
      entry.ids.push(...(results[index]?.vulns ?? []).map(({ id }) => id));
      entry.token = results[index]?.next_page_token ?? "";
    }
    pending = pending.filter(({ token }) => token !== "");
  }
  return all.map(({ ids }) => ids);
}

async function ask<T>(
  service: Service,
  path: string,
  shape: z.ZodType<T>,
  body?: object,
): Promise<T> {
  let response = await send(service, path, body);
  for (
    let attempt = 1;
    attempt < MAX_ATTEMPTS && RETRYABLE_STATUSES.has(response.status);
    attempt++
  ) {
    await response.body?.cancel();
    await sleep(RETRY_DELAY_MS * attempt, undefined, { signal: service.signal });
    response = await send(service, path, body);
  }
  const answer = shape.safeParse(await response.json().catch(() => undefined));
  if (!response.ok) throw new Error(`OSV answered ${path} with status ${response.status}`);
  if (!answer.success) throw new Error(`OSV's answer to ${path} is not in its documented form`);
  return answer.data;
}

async function send(
  { url, fetch, signal }: Service,
  path: string,
  body?: object,
): Promise<Response> {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  try {
    return await fetch(url + path, {
      method: body ? "POST" : "GET",
      headers: { "content-type": "application/json" },
      body: body && JSON.stringify(body),
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    });
  } catch (error) {
    throw new Error(`OSV could not be reached: ${messageOf(error)}`, { cause: error });
  }
}
