// Decides how long to keep trying a server that gives errors, and how long to wait between tries.
import { UsageError } from "../../support/errors.js";
import type { Environment } from "../../support/program-path.js";
import type { RequestError } from "./errors.js";

const DEFAULT_PATIENCE_SECONDS = 120;
/**
 * A port that closes the connection and has never answered may be restarting, but more likely
 * speaks another protocol.
 */
const UNPROVEN_PATIENCE_MS = 15_000;
const MIN_TRIES = 3;
const FIRST_WAIT_MS = 250;
const MAX_WAIT_MS = 20_000;

const TIMEOUT = 408;
const SERVER_ERROR = 500;
/** These say that the server is not a model's API at all. */
const NOT_IMPLEMENTED = [501, 505];
const DROPPED = ["ECONNRESET", "EPIPE", "UND_ERR_SOCKET"];

/** One server's errors. Its jobs share the clock, so that each does not sit out the same outage. */
export class Outage {
  readonly #patienceMs: number;
  #hasResponded = false;
  #beganAt: number | undefined;

  constructor(env: Environment) {
    const seconds = Number(env.INQUEST_RETRY_SECONDS?.trim() || DEFAULT_PATIENCE_SECONDS);
    if (!(seconds >= 0 && Number.isFinite(seconds))) {
      throw new UsageError(
        "INQUEST_RETRY_SECONDS is not a number of seconds.",
        `Set it to 0 or more, or unset it for ${DEFAULT_PATIENCE_SECONDS}.`,
      );
    }
    this.#patienceMs = seconds * 1000;
  }

  /** Call this with the outcome of each request. */
  record(error: RequestError | undefined): void {
    this.#hasResponded ||= error?.connection === undefined;
    if (!error) this.#beganAt = undefined;
  }

  /**
   * How long a job should wait after `tries` errors in a row, the first of them at `since`. It is
   * undefined when the job should give up.
   */
  nextWait(
    error: RequestError,
    tries: number,
    since: number,
  ): { waitMs: number; patienceMs: number; isWorthNotice: boolean } | undefined {
    this.#beganAt ??= Date.now();
    const patienceMs = this.#patienceFor(error);
    const leftMs = Math.min(since, this.#beganAt) + patienceMs - Date.now();
    if (leftMs <= 0 && tries >= MIN_TRIES) return undefined;
    const backOff = Math.min(FIRST_WAIT_MS * 2 ** (tries - 1), MAX_WAIT_MS);
    const waitMs = leftMs > 0 ? Math.min(backOff, leftMs) : backOff;
    return { waitMs, patienceMs, isWorthNotice: tries >= MIN_TRIES };
  }

  /** Waiting mends neither a mistyped address nor a local server that was stopped. */
  #patienceFor({ kind, status, connection }: RequestError): number {
    if (!connection) {
      // An error in the middle of a stream has no status.
      if (status === undefined) return kind === "busy" ? this.#patienceMs : 0;
      const mayPass = status >= SERVER_ERROR && !NOT_IMPLEMENTED.includes(status);
      return mayPass || status === TIMEOUT ? this.#patienceMs : 0;
    }
    if (this.#hasResponded) return connection.isRefusedLocally ? 0 : this.#patienceMs;
    return DROPPED.includes(connection.code) ? Math.min(UNPROVEN_PATIENCE_MS, this.#patienceMs) : 0;
  }
}
