import type { Job, Reply, ReplyBody } from "../core/backend.js";
import { messageOf, UsageError } from "../core/errors.js";
import { LONGEST_TIMER_MS } from "../core/limits.js";
import { count } from "../core/text.js";
import { NO_USAGE } from "../core/usage.js";
import { type Attempt, type Backend, failed, type Provider } from "./backend.js";
import { type Budget, OverBudget } from "./budget.js";
import { Meter } from "./meter.js";
import type { Price } from "./prices.js";
import type { Slots } from "./slots.js";
import { type Turn, UNORDERED, WarmUp } from "./warm-up.js";

const FAILURES_BEFORE_GIVING_UP = 8;
/** About 1,000 tokens. Providers cache nothing shorter, so waiting would gain nothing. */
const SHORTEST_CACHED_PREFIX = 4_000;

/** What the models of one run have in common. */
export interface Run {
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
  slots: Slots;
}

/** One named model: it queues jobs for its backend, times them, and stops sending once in vain. */
export class Model {
  readonly #parts: Parts;
  readonly #run: Run;
  readonly #warmUp = new WarmUp();
  #refusal: UsageError | undefined;
  #failuresInARow = 0;
  #lastFailure = "";

  constructor(parts: Parts, run: Run) {
    this.#parts = parts;
    this.#run = run;
  }

  async answer(job: Job, onStart?: () => void): Promise<Reply> {
    const turn = this.#shouldWarmUp(job) ? await this.#warmUp.turnOf(job) : UNORDERED;
    try {
      return await this.#parts.slots.run(() => this.#start(job, turn, onStart), turn.follows);
    } finally {
      turn.release();
    }
  }

  /** The first request of a run always goes alone, since it also tries the key. */
  #shouldWarmUp({ prefix }: Job): boolean {
    const isWorthIt = prefix.length >= SHORTEST_CACHED_PREFIX || !this.#run.hasSucceeded;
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
    const timer = setTimeout(() => clock.abort(), Math.min(seconds * 1000, LONGEST_TIMER_MS));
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
