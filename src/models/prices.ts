// Looks up what a model costs, and the size of its context window.
import type { Amount } from "../core/usage.js";
import { sumOf } from "../support/lists.js";

export interface Tokens {
  /** The whole prompt, including the tokens that were read from the cache or written to it. */
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

type Rates = Required<Tokens>;

/** The cost of a cached token beside a plain one, for a model that is not in the price list. */
const USUAL_CACHE_READ_COST = 0.1;
/** Rates are taken from a short prompt, since some models charge more for very long ones. */
const SAMPLE_TOKENS = 1_000;

/** What the price list knows of a model. */
export interface Price {
  contextWindow?: number;
  /** Dollars for one token of each kind. */
  rates: Rates;
  costOf(tokens: Tokens): number;
}

/**
 * Looks a model up in the bundled price list. An unknown price is undefined, so it is never taken
 * for free.
 */
export async function findPrice(
  providerId: string | undefined,
  id: string,
): Promise<Price | undefined> {
  if (providerId === undefined) return undefined;
  const { calcPrice } = await import("@pydantic/genai-prices");
  const options = { providerId };
  const listed = calcPrice({ input_tokens: 1, output_tokens: 1 }, id, options);
  if (!listed || Object.keys(listed.model_price).length === 0) return undefined;
  const costOf = ({ input, output, cacheRead = 0, cacheWrite = 0 }: Tokens): number => {
    const usage = {
      // The library throws if the cached tokens exceed the total, which a gateway may report.
      input_tokens: Math.max(input, cacheRead + cacheWrite),
      cache_read_tokens: cacheRead,
      cache_write_tokens: cacheWrite,
      output_tokens: output,
    };
    return calcPrice(usage, id, options)?.total_price ?? 0;
  };
  const rateOf = (kind: keyof Tokens): number =>
    costOf({ input: 0, output: 0, [kind]: SAMPLE_TOKENS }) / SAMPLE_TOKENS;
  const rates = {
    input: rateOf("input"),
    output: rateOf("output"),
    cacheRead: rateOf("cacheRead"),
    cacheWrite: rateOf("cacheWrite"),
  };
  return { contextWindow: listed.model.context_window, rates, costOf };
}

/** What tokens take from a budget. A cached token counts by its cost beside a plain input token. */
export function amountOf(tokens: Tokens, price: Price | undefined): Amount {
  const { input, output, cacheRead = 0, cacheWrite = 0 } = tokens;
  const plain = Math.max(0, input - cacheRead - cacheWrite);
  if (!price?.rates.input) {
    return { tokens: plain + cacheWrite + cacheRead * USUAL_CACHE_READ_COST + output, usd: 0 };
  }
  const { rates } = price;
  const inputUsd =
    plain * rates.input + cacheRead * rates.cacheRead + cacheWrite * rates.cacheWrite;
  return { tokens: inputUsd / rates.input + output, usd: inputUsd + output * rates.output };
}

export function sumAmounts(amounts: Amount[]): Amount {
  return { tokens: sumOf(amounts, ({ tokens }) => tokens), usd: sumOf(amounts, ({ usd }) => usd) };
}
