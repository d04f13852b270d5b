import type { Endpoint } from "../core/config.js";
import type { Job, ReplyBody } from "../core/task.js";
import type { Meter, Price } from "./budget.js";
import { type Environment } from "../support/program-path.js";

/** What a backend is opened with. */
export interface BackendOptions {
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
  versionOf?(setting: Pick<BackendOptions, "id" | "env" | "cwd">): Promise<string>;
  /** Its id in the price list. */
  pricedAs?: string;
  /** Throws a `UsageError` for a missing key, address or program. Sends nothing. */
  open(setting: BackendOptions): Promise<Backend>;
}

export function failed(reason: string): ReplyBody {
  return { kind: "failed", reason };
}

/** Stands in for the `submit` tool where there is none. */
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

// OpenAI's strict output has no optional properties: each is required, and may be null instead.

type Schema = Record<string, unknown>;

function isObject(value: unknown): value is Schema {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function strictSchema(schema: Schema): Schema {
  const { $schema: _dialect, ...strict } = schema;
  if (isObject(strict.items)) strict.items = strictSchema(strict.items);
  if (!isObject(strict.properties)) return strict;
  const required: unknown[] = Array.isArray(strict.required) ? strict.required : [];
  const properties = Object.entries(strict.properties).map(([name, property]): [string, Schema] => {
    const inner = strictSchema(property as Schema);
    return [name, required.includes(name) ? inner : { anyOf: [inner, { type: "null" }] }];
  });
  return {
    ...strict,
    properties: Object.fromEntries(properties),
    required: Object.keys(strict.properties),
    additionalProperties: false,
  };
}

/** Turns an answer to the strict schema back into one to the original. */
export function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  const present = Object.entries(value).filter(([, inner]) => inner !== null);
  return Object.fromEntries(present.map(([name, inner]) => [name, withoutNulls(inner)]));
}
