import { estimateTokenCount } from "tokenx";

/**
 * Counts the prompts of one review. `fresh` tokens repeat the start of no prompt that arrived
 * earlier, so no provider's cache could have served them; the rest are the `shared` part.
 */
export function countTokens(prompts) {
  let [tokens, fresh] = [0, 0];
  for (const [at, prompt] of prompts.entries()) {
    const repeats = prompts.slice(0, at).map((earlier) => commonLength(earlier, prompt));
    tokens += estimateTokenCount(prompt);
    fresh += estimateTokenCount(prompt.slice(Math.max(0, ...repeats)));
  }
  return { requests: prompts.length, tokens, fresh, shared: tokens ? 1 - fresh / tokens : 0 };
}

function commonLength(a, b) {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length += 1;
  return length;
}
