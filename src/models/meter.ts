// Pays for one attempt's requests out of the run's budget, and decides how much it may browse.
import type { ReadingLimit } from "../core/task.js";
import { addUsage, type Amount, NO_USAGE, type Usage } from "../core/usage.js";
import { UsageError } from "../support/errors.js";
import { type Budget, MIN_OUTPUT_TOKENS, type OverBudget, type Spent } from "./budget.js";
import { amountOf, type Price, type Tokens } from "./prices.js";
import { TOOL_ROUNDS } from "./typical-use.js";
import { TOKENS_PER_ROUND, type Workload } from "./workload.js";

/**
 * More is reserved than estimated, because tokenizers differ and cache writes cost more than plain
 * input.
 */
const INPUT_MARGIN = 1.3;

/** Adds up what one attempt uses. Call `close` when the attempt ends. */
export class Meter {
  usage: Usage = NO_USAGE;
  /** A backend sets this when it stops the model from reading on. */
  cutShort: ReadingLimit | undefined;
  readonly #budget: Budget;
  readonly #price: Price | undefined;
  readonly #signal: AbortSignal;
  /** The budget holds this same object, and keeps enough for it. */
  readonly #workload: Workload;

  constructor(
    budget: Budget,
    id: string | undefined,
    price: Price | undefined,
    signal: AbortSignal,
  ) {
    this.#budget = budget;
    this.#price = price;
    this.#signal = signal;
    this.#workload = budget.forecast.start(id, price);
  }

  close(): void {
    this.#budget.forecast.end(this.#workload, this.usage.outputTokens);
  }

  /**
   * Makes one request once the budget can pay for it, or throws `OverBudget`. `request` receives
   * its output token limit, which is lower than was wanted when the budget is nearly used up.
   * A program that `capsCost` also receives the most dollars that it may spend. They are reserved
   * while it runs, and count as spent if it does not report its cost.
   */
  async pay<T extends { spent: Spent }>(
    wanted: Tokens,
    request: (outputTokens: number, maxUsd: number) => Promise<T>,
    { capsCost = false } = {},
  ): Promise<T> {
    const reserved = await this.#budget.reserve(this.#choices(wanted), this.#signal);
    const maxUsd = capsCost ? this.#budget.reserveAllUsd(reserved) : Infinity;
    let unreportedUsd = reserved.usd;
    const started = performance.now();
    // If the request throws, the provider has most likely still charged for the prompt.
    let spent: Spent = { input: wanted.input, output: 0 };
    try {
      const result = await request(reserved.output, maxUsd);
      spent = result.spent;
      return result;
    } catch (error) {
      // A program that cannot be used at all leaves its dollars to the other models.
      if (error instanceof UsageError) unreportedUsd = 0;
      throw error;
    } finally {
      const costUsd = spent.costUsd ?? this.#price?.costOf(spent) ?? null;
      const { tokens } = amountOf(spent, this.#price);
      this.#budget.settle(reserved, { tokens, usd: costUsd ?? unreportedUsd });
      this.#budget.forecast.recordRequest(this.#workload, spent);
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

  /** Whether the job may have tools at all. */
  allowsTools(): boolean {
    return this.#workload.rounds === 0 || this.allowsBrowsing(this.#workload.prompt, 0);
  }

  /**
   * Whether the next request, of this size, may be one more round of tool calls. The answers of all
   * other tasks come first. Past the usual number of rounds, so do their usual tool calls.
   */
  allowsBrowsing(prompt: number, roundsSoFar: number): boolean {
    const rounds = Math.max(1, TOOL_ROUNDS - roundsSoFar);
    Object.assign(this.#workload, { prompt, rounds, grantedRounds: 1 });
    const others = roundsSoFar < TOOL_ROUNDS ? "grantedRounds" : "rounds";
    // The last request must be able to reserve its prompt as though none of it were cached.
    const isAllowed = this.#spareTokens(others) >= prompt * INPUT_MARGIN;
    if (!isAllowed) Object.assign(this.#workload, { rounds: 0, grantedRounds: 0 });
    return isAllowed;
  }

  /** How many tokens the results of a round that was allowed may add to the prompt. */
  roomForResults(): number {
    const spare = this.#spareTokens("grantedRounds") / this.#budget.forecast.running;
    return TOKENS_PER_ROUND + Math.max(0, spare / INPUT_MARGIN);
  }

  /** How many plain input tokens the budget can pay for beyond what it keeps. */
  #spareTokens(kept: "rounds" | "grantedRounds"): number {
    const { tokens, usd } = this.#budget.spare(kept);
    const rate = this.#price?.rates.input;
    return rate ? Math.min(tokens, usd / rate) : tokens;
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
