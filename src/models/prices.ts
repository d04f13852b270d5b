// Looks up what a model costs, and the size of its context window.

export interface Tokens {
  /** The whole prompt, including the tokens that were read from the cache or written to it. */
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
  return {
    contextWindow: listed.model.context_window,
    costOf({ input, output, cacheRead = 0, cacheWrite = 0 }) {
      const usage = {
        // The library throws if the cached tokens exceed the total, which a gateway may report.
        input_tokens: Math.max(input, cacheRead + cacheWrite),
        cache_read_tokens: cacheRead,
        cache_write_tokens: cacheWrite,
        output_tokens: output,
      };
      return calcPrice(usage, id, options)?.total_price ?? 0;
    },
  };
}
