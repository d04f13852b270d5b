// Finds other occurrences of known secrets, where no name or format would reveal them.
import { groupBy, unique } from "../support/lists.js";
import type { TextRange } from "./secret.js";
import { isOrdinaryWord, MIN_VALUE_CHARS } from "./randomness.js";
import { escapeRegExp } from "../support/text.js";

export type RepeatFinder = (text: string) => TextRange[];

/** Builds a finder that needs one pass over a text, however many values there are. */
export function repeatFinder(values: readonly string[]): RepeatFinder {
  // Masking every repeat of an ordinary word would hide normal code.
  const distinctive = unique(values).filter(
    (value) => value.length >= MIN_VALUE_CHARS && !isOrdinaryWord(value),
  );
  if (distinctive.length === 0) return () => [];
  const byPrefix = groupBy(distinctive, (value) => value.slice(0, MIN_VALUE_CHARS));
  const prefixes = new RegExp([...byPrefix.keys()].map(escapeRegExp).join("|"), "g");
  return (text) => {
    const repeats: TextRange[] = [];
    for (let match; (match = prefixes.exec(text)); prefixes.lastIndex = match.index + 1) {
      const start = match.index;
      for (const value of byPrefix.get(match[0]) ?? []) {
        if (text.startsWith(value, start)) repeats.push({ start, end: start + value.length });
      }
    }
    return repeats;
  };
}
