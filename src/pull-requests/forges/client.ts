// The HTTP client for a forge's API, with paging, retries and rate limits.
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { messageOf } from "../../support/errors.js";
import { parseRetryAfter } from "../../support/retry-after.js";
import { truncate } from "../../support/text.js";

const MAX_ATTEMPTS = 3;
const TIMEOUT_MS = 60_000;
const FIRST_PAUSE_MS = 500;
const MAX_WAIT_MS = 120_000;
/** GitHub asks for a minute's wait after a rate limit that names no time. */
export const RATE_LIMIT_WAIT_MS = 60_000;
const RATE_LIMIT_WORDS = /rate limit|abuse detection|submitted too quickly/i;
const MAX_REDIRECTS = 3;
const PAGE_SIZE = 100;
const MAX_PAGES = 500;
const MAX_DETAIL_CHARS = 200;

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

interface Reply {
  status: number;
  headers: Headers;
  text: string;
}

export class ForgeError extends Error {
  override readonly name = "ForgeError";
  /** Absent when no answer came. */
  readonly status: number | undefined;
  /** How long to wait, if the forge reported a rate limit. */
  readonly waitMs: number | undefined;

  constructor(message: string, status?: number, waitMs?: number) {
    super(message);
    this.status = status;
    this.waitMs = waitMs;
  }
}

/** Only a person can decide what becomes of their draft, so Inquest never submits or deletes it. */
export function pendingReviewError(): Error {
  return new Error(
    "The token's account has a pending review of this pull request. Submit or discard it, and try again.",
  );
}

/** The forge understood the request and will not do it for this token. */
export function isDenied(error: unknown): boolean {
  return hasStatus(error, [401, 403, 404]);
}

/** The forge rejected the content of the request. */
export function isInvalid(error: unknown): boolean {
  return hasStatus(error, [400, 422]);
}

/** It is unknown whether the forge carried out the request. */
export function isUncertain(error: unknown): boolean {
  return error instanceof ForgeError && (error.status === undefined || error.status >= 500);
}

/** Always false for a rate limit, whatever its status. */
export function hasStatus(error: unknown, statuses: number[]): boolean {
  if (!(error instanceof ForgeError) || error.waitMs !== undefined) return false;
  return statuses.some((status) => status === error.status);
}

export async function unlessDenied<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (isDenied(error)) return undefined;
    throw error;
  }
}

export function pauseAfter(attempt: number, signal?: AbortSignal): Promise<void> {
  return sleep(FIRST_PAUSE_MS * 2 ** (attempt - 1), undefined, { signal });
}

/** Talks to one API. Its token never leaves that API's origin. */
export class Client {
  readonly api: string;
  readonly #network: typeof fetch;
  readonly #token: string | undefined;
  readonly #signal: AbortSignal | undefined;

  constructor(api: string, network: typeof fetch, token?: string, signal?: AbortSignal) {
    this.api = api;
    this.#network = network;
    this.#token = token;
    this.#signal = signal;
  }

  async text(path: string): Promise<string> {
    return (await this.#request("GET", path)).text;
  }

  async get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return parse(path, await this.text(path), schema);
  }

  /**
   * Reads every page, or as many as hold `limit` items. Pages are requested by number, because a
   * "next" link could name another host.
   */
  async list<T>(
    path: string,
    schema: z.ZodType<T>,
    limit = Infinity,
    pageSize = PAGE_SIZE,
  ): Promise<T[]> {
    const items: T[] = [];
    const query = `${path.includes("?") ? "&" : "?"}per_page=${pageSize}&limit=${pageSize}`;
    for (let page = 1; page <= MAX_PAGES; page++) {
      const { text, headers } = await this.#request("GET", `${path}${query}&page=${page}`);
      const found = parse(path, text, z.array(schema));
      items.push(...found);
      if (items.length >= limit) return items.slice(0, limit);
      if (found.length === 0 || !hasMore(headers, items.length)) return items;
    }
    throw new Error(`${path} has more than ${MAX_PAGES} pages`);
  }

  async send(method: Method, path: string, body?: object): Promise<void> {
    await this.#request(method, path, body);
  }

