// Tracks what a run's unfinished tasks will still cost, corrected by what its replies have shown.
import type { Amount } from "../core/usage.js";
import { amountOf, type Price, sumAmounts, type Tokens } from "./prices.js";
import { tokensOf, type Workload } from "./workload.js";

/** Providers cache nothing shorter. */
const MIN_CACHED_TOKENS = 1_024;
/** A higher count is no tokenizer's: an agent reports its whole conversation as one request. */
const MAX_TOKENIZER_RATIO = 2;

const UNPLANNED: Workload = {
  prompt: 0,
  cached: 0,
  output: 0,
  rounds: 0,
  grantedRounds: 0,
  tasks: 1,
};

/** What happened over what was expected. It is one until something has happened. */
class Ratio {
  #actual = 0;
  #expected = 0;

  add(actual: number, expected: number): void {
    this.#actual += actual;
    this.#expected += expected;
  }

  get value(): number {
    return this.#expected === 0 ? 1 : this.#actual / this.#expected;
  }
}

/**
 * A server may cache nothing, count more tokens than we do, or think for much longer than was
 * assumed. Each would leave the last tasks unpaid, so each is learned from the replies.
 */
export class Forecast {
  /** A task keeps its entry once it has started, because a fallback model may start it again. */
  #planned: ReadonlyMap<string | undefined, Workload> = new Map();
  #waiting = new Map<string | undefined, Workload>();
  readonly #running = new Set<Workload>();
  readonly #cacheHits = new Ratio();
  readonly #input = new Ratio();
  readonly #output = new Ratio();

  get running(): number {
    return this.#running.size;
  }

  plan(workloads: ReadonlyMap<string, Workload>): void {
    this.#planned = workloads;
    this.#waiting = new Map(workloads);
  }

  /** Returns the job's workload, which its meter keeps up to date. */
  start(id: string | undefined, price: Price | undefined): Workload {
    const workload = { ...(this.#planned.get(id) ?? UNPLANNED), price };
    this.#waiting.delete(id);
    this.#running.add(workload);
    return workload;
  }

  recordRequest(workload: Workload, { input, cacheRead = 0 }: Tokens): void {
    if (input === 0) return;
    const { prompt, cached } = workload;
    if (cached >= MIN_CACHED_TOKENS) this.#cacheHits.add(Math.min(cacheRead, cached), cached);
    // A later prompt's size is already corrected by the server's count of the one before.
    if (!workload.hasBegun && prompt > 0) {
      this.#input.add(Math.min(input, prompt * MAX_TOKENIZER_RATIO), prompt);
    }
    Object.assign(workload, { prompt: Math.max(prompt, input), cached: input, hasBegun: true });
  }

  end(workload: Workload, output: number): void {
    this.#running.delete(workload);
    if (output > 0 && workload.output > 0) this.#output.add(output, workload.output);
  }

  /** What all unfinished tasks need, with their likely tool calls or only with the granted ones. */
  total(rounds: "rounds" | "grantedRounds"): Amount {
    const amounts = [...this.#waiting.values(), ...this.#running].map((workload) => {
      const scale = workload.hasBegun ? 1 : Math.max(1, this.#input.value);
      const corrected = {
        ...workload,
        prompt: workload.prompt * scale,
        cached: workload.cached * scale,
        output: workload.output * Math.max(1, this.#output.value),
      };
      return amountOf(tokensOf(corrected, workload[rounds], this.#cacheHits.value), workload.price);
    });
    return sumAmounts(amounts);
  }
}
