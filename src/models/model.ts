import type PQueue from "p-queue";
import type { Job, Prompt, Reply, ReplyBody } from "../core/task.js";
import { NO_USAGE } from "../core/usage.js";
import { messageOf, UsageError } from "../support/errors.js";
import { hash } from "../support/hash.js";
import { count } from "../support/text.js";
import { type Attempt, type Backend, failed, type Provider } from "./backend.js";
import { type Budget, Meter, OverBudget, type Price } from "./budget.js";
import { MAX_TIMER_MS } from "../support/process.js";

export interface Turn {
  /** Whether a sibling went first. The job should then run before the cache expires. */
  follows: boolean;
  /** Lets this job's siblings start. It may be called more than once. */
  release(this: void): void;
}

const UNORDERED: Turn = { follows: false, release() {} };

/**
 * Providers cache a prompt only once they have begun to answer it, so siblings sent together would
 * each pay in full. The first goes alone, and the rest wait here, outside the queue.
 */
class WarmUp {
  readonly #released = new Map<string, Promise<void>>();

  async turnOf({ system, prefix }: Prompt): Promise<Turn> {
    const key = hash(system, prefix);
    const released = this.#released.get(key);
    if (released) {
      await released;
      return { ...UNORDERED, follows: true };
    }
    const turn = { ...UNORDERED };
    this.#released.set(key, new Promise((release) => (turn.release = release)));
    return turn;
  }
}

const FAILURES_BEFORE_GIVING_UP = 8;
/** About 1,000 tokens. Providers cache nothing shorter, so waiting would gain nothing. */
const MIN_CACHED_PREFIX_LENGTH = 4_000;

/** What the models of one run have in common. */
export interface SharedModelState {
  budget: Budget;
  signal?: AbortSignal;
  timeoutSeconds?: number;
  /** Until a call has succeeded, a refusal is the user's error rather than a task's failure. */
  hasSucceeded: boolean;
  hideKeys(text: string): string;
  warn(message: string): void;
}

interface Parts {
  name: string;
  provider: Provider;
  backend: Backend;
  price?: Price;
  queue: PQueue;
}

/** One named model: it queues jobs for its backend, times them, and stops sending once in vain. */
export class Model {
  readonly #parts: Parts;
  readonly #run: SharedModelState;
  readonly #warmUp = new WarmUp();
  #refusal: UsageError | undefined;
  #failuresInARow = 0;
  #lastFailure = "";

  constructor(parts: Parts, run: SharedModelState) {
    this.#parts = parts;
    this.#run = run;
  }

  async answer(job: Job, onStart?: () => void): Promise<Reply> {
    const turn = this.#shouldWarmUp(job) ? await this.#warmUp.turnOf(job) : UNORDERED;
    try {
      const priority = turn.follows ? 1 : 0;
      return await this.#parts.queue.add(() => this.#start(job, turn, onStart), { priority });
    } finally {
      turn.release();
    }
  }

  /** The first request of a run always goes alone, since it also tries the key. */
  #shouldWarmUp({ prefix }: Job): boolean {
    const isWorthIt = prefix.length >= MIN_CACHED_PREFIX_LENGTH || !this.#run.hasSucceeded;
    return this.#parts.provider.streams && isWorthIt;
  }

  async #start(job: Job, turn: Turn, onStart?: () => void): Promise<Reply> {
    const run = this.#run;
    const { name: model, provider, price } = this.#parts;
    run.signal?.throwIfAborted();
    onStart?.();
    const notSent = this.#whyNotSend();
    if (notSent) return { ...notSent, model, usage: NO_USAGE };

    const seconds = run.timeoutSeconds ?? provider.timeoutMinutes * 60;
    const clock = new AbortController();
    const timer = setTimeout(() => clock.abort(), Math.min(seconds * 1000, MAX_TIMER_MS));
    const signal = AbortSignal.any(run.signal ? [run.signal, clock.signal] : [clock.signal]);
    const meter = new Meter(run.budget, price, signal);
    const onReply = (): void => {
      run.hasSucceeded = true;
      turn.release();
    };
    try {
      const body = await this.#attempt(job, { signal, meter, onReply }, seconds);
      return { ...body, model, usage: meter.usage };
    } finally {
      clearTimeout(timer);
    }
  }

  async #attempt(job: Job, attempt: Attempt, seconds: number): Promise<ReplyBody> {
    try {
      return this.#record(await this.#parts.backend(job, attempt));
    } catch (error) {
      this.#run.signal?.throwIfAborted();
      if (error instanceof OverBudget) return failed(error.message);
      if (error instanceof UsageError) return this.#refuse(error);
      const late = `No answer within ${count(seconds, "second")}. Raise --timeout to wait longer.`;
      return this.#record(failed(attempt.signal.aborted ? late : messageOf(error)));
    }
  }

  #record(body: ReplyBody): ReplyBody {
    if (body.kind !== "failed") {
      this.#failuresInARow = 0;
      return body;
    }
    this.#lastFailure = this.#run.hideKeys(body.reason);
    if (++this.#failuresInARow === FAILURES_BEFORE_GIVING_UP) {
      this.#run.warn(`${this.#parts.name} keeps failing, so no more tasks are sent to it.`);
    }
    return failed(this.#lastFailure);
  }

  #refuse({ message, remedy }: UsageError): ReplyBody {
    this.#refusal ??= new UsageError(this.#run.hideKeys(message), remedy);
    if (!this.#run.hasSucceeded) throw this.#refusal;
    return failed(`${this.#refusal.message} ${this.#refusal.remedy}`);
  }

  #whyNotSend(): ReplyBody | undefined {
    if (this.#refusal) return this.#refuse(this.#refusal);
    if (this.#failuresInARow < FAILURES_BEFORE_GIVING_UP) return undefined;
    return failed(`Not sent, after too many failures in a row. The last: ${this.#lastFailure}`);
  }
}