  async post<T>(path: string, body: object, schema: z.ZodType<T>): Promise<T> {
    return parse(path, (await this.#request("POST", path, body)).text, schema);
  }

  /**
   * Retries where that is safe. A POST that may have succeeded is not retried, so that nothing is
   * posted twice; the caller must check first.
   */
  async #request(method: Method, path: string, body?: object): Promise<Reply> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#requestOnce(method, path, body);
      } catch (error) {
        if (attempt === MAX_ATTEMPTS || !(error instanceof ForgeError)) throw error;
        if (error.waitMs !== undefined && error.waitMs <= MAX_WAIT_MS) {
          await sleep(error.waitMs, undefined, { signal: this.#signal });
        } else if (isUncertain(error) && method !== "POST") {
          await pauseAfter(attempt, this.#signal);
        } else throw error;
      }
    }
  }

  async #requestOnce(method: Method, path: string, body?: object): Promise<Reply> {
    let url = new URL(`${this.api}/${path}`);
    for (let redirects = 0; ; redirects++) {
      const reply = await this.#fetch(method, url, body);
      if (reply.status < 300) return reply;
      const next = redirects < MAX_REDIRECTS ? redirectOf(reply, url) : undefined;
      if (!next) throw failure(method, url, reply);
      url = next;
    }
  }

  async #fetch(method: Method, url: URL, body?: object): Promise<Reply> {
    const headers = new Headers({ accept: "application/json", "user-agent": "inquest" });
    if (this.#token) headers.set("authorization", `Bearer ${this.#token}`);
    if (body) headers.set("content-type", "application/json");
    const timeout = AbortSignal.timeout(TIMEOUT_MS);
    const signal = this.#signal ? AbortSignal.any([this.#signal, timeout]) : timeout;
    try {
      const request = { method, headers, body: JSON.stringify(body), signal };
      const response = await this.#network(url, { ...request, redirect: "manual" });
      return { status: response.status, headers: response.headers, text: await response.text() };
    } catch (error) {
      this.#signal?.throwIfAborted();
      throw new ForgeError(`${url.origin} did not answer: ${messageOf(error)}`);
    }
  }
}

/** A renamed repository redirects within its server. No other redirect is followed. */
function redirectOf({ status, headers }: Reply, from: URL): URL | undefined {
  const location = headers.get("location");
  if (status >= 400 || !location || !URL.canParse(location, from.href)) return undefined;
  const to = new URL(location, from);
  return to.origin === from.origin ? to : undefined;
}

function failure(method: Method, url: URL, reply: Reply): ForgeError {
  const detail =
    reply.status < 400
      ? `a redirect to ${reply.headers.get("location")}, which was not followed`
      : reply.text.replace(/\s+/g, " ").trim();
  const request = `${method} ${url.origin}${url.pathname}`;
  const message = `${request} gave ${reply.status}: ${truncate(detail, MAX_DETAIL_CHARS)}`;
  return new ForgeError(message, reply.status, waitOf(reply));
}

/**
 * GitHub reports its rate limits as 403 or 422 too, at times with no header. They must not be
 * mistaken for a lack of access or an invalid comment.
 */
function waitOf({ status, headers, text }: Reply): number | undefined {
  const isLimit = status === 429 || ([403, 422].includes(status) && RATE_LIMIT_WORDS.test(text));
  if (!isLimit && status !== 403) return undefined;
  const after = headers.get("retry-after");
  if (after) return parseRetryAfter(after) ?? 0;
  if (headers.get("x-ratelimit-remaining") === "0") {
    return Math.max(Number(headers.get("x-ratelimit-reset")) * 1000 - Date.now() || 0, 0);
  }
  return isLimit ? RATE_LIMIT_WAIT_MS : undefined;
}

/** GitHub sends a link, GitLab the next number, and Gitea on some lists only the total. */
function hasMore(headers: Headers, seen: number): boolean {
  return (
    Boolean(headers.get("link")?.includes('rel="next"')) ||
    Boolean(headers.get("x-next-page")) ||
    seen < Number(headers.get("x-total-count"))
  );
}

function parse<T>(path: string, text: string, schema: z.ZodType<T>): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch (error) {
    const detail = error instanceof z.ZodError ? z.prettifyError(error) : "it is not JSON";
    throw new Error(
      `The answer to ${path} was not understood: ${truncate(detail, MAX_DETAIL_CHARS)}`,
    );
  }
}
