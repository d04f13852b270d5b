// Keeps a run's model requests within its limits on tokens and dollars.
import { EventEmitter, once } from "node:events";
import { addUsage, NO_USAGE, type Usage } from "../core/usage.js";
import { count } from "../support/text.js";
import type { Price, Tokens } from "./prices.js";

interface Amount {
  tokens: number;
  usd: number;
}

/**
 * The share of the budget that browsing may use. The rest is kept so that later tasks can still
 * answer.
 */
const BROWSING_SHARE = 0.75;

/**
 * More is reserved than estimated, because tokenizers differ and cache writes cost more than plain
 * input.
 */
const INPUT_MARGIN = 1.3;
/** With fewer output tokens than this, an answer is not worth asking for. */
export const MIN_OUTPUT_TOKENS = 500;

export interface Spent extends Tokens {
  /** Set where the backend knows the cost better than the price list. */
  costUsd?: number;
}

export const NOTHING_SPENT: Spent = { input: 0, output: 0, costUsd: 0 };

/** A request that the budget cannot pay for. The message is the job's reason for failing. */
export class OverBudget extends Error {}

/**
 * What a run may spend. Each request reserves its highest possible cost until the real cost is
 * known, so that concurrent requests cannot exceed the limit together.
 */
export class Budget {
  readonly #limit: Amount;
  readonly #spent: Amount = { tokens: 0, usd: 0 };
  readonly #reserved = new Set<Amount>();
  readonly #events = new EventEmitter().setMaxListeners(0);

  constructor(tokens: number, usd = Infinity) {
    this.#limit = { tokens, usd };
  }

  /**
   * Reserves the first choice, waiting if need be for running requests to release what they did not
   * use. A later, smaller choice is taken only when no request is left to wait for.
   */
  async reserve<T extends Amount>(choices: readonly [T, ...T[]], signal: AbortSignal): Promise<T> {
    while (this.#reserved.size > 0 && this.#exceededLimit([...this.#reserved, choices[0]])) {
      await once(this.#events, "settled", { signal });
    }
    const choice = choices.find((amount) => !this.#exceededLimit([...this.#reserved, amount]));
    if (!choice) throw this.overBudgetError(choices.at(-1) ?? choices[0]);
    this.#reserved.add(choice);
    return choice;
  }

  settle(reserved: Amount, spent: Amount): void {
    this.#reserved.delete(reserved);
    this.#spent.tokens += spent.tokens;
    this.#spent.usd += spent.usd;
    this.#events.emit("settled");
  }

  allowsBrowsing(next: Amount): boolean {
    return !this.#exceededLimit([next], BROWSING_SHARE);
  }

  overBudgetError(amount: Amount): OverBudget {
    const [limit, flag] =
      this.#exceededLimit([amount]) === "usd"
        ? [`$${this.#limit.usd}`, "--budget-usd"]
        : [count(this.#limit.tokens, "token"), "--budget-tokens"];
    return new OverBudget(
      `The budget of ${limit} cannot pay for this task. Raise ${flag} and add --resume to go on.`,
    );
  }

  /** The limit, if any, that these amounts would exceed when added to what has been spent. */
  #exceededLimit(amounts: Amount[], share = 1): keyof Amount | undefined {
    return (["tokens", "usd"] as const).find((unit) => {
      const total = amounts.reduce((sum, amount) => sum + amount[unit], this.#spent[unit]);
      return total > this.#limit[unit] * share;
    });
  }
}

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
   * Makes one request once the budget can pay for it, or throws `OverBudget`. `request` receives
   * its output token limit, which is lower than was wanted when the budget is nearly used up.
   */
  async pay<T extends { spent: Spent }>(
    wanted: Tokens,
    request: (outputTokens: number) => Promise<T>,
  ): Promise<T> {
    const reserved = await this.#budget.reserve(this.#choices(wanted), this.#signal);
    const started = performance.now();
    // If the request throws, the provider has most likely still charged for the prompt.
    let spent: Spent = { input: wanted.input, output: 0 };
    try {
      const result = await request(reserved.output);
      spent = result.spent;
      return result;
    } finally {
      const costUsd = spent.costUsd ?? this.#price?.costOf(spent) ?? null;
      this.#budget.settle(reserved, { tokens: spent.input + spent.output, usd: costUsd ?? 0 });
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

  /**
   * Whether the budget allows one more round of tool calls with a prompt of this size, and then the
   * answer.
   */
  allowsBrowsing(inputTokens: number): boolean {
    return this.#budget.allowsBrowsing(this.#maxCostOf({ input: 2 * inputTokens, output: 0 }));
  }

  overBudgetError(wanted: Tokens): OverBudget {
    return this.#budget.overBudgetError(this.#maxCostOf(wanted));
  }

  /**
   * The amounts to try to reserve: the request as wanted, then with the output limit halved each
   * time.
   */
  #choices(wanted: Tokens): [Amount & Tokens, ...(Amount & Tokens)[]] {
    const output = Math.floor(wanted.output / 2);
    const smaller = output < MIN_OUTPUT_TOKENS ? [] : this.#choices({ ...wanted, output });
    return [{ ...wanted, ...this.#maxCostOf(wanted) }, ...smaller];
  }

  #maxCostOf(wanted: Tokens): Amount {
    const highest = { input: Math.ceil(wanted.input * INPUT_MARGIN), output: wanted.output };
    return { tokens: highest.input + highest.output, usd: this.#price?.costOf(highest) ?? 0 };
  }
}
