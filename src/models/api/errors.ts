import { z } from "zod";
import { UsageError } from "../../support/errors.js";
import { parseRetryAfter } from "../../support/retry-after.js";
import { OVERFLOW } from "../backend.js";

/** Why a request gave no reply. */
export interface RequestError {
  /** `busy` and `passing` are worth another try, `overflow` and `refused` a changed request. */
  kind: "busy" | "passing" | "overflow" | "refused" | "final";
  status?: number;
  message: string;
  retryAfterMs?: number;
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

/** Refusals that come with a misleading status (400, or 429 from OpenAI), and the one they mean. */
const MISLABELLED: [RegExp, number][] = [
  [/insufficient_quota|credit balance is too low/i, HTTP.paymentRequired],
  [/API key not valid|API_KEY_INVALID/, HTTP.unauthorized],
  [/model identifier is invalid|on-demand throughput|not a valid model ID/i, HTTP.notFound],
  // More tokens than the account may send in a minute, which no wait cures.
  [/request too large for/i, HTTP.tooLarge],
];

/** Said with a 503, or in the middle of a stream, where there is no status. */
const BUSY = /overloaded|high demand|loading model|rate limit|too many requests/i;
/** Gemini gives its wait in the body. */
const RETRY_DELAY = /"retryDelay":\s*"([\d.]+)s"/;
/** OpenRouter's message when the cause is elsewhere in the body. */
const PASSED_ON = "Provider returned error";

/** The SDKs throw errors for HTTP statuses, and pass on the server's own object mid-stream. */
const errorSchema = z.object({
  message: z.string().catch(""),
  statusCode: z.number().optional().catch(undefined),
  responseHeaders: z.record(z.string(), z.string()).catch({}),
  responseBody: z.string().catch(""),
});

export function faultOf(error: unknown): RequestError {
  const parsed = errorSchema.parse(typeof error === "object" && error ? error : { message: error });
  const { responseHeaders: headers, responseBody: body } = parsed;
  const message = causeIn(parsed.message, body) || JSON.stringify(error);
  const status = MISLABELLED.find(([words]) => words.test(body))?.[1] ?? parsed.statusCode;
  const retryAfterMs = retryAfter(headers, body);
  return { kind: kindOf(status, message), status, message, retryAfterMs };
}

/** A body that the SDK could not parse leaves only the status text in the message. */
function causeIn(message: string, body: string): string {
  const isFromBody = message !== "" && body.includes(JSON.stringify(message).slice(1, -1));
  return isFromBody && message !== PASSED_ON ? message : `${message} ${body}`.trim();
}

function kindOf(status: number | undefined, message: string): RequestError["kind"] {
  if (status === HTTP.tooManyRequests || status === HTTP.overloaded) return "busy";
  if (status === HTTP.tooLarge || OVERFLOW.test(message)) return "overflow";
  const isRefusal = status !== undefined && status >= HTTP.badRequest && status < HTTP.serverError;
  if (isRefusal && status !== HTTP.timeout) return "refused";
  return BUSY.test(message) ? "busy" : "passing";
}

/** `Retry-After` is seconds or a date. OpenAI and Azure add an exact header of their own. */
function retryAfter(headers: Record<string, string>, body: string): number | undefined {
  const readings = [
    Number(headers["retry-after-ms"] || undefined),
    parseRetryAfter(headers["retry-after"]),
    Number(RETRY_DELAY.exec(body)?.[1]) * 1000,
  ];
  return readings.find((milliseconds) => milliseconds !== undefined && milliseconds >= 0);
}

export function describeFault({ status, message }: RequestError): string {
  return status === undefined ? message : `The server answered ${status}: ${message}`;
}

/** The error for a fault that every other request to this model would meet too. */
export function refusalOf(
  fault: RequestError,
  model: string,
  keyVariable: string,
): UsageError | undefined {
  const cannotBeUsed = `${model} cannot be used. ${describeFault(fault)}`;
  switch (fault.status) {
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
