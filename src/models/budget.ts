// Keeps a run's model requests within its limits on tokens and dollars.
import { EventEmitter, once } from "node:events";
import type { Amount } from "../core/usage.js";
import { count } from "../support/text.js";
import { Forecast } from "./forecast.js";
import type { Tokens } from "./prices.js";

/**
 * Browsing stops short of the limit, because the forecast is not exact, and because the last
 * requests must still be able to reserve room to think.
 */
const BROWSING_SHARE = 0.95;

/** With fewer output tokens than this, an answer is not worth asking for. */
export const MIN_OUTPUT_TOKENS = 500;

/** A smaller remainder is a rounding error. */
const MIN_ALLOWANCE_USD = 1e-9;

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
  readonly forecast = new Forecast();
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

  /**
   * Adds all the dollars that are left to a reservation, and returns its dollars, or `Infinity` if
   * they have no limit. If none are left, it releases the reservation and throws `OverBudget`.
   */
  reserveAllUsd(reserved: Amount): number {
    if (this.#limit.usd === Infinity) return Infinity;
    const taken = [...this.#reserved].reduce((sum, { usd }) => sum + usd, this.#spent.usd);
    reserved.usd += this.#limit.usd - taken;
    if (reserved.usd >= MIN_ALLOWANCE_USD) return reserved.usd;
    this.settle(reserved, { tokens: 0, usd: 0 });
    throw this.overBudgetError({ tokens: 0, usd: Infinity });
  }

  /** What is left for browsing once every unfinished task is paid for. It may be negative. */
  spare(rounds: "rounds" | "grantedRounds"): Amount {
    const kept = this.forecast.total(rounds);
    const spareIn = (unit: keyof Amount): number =>
      this.#limit[unit] * BROWSING_SHARE - this.#spent[unit] - kept[unit];
    return { tokens: spareIn("tokens"), usd: spareIn("usd") };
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
  #exceededLimit(amounts: Amount[]): keyof Amount | undefined {
    return (["tokens", "usd"] as const).find((unit) => {
      const total = amounts.reduce((sum, amount) => sum + amount[unit], this.#spent[unit]);
      return total > this.#limit[unit];
    });
  }
}
