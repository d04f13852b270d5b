// Posts something on a pull request at most once, even through a gateway that fails.
import { isUncertain, pauseAfter } from "./forges/client.js";
import type { Forge } from "./forges/forge.js";
import { type PublishedState, readPublishedState } from "./state.js";

const MAX_ATTEMPTS = 3;

/**
 * A gateway can fail after the forge has done the work, so this checks whether the request arrived
 * before it retries.
 */
export async function createOnce(
  forge: Forge,
  create: () => Promise<void>,
  arrived: (published: PublishedState) => boolean,
  signal?: AbortSignal,
): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await create();
    } catch (error) {
      if (!isUncertain(error)) throw error;
      await pauseAfter(attempt, signal);
      if (arrived(await readPublishedState(forge))) return;
      if (attempt === MAX_ATTEMPTS) throw error;
    }
  }
}
