// The interface between a model and the provider that answers its jobs.
import type { Endpoint } from "../core/config.js";
import type { Job, ReplyBody } from "../core/task.js";
import type { Meter } from "./meter.js";
import type { Price } from "./prices.js";
import type { Environment } from "../support/program-path.js";

/** What a backend is opened with. */
export interface BackendOptions {
  /** The model's full name, for use in messages. */
  name: string;
  /** The part of the name after the colon. It may be empty if the provider does not need it. */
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
  /**
   * Call this when a reply begins, which shows that the key works and that the prompt is cached.
   */
  onReply(this: void): void;
}

/**
 * Answers one job. Throws a `UsageError` if every job would fail in the same way, as with a
 * rejected key.
 */
export type Backend = (job: Job, attempt: Attempt) => Promise<ReplyBody>;

/** A source of models. The part of a model's name before the colon selects it. */
export interface Provider {
  /** What must follow the colon in the name. It is absent if that part is optional. */
  needs?: "id" | "command";
  concurrency: number;
  /** How long one job may take, unless the user says otherwise. */
  timeoutMinutes: number;
  /**
   * Whether the start of a reply can be seen, so that jobs with the same prefix can wait until it
   * is cached.
   */
  streams: boolean;
  /** Whether the model is never given a way to read the code beyond its brief. */
  readsOnlyBrief?: boolean;
  /** The environment variable that overrides the API's address, unless the user gave an address. */
  addressVariable?: string;
  /** The other variables that decide which server or model answers. */
  routingVariables?: string[];
  /** A hash that changes when the user's own program does. */
  versionOf?(options: Pick<BackendOptions, "id" | "env" | "cwd">): Promise<string>;
  /** Whether its program counts its own cost, and can be told to stop at a sum of dollars. */
  capsCost?: boolean;
  /** The provider's id in the price list. */
  pricedAs?: string;
  /** Throws a `UsageError` if the key, address or program is missing. It sends no request. */
  open(options: BackendOptions): Promise<Backend>;
}

export function failed(reason: string): ReplyBody {
  return { kind: "failed", reason };
}

/** The instruction that asks for a JSON answer, for a model that has no `submit` tool. */
export function answerFormat({ schema }: Job): string {
  return `Reply with one JSON object that fits this JSON Schema:\n${JSON.stringify(schema)}`;
}

/** The ways in which providers, servers and agent CLIs say that a prompt does not fit. */
export const OVERFLOW = new RegExp(
  [
    "context[ _](?:length|size|window|limit)",
    "(?:prompt|input) is too long",
    "input token count.{0,40}exceeds",
    "too many (?:input )?tokens(?!,? (?:please wait|per))",
  ].join("|"),
  "i",
);
