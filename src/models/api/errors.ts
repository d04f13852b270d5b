// Classifies a failed API request, which decides whether it is retried, changed or given up.
import { z } from "zod";
import { UsageError } from "../../support/errors.js";
import { ConnectionError } from "../../support/network.js";
import { parseRetryAfter } from "../../support/retry-after.js";
import { OVERFLOW } from "../backend.js";

/** Why a request gave no reply. */
export interface RequestError {
  /**
   * A `busy` or `transient` request is worth retrying as it is. An `overflow` or `refused` one may
   * succeed once it is changed. A `final` one is not retried.
   */
  kind: "busy" | "transient" | "overflow" | "refused" | "final";
  status?: number;
  message: string;
  retryAfterMs?: number;
  /** It is set if no response came. */
  connection?: { code: string; isRefusedLocally: boolean };
}

const HTTP = {
  badRequest: 400,
  unauthorized: 401,
  paymentRequired: 402,
  forbidden: 403,
  notFound: 404,
  timeout: 408,
  tooLarge: 413,
  tooManyRequests: 429,
  serverError: 500,
  overloaded: 529,
};

/**
 * Errors that come with a misleading status (400 or 429), each with the status that it
 * means.
 */
const MISLABELLED: [RegExp, number][] = [
  [/insufficient_quota|spend_limit_reached|credit balance is too low/i, HTTP.paymentRequired],
  [/API key not valid|API_KEY_INVALID/, HTTP.unauthorized],
  [/model identifier is invalid|on-demand throughput|not a valid model ID/i, HTTP.notFound],
  // The request has more tokens than the account may send in a minute, so waiting cannot help.
  [/request too large for/i, HTTP.tooLarge],
];

/**
 * How servers say that they are busy, either with a 503 or mid-stream, where there is no status.
 */
const BUSY = /overloaded|high demand|loading model|rate limit|too many requests/i;
/** Gemini puts the time to wait in the response body. */
const RETRY_DELAY = /"retryDelay":\s*"([\d.]+)s"/;
/** OpenRouter sends this generic message, and puts the real cause elsewhere in the body. */
const GENERIC_MESSAGE = "Provider returned error";

/** The SDKs throw errors for HTTP statuses, and pass on the server's own object mid-stream. */
const errorSchema = z.object({
  message: z.string().catch(""),
  statusCode: z.number().optional().catch(undefined),
  responseHeaders: z.record(z.string(), z.string()).catch({}),
  responseBody: z.string().catch(""),
});

export function toRequestError(error: unknown): RequestError {
  if (error instanceof ConnectionError) {
    const message = `Cannot connect to the server: ${error.message}`;
    return { kind: "transient", message, connection: error };
  }
  const parsed = errorSchema.parse(typeof error === "object" && error ? error : { message: error });
  const { responseHeaders: headers, responseBody: body } = parsed;
  const message = causeIn(parsed.message, body) || JSON.stringify(error);
  const status = MISLABELLED.find(([words]) => words.test(body))?.[1] ?? parsed.statusCode;
  const retryAfterMs = retryAfter(headers, body);
  return { kind: kindOf(status, message), status, message, retryAfterMs };
}

/**
 * Adds the body when the message lacks the cause. If the SDK could not parse the body, the message
 * is only the HTTP status text.
 */
function causeIn(message: string, body: string): string {
  const isFromBody = message !== "" && body.includes(JSON.stringify(message).slice(1, -1));
  return isFromBody && message !== GENERIC_MESSAGE ? message : `${message} ${body}`.trim();
}

function kindOf(status: number | undefined, message: string): RequestError["kind"] {
  if (status === HTTP.tooManyRequests || status === HTTP.overloaded) return "busy";
  if (status === HTTP.tooLarge || OVERFLOW.test(message)) return "overflow";
  const isRefusal = status !== undefined && status >= HTTP.badRequest && status < HTTP.serverError;
  if (isRefusal && status !== HTTP.timeout) return "refused";
  return BUSY.test(message) ? "busy" : "transient";
}

/** How long the server asks us to wait. OpenAI and Azure add a more precise header of their own. */
function retryAfter(headers: Record<string, string>, body: string): number | undefined {
  const readings = [
    Number(headers["retry-after-ms"] || undefined),
    parseRetryAfter(headers["retry-after"]),
    Number(RETRY_DELAY.exec(body)?.[1]) * 1000,
  ];
  return readings.find((milliseconds) => milliseconds !== undefined && milliseconds >= 0);
}

export function describeRequestError({ status, message }: RequestError): string {
  return status === undefined ? message : `The server answered ${status}: ${message}`;
}

/** A `UsageError` if every other request to this model would fail in the same way. */
export function usageErrorFor(
  error: RequestError,
  model: string,
  keyVariable: string,
): UsageError | undefined {
  const cannotBeUsed = `${model} cannot be used. ${describeRequestError(error)}`;
  switch (error.status) {
    case HTTP.unauthorized:
      // The server's words are left out, as they often quote part of the key.
      return new UsageError(
        `The server of ${model} refused the key in ${keyVariable}.`,
        `Set ${keyVariable} to a valid key.`,
      );
    case HTTP.paymentRequired:
    case HTTP.forbidden:
      return new UsageError(
        cannotBeUsed,
        `Check the access and credit of the key in ${keyVariable}.`,
      );
    case HTTP.notFound:
      return new UsageError(cannotBeUsed, "Check the model's id, and --base-url if you gave one.");
    default:
      return undefined;
  }
}
