// Keeps a call's work going past the time for which MCP clients wait, so that a repeat collects it.
import { setTimeout as sleep } from "node:timers/promises";
import { MAX_TIMER_MS } from "../support/process.js";

/** Codex and the MCP SDK's clients give up after 60 seconds, whatever progress is reported. */
const DEFAULT_WAIT_SECONDS = 50;
/** After this, the same call is more likely to be a new request, about code that has changed. */
const MAX_UNCOLLECTED_MS = 5 * 60 * 1000;

interface Work<Result> {
  result: Promise<Result>;
  stop: AbortController;
  endedAt?: number;
  /** The key under which a later call finds it, once a call has stopped waiting for it. */
  leftAs?: string;
}

export class LongCalls<Result> {
  readonly #waitMs: number;
  /** All work that is running or has just ended. Two calls with one key may each have their own. */
  readonly #recent = new Set<Work<Result>>();

  /** `waitSeconds` is the user's setting, and is ignored unless it is a positive number. */
  constructor(waitSeconds: string | undefined) {
    const seconds = Number(waitSeconds) > 0 ? Number(waitSeconds) : DEFAULT_WAIT_SECONDS;
    this.#waitMs = Math.min(seconds * 1000, MAX_TIMER_MS);
  }

  /**
   * Starts the work, or joins what an earlier call with the same key left. Returns `undefined` if
   * it is still running when the wait is over. `cancelled` stops the work only during the wait.
   */
  async run(
    key: string,
    cancelled: AbortSignal,
    start: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result | undefined> {
    cancelled.throwIfAborted();
    const work = this.#left(key) ?? begin(start);
    this.#recent.add(work);
    const waiting = new AbortController();
    cancelled.addEventListener("abort", () => work.stop.abort(), { signal: waiting.signal });
    const timeUp = sleep(this.#waitMs, undefined, { signal: waiting.signal });
    let isLeft = false;
    try {
      const result = await Promise.race([work.result, timeUp]);
      isLeft = result === undefined && !work.stop.signal.aborted;
      return result;
    } finally {
      waiting.abort();
      work.leftAs = isLeft ? key : undefined;
    }
  }

  /** Waits for the work to end, so that a fix which is cut short is rolled back. */
  async stopAll(): Promise<void> {
    const all = [...this.#recent];
    for (const { stop } of all) stop.abort();
    await Promise.allSettled(all.map(({ result }) => result));
  }

  #left(key: string): Work<Result> | undefined {
    for (const work of this.#recent) {
      const { endedAt = Infinity } = work;
      if (Date.now() - endedAt > MAX_UNCOLLECTED_MS) this.#recent.delete(work);
    }
    return [...this.#recent].find(({ leftAs }) => leftAs === key);
  }
}

function begin<Result>(start: (signal: AbortSignal) => Promise<Result>): Work<Result> {
  const stop = new AbortController();
  const work: Work<Result> = {
    stop,
    result: start(stop.signal).finally(() => (work.endedAt = Date.now())),
  };
  return work;
}
