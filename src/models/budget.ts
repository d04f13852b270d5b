import { EventEmitter, once } from "node:events";
import { addUsage, NO_USAGE, type Usage } from "../core/usage.js";
import { count } from "../support/text.js";

interface Amount {
  tokens: number;
  usd: number;
}

/** The rest is kept for answers, so that reading around cannot starve the tasks still to come. */
const BROWSING_SHARE = 0.75;

/** A request that the budget cannot pay for. The message is the job's reason for failing. */
export class OverBudget extends Error {}

/**
 * What a run may spend. A request holds the most that it can cost until its real cost is known,
 * so requests that run side by side cannot pass the limit together.
 */
export class Budget {
  readonly #limit: Amount;
  readonly #spent: Amount = { tokens: 0, usd: 0 };
  readonly #held = new Set<Amount>();
  readonly #events = new EventEmitter().setMaxListeners(0);

  constructor(tokens: number, usd = Infinity) {
    this.#limit = { tokens, usd };
  }

  /**
   * Holds the first of the choices, waiting for running requests to hand back what they did not
   * need. Only when none is left to wait for does it take a later, smaller choice.
   */
  async hold<T extends Amount>(choices: readonly [T, ...T[]], signal: AbortSignal): Promise<T> {
    while (this.#held.size > 0 && this.#passedLimit([...this.#held, choices[0]])) {
      await once(this.#events, "settled", { signal });
    }
    const choice = choices.find((amount) => !this.#passedLimit([...this.#held, amount]));
    if (!choice) throw this.refusalOf(choices.at(-1) ?? choices[0]);
    this.#held.add(choice);
    return choice;
  }

  settle(held: Amount, spent: Amount): void {
    this.#held.delete(held);
    this.#spent.tokens += spent.tokens;
    this.#spent.usd += spent.usd;
    this.#events.emit("settled");
  }

  allowsBrowsing(next: Amount): boolean {
    return !this.#passedLimit([next], BROWSING_SHARE);
  }

  refusalOf(amount: Amount): OverBudget {
    const [limit, flag] =
      this.#passedLimit([amount]) === "usd"
        ? [`$${this.#limit.usd}`, "--budget-usd"]
        : [count(this.#limit.tokens, "token"), "--budget-tokens"];
    return new OverBudget(
      `The budget of ${limit} cannot pay for this task. Raise ${flag} and add --resume to go on.`,
    );
  }

  /** The limit that these amounts would pass, on top of what is spent. */
  #passedLimit(amounts: Amount[], share = 1): keyof Amount | undefined {
    return (["tokens", "usd"] as const).find((unit) => {
      const total = amounts.reduce((sum, amount) => sum + amount[unit], this.#spent[unit]);
      return total > this.#limit[unit] * share;
    });
  }
}

/** Tokenizers differ, and writing to a cache costs more than plain input. */
const INPUT_MARGIN = 1.3;
/** With less room than this, no answer is worth asking for. */
export const MIN_OUTPUT_TOKENS = 500;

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
    const smaller = output < MIN_OUTPUT_TOKENS ? [] : this.#choices({ ...wanted, output });
    return [{ ...wanted, ...this.#mostFor(wanted) }, ...smaller];
  }

  #mostFor(wanted: Tokens): Amount {
    const most = { input: Math.ceil(wanted.input * INPUT_MARGIN), output: wanted.output };
    return { tokens: most.input + most.output, usd: this.#price?.costOf(most) ?? 0 };
  }
}

export interface Tokens {
  /** All of the prompt, what was read from the cache or written to it included. */
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** What the price list knows of a model. */
export interface Price {
  contextWindow?: number;
  costOf(tokens: Tokens): number;
}

/** Looks in the list that ships with the package. An unknown price is never zero. */
export async function findPrice(
  providerId: string | undefined,
  id: string,
): Promise<Price | undefined> {
  if (providerId === undefined) return undefined;
  const { calcPrice } = await import("@pydantic/genai-prices");
  const options = { providerId };
  const listed = calcPrice({ input_tokens: 1, output_tokens: 1 }, id, options);
  if (!listed || Object.keys(listed.model_price).length === 0) return undefined;
  return {
    contextWindow: listed.model.context_window,
    costOf({ input, output, cacheRead = 0, cacheWrite = 0 }) {
      const usage = {
        // The list throws on parts that exceed their whole, which a gateway may report.
        input_tokens: Math.max(input, cacheRead + cacheWrite),
        cache_read_tokens: cacheRead,
        cache_write_tokens: cacheWrite,
        output_tokens: output,
      };
      return calcPrice(usage, id, options)?.total_price ?? 0;
    },
  };
}
