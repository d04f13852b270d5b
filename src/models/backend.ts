import type { Job, ReplyBody } from "../core/backend.js";
import type { Endpoint } from "../core/config.js";
import type { Environment } from "../core/options.js";
import type { Meter } from "./meter.js";
import type { Price } from "./prices.js";

/** What a backend is opened with. */
export interface Setting {
  /** The whole name, for messages. */
  name: string;
  /** What follows the provider's colon. Empty where the provider needs nothing there. */
  id: string;
  endpoint: Endpoint;
  env: Environment;
  cwd: string;
  price?: Price;
  warn(this: void, message: string): void;
}

/** One model's try at one job. */
export interface Attempt {
  /** Aborts when the job runs out of time or the run is stopped. */
  signal: AbortSignal;
  /** Every request is paid for through it. */
  meter: Meter;
  /** To be called when a reply begins: the key is good, and the prompt is in the cache. */
  onReply(this: void): void;
}

/** Throws a `UsageError` where no other job could do better, as when the key is refused. */
export type Backend = (job: Job, attempt: Attempt) => Promise<ReplyBody>;

/** What stands before the colon in a model's name. */
export interface Provider {
  /** What must follow the colon. Absent where that is optional. */
  needs?: "id" | "command";
  concurrency: number;
  /** How long one job may take, unless the user says otherwise. */
  timeoutMinutes: number;
  /** Whether a reply's start can be seen, so that siblings can wait for a warm cache. */
  streams: boolean;
  /** Moves its API to another address, unless the user gave one. */
  addressVariable?: string;
  /** The other variables that decide which server or model answers. */
  routingVariables?: string[];
  /** Changes when the user's own program does. */
  versionOf?(setting: Pick<Setting, "id" | "env" | "cwd">): Promise<string>;
  /** Its id in the price list. */
  pricedAs?: string;
  /** Throws a `UsageError` for a missing key, address or program. Sends nothing. */
  open(setting: Setting): Promise<Backend>;
}

export function failed(reason: string): ReplyBody {
  return { kind: "failed", reason };
}
