import type { Prompt } from "../core/backend.js";
import { hash } from "../core/hash.js";

export interface Turn {
  /** Whether a sibling went first. The job should then run before the cache expires. */
  follows: boolean;
  /** Lets this job's siblings start. It may be called more than once. */
  release(this: void): void;
}

export const UNORDERED: Turn = { follows: false, release() {} };

/**
 * Providers cache a prompt only once they have begun to answer it, so siblings sent together would
 * each pay in full. The first goes alone, and the rest wait here, outside the queue.
 */
export class WarmUp {
  readonly #released = new Map<string, Promise<void>>();

  async turnOf({ system, prefix }: Prompt): Promise<Turn> {
    const key = hash(system, prefix);
    const released = this.#released.get(key);
    if (released) {
      await released;
      return { ...UNORDERED, follows: true };
    }
    const turn = { ...UNORDERED };
    this.#released.set(key, new Promise((release) => (turn.release = release)));
    return turn;
  }
}
