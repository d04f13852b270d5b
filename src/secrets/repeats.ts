// Finds the values of known secrets again, where no name or form gives them away.
import { groupBy, unique } from "../support/lists.js";
import type { Stretch } from "./detect.js";
import { MIN_VALUE_CHARS, seemsGenerated } from "./randomness.js";
import { escapeRegExp } from "../support/text.js";

export type RepeatFinder = (text: string) => Stretch[];

/** A password such as `postgres` is also an ordinary word, and its repeats are ordinary code. */
const SHORT_WORD = /^[A-Za-z]{0,11}$/;

/** One pass over a text finds them all, however many values there are. */
export function repeatFinder(values: readonly string[]): RepeatFinder {
  const distinctive = unique(values).filter(
    (value) =>
      value.length >= MIN_VALUE_CHARS && (!SHORT_WORD.test(value) || seemsGenerated(value)),
  );
  if (distinctive.length === 0) return () => [];
  const byOpening = groupBy(distinctive, (value) => value.slice(0, MIN_VALUE_CHARS));
  const openings = new RegExp([...byOpening.keys()].map(escapeRegExp).join("|"), "g");
  return (text) => {
    const repeats: Stretch[] = [];
    for (let match; (match = openings.exec(text)); openings.lastIndex = match.index + 1) {
      const start = match.index;
      for (const value of byOpening.get(match[0]) ?? []) {
        if (text.startsWith(value, start)) repeats.push({ start, end: start + value.length });
      }
    }
    return repeats;
  };
}
