import { EventEmitter, once } from "node:events";
import { count } from "../core/text.js";

export interface Amount {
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
