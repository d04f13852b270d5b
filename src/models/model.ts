// Runs jobs on one model, with queueing, timeouts and a stop after repeated failures.
import type PQueue from "p-queue";
import type { Job, Prompt, Reply, ReplyBody } from "../core/task.js";
import { NO_USAGE } from "../core/usage.js";
import { messageOf, UsageError } from "../support/errors.js";
import { hash } from "../support/hash.js";
import { count } from "../support/text.js";
import { type Attempt, type Backend, failed, type Provider } from "./backend.js";
import { type Budget, OverBudget } from "./budget.js";
import { Meter } from "./meter.js";
import type { Price } from "./prices.js";
import { MAX_TIMER_MS } from "../support/process.js";

export interface CacheTurn {
  /**
   * Whether a job with the same prefix went first. This job then gets priority in the queue, so
   * that it runs before the provider's cache expires.
   */
  follows: boolean;
  /** Lets the waiting jobs with the same prefix start. It may be called more than once. */
  release(this: void): void;
}

const NO_WAIT: CacheTurn = { follows: false, release() {} };

const LOW_BUDGET = "Tool calls are being cut short, to keep enough of the budget for every task.";

const MAX_FAILURES_IN_A_ROW = 8;
/** Splitting may take many refusals before a part fits, so each counts as only part of a failure. */
const SPLIT_FAILURE_WEIGHT = 1 / 8;
/** This is about 1,000 tokens. Providers cache nothing shorter, so waiting would gain nothing. */
const MIN_CACHED_PREFIX_LENGTH = 4_000;

/** What the models of one run have in common. */
export interface SharedModelState {
  budget: Budget;
  signal?: AbortSignal;
  timeoutSeconds?: number;
  /**
   * Whether any model has replied. Until then, a refusal such as a bad key stops the run with a
   * `UsageError`. Afterwards it only fails the task.
   */
  hasSucceeded: boolean;
  hideKeys(text: string): string;
  warn(message: string): void;
}

interface ModelOptions {
  name: string;
  provider: Provider;
  backend: Backend;
  price?: Price;
  queue: PQueue;
}

/**
 * One named model. It queues jobs for its backend, times them out, and stops sending them once the
 * model keeps failing.
 */
export class Model {
  readonly #options: ModelOptions;
  readonly #run: SharedModelState;
  readonly #warmUp = new CacheWarmUp();
  #refusal: UsageError | undefined;
  #failuresInARow = 0;
  #lastFailure = "";

  constructor(options: ModelOptions, run: SharedModelState) {
    this.#options = options;
    this.#run = run;
  }

  async answer(job: Job, onStart?: () => void): Promise<Reply> {
    const turn = this.#shouldWarmUp(job) ? await this.#warmUp.turnOf(job) : NO_WAIT;
    try {
      const priority = turn.follows ? 1 : 0;
      return await this.#options.queue.add(() => this.#start(job, turn, onStart), { priority });
    } finally {
      turn.release();
    }
  }

  /** The first request of a run always goes alone, because it also tests the key. */
  #shouldWarmUp({ prefix }: Job): boolean {
    const isWorthWaiting = prefix.length >= MIN_CACHED_PREFIX_LENGTH || !this.#run.hasSucceeded;
    return this.#options.provider.streams && isWorthWaiting;
  }

  async #start(job: Job, turn: CacheTurn, onStart?: () => void): Promise<Reply> {
    const run = this.#run;
    const { name: model, provider, price } = this.#options;
    run.signal?.throwIfAborted();
    onStart?.();
    const notSent = this.#whyNotSend();
    if (notSent) return { ...notSent, model, usage: NO_USAGE };

    const seconds = run.timeoutSeconds ?? provider.timeoutMinutes * 60;
    const clock = new AbortController();
    const timer = setTimeout(() => clock.abort(), Math.min(seconds * 1000, MAX_TIMER_MS));
    const signal = AbortSignal.any(run.signal ? [run.signal, clock.signal] : [clock.signal]);
    const meter = new Meter(run.budget, job.id, price, signal);
    const onReply = (): void => {
      run.hasSucceeded = true;
      turn.release();
    };
    try {
      // A model that is offered tools uses them, and its answer then takes a second request.
      if (!meter.allowsTools()) meter.cutShort = "budget";
      const affordable = meter.cutShort ? { ...job, trees: undefined, runTest: undefined } : job;
      const body = await this.#attempt(affordable, { signal, meter, onReply }, seconds);
      const cutShort = body.kind === "answer" ? meter.cutShort : undefined;
      if (cutShort === "budget") run.warn(LOW_BUDGET);
      return { ...body, model, usage: meter.usage, cutShort };
    } finally {
      meter.close();
      clearTimeout(timer);
    }
  }

  async #attempt(job: Job, attempt: Attempt, seconds: number): Promise<ReplyBody> {
    try {
      return this.#record(await this.#options.backend(job, attempt));
    } catch (error) {
      this.#run.signal?.throwIfAborted();
      if (error instanceof OverBudget) return failed(error.message);
      if (error instanceof UsageError) return this.#refuse(error);
      const timedOut = `No answer within ${count(seconds, "second")}. Raise --timeout to wait longer.`;
      return this.#record(failed(attempt.signal.aborted ? timedOut : messageOf(error)));
    }
  }

  #record(body: ReplyBody): ReplyBody {
    if (body.kind !== "failed") {
      this.#failuresInARow = 0;
      return body;
    }
    this.#lastFailure = this.#run.hideKeys(body.reason);
    this.#failuresInARow += body.mayBeTooLarge ? SPLIT_FAILURE_WEIGHT : 1;
    if (this.#failuresInARow >= MAX_FAILURES_IN_A_ROW) {
      this.#run.warn(`${this.#options.name} keeps failing, so no more tasks are sent to it.`);
    }
    return { ...body, reason: this.#lastFailure };
  }

  #refuse({ message, remedy }: UsageError): ReplyBody {
    this.#refusal ??= new UsageError(this.#run.hideKeys(message), remedy);
    if (!this.#run.hasSucceeded) throw this.#refusal;
    return failed(`${this.#refusal.message} ${this.#refusal.remedy}`);
  }

  #whyNotSend(): ReplyBody | undefined {
    if (this.#refusal) return this.#refuse(this.#refusal);
    if (this.#failuresInARow < MAX_FAILURES_IN_A_ROW) return undefined;
    return failed(`Not sent, after too many failures in a row. The last: ${this.#lastFailure}`);
  }
}

/**
 * Providers cache a prompt prefix only once they have begun to answer it, so jobs that share one
 * would each pay in full if they were sent together. The first job goes alone, and the rest wait
 * here, where they take no place in the queue.
 */
class CacheWarmUp {
  readonly #released = new Map<string, Promise<void>>();

  async turnOf({ system, prefix }: Prompt): Promise<CacheTurn> {
    const key = hash(system, prefix);
    const released = this.#released.get(key);
    if (released) {
      await released;
      return { ...NO_WAIT, follows: true };
    }
    const turn = { ...NO_WAIT };
    this.#released.set(key, new Promise((release) => (turn.release = release)));
    return turn;
  }
}
