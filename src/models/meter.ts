import { addUsage, NO_USAGE, type Usage } from "../core/usage.js";
import type { Amount, Budget, OverBudget } from "./budget.js";
import type { Price, Tokens } from "./prices.js";

/** Tokenizers differ, and writing to a cache costs more than plain input. */
const INPUT_MARGIN = 1.3;
/** With less room than this, no answer is worth asking for. */
export const LEAST_OUTPUT_TOKENS = 500;

export interface Spent extends Tokens {
  /** Set where the backend knows the cost better than the price list. */
  costUsd?: number;
}

export const NOTHING_SPENT: Spent = { input: 0, output: 0, costUsd: 0 };

/** Pays for one attempt's requests out of the run's budget, and adds up what they used. */
export class Meter {
  usage: Usage = NO_USAGE;
  readonly #budget: Budget;
  readonly #price: Price | undefined;
  readonly #signal: AbortSignal;

  constructor(budget: Budget, price: Price | undefined, signal: AbortSignal) {
    this.#budget = budget;
    this.#price = price;
    this.#signal = signal;
  }

  /**
   * Makes one request once the budget can pay for it, or throws `OverBudget`. `request` is told
   * its room for output, which is less than was wanted when the budget is nearly used up.
   */
  async pay<T extends { spent: Spent }>(
    wanted: Tokens,
    request: (outputTokens: number) => Promise<T>,
  ): Promise<T> {
    const held = await this.#budget.hold(this.#choices(wanted), this.#signal);
    const started = performance.now();
    // A request that is broken off has most likely been charged for its prompt.
    let spent: Spent = { input: wanted.input, output: 0 };
    try {
      const result = await request(held.output);
      spent = result.spent;
      return result;
    } finally {
      const costUsd = spent.costUsd ?? this.#price?.costOf(spent) ?? null;
      this.#budget.settle(held, { tokens: spent.input + spent.output, usd: costUsd ?? 0 });
      this.usage = addUsage(this.usage, {
        requests: 1,
        inputTokens: spent.input,
        cachedTokens: spent.cacheRead ?? 0,
        outputTokens: spent.output,
        costUsd,
        seconds: (performance.now() - started) / 1000,
      });
    }
  }

  /** Whether there is enough for a request of this size that only reads on, and for one more. */
  allowsBrowsing(inputTokens: number): boolean {
    return this.#budget.allowsBrowsing(this.#mostFor({ input: 2 * inputTokens, output: 0 }));
  }

  refusalOf(wanted: Tokens): OverBudget {
    return this.#budget.refusalOf(this.#mostFor(wanted));
  }

  /** The request as wanted, and then with half the room for output each time. */
  #choices(wanted: Tokens): [Amount & Tokens, ...(Amount & Tokens)[]] {
    const output = Math.floor(wanted.output / 2);
    const smaller = output < LEAST_OUTPUT_TOKENS ? [] : this.#choices({ ...wanted, output });
    return [{ ...wanted, ...this.#mostFor(wanted) }, ...smaller];
  }

  #mostFor(wanted: Tokens): Amount {
    const most = { input: Math.ceil(wanted.input * INPUT_MARGIN), output: wanted.output };
    return { tokens: most.input + most.output, usd: this.#price?.costOf(most) ?? 0 };
  }
}
