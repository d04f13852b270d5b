import { z } from "zod";
import { UsageError } from "../../core/errors.js";
import { OVERFLOW } from "../overflow.js";

/** Why a request gave no reply. */
export interface Fault {
  /** `busy` and `passing` are worth another try; `refused` is not, unless the request changes. */
  kind: "busy" | "passing" | "overflow" | "refused";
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

/** These come with statuses that mean something else: 429 from OpenAI, 400 from the others. */
const OUT_OF_CREDIT = /insufficient_quota|credit balance is too low/i;
const BAD_KEY = /API key not valid|API_KEY_INVALID/;

/** The SDKs throw errors for HTTP statuses, and pass on the server's own object mid-stream. */
const errorSchema = z.object({
  message: z.string().catch(""),
  statusCode: z.number().optional().catch(undefined),
  responseHeaders: z.record(z.string(), z.string()).catch({}),
  responseBody: z.string().catch(""),
});

export function faultOf(error: unknown): Fault {
  const parsed = errorSchema.parse(typeof error === "object" && error ? error : { message: error });
  const { statusCode: status, responseHeaders: headers, responseBody: body } = parsed;
  // A body that the SDK could not parse leaves only the status text in the message.
  const isToldInFull = body.includes(JSON.stringify(parsed.message).slice(1, -1));
  const words = isToldInFull && parsed.message ? parsed.message : `${parsed.message} ${body}`;
  const message = words.trim() || JSON.stringify(error);
  if (OUT_OF_CREDIT.test(body)) return { kind: "refused", status: HTTP.paymentRequired, message };
  if (BAD_KEY.test(body)) return { kind: "refused", status: HTTP.unauthorized, message };
  return { kind: kindOf(status, message), status, message, retryAfterMs: retryAfter(headers) };
}

function kindOf(status: number | undefined, message: string): Fault["kind"] {
  if (status === HTTP.tooManyRequests || status === HTTP.overloaded) return "busy";
  if (status === HTTP.tooLarge || OVERFLOW.test(message)) return "overflow";
  if (status === undefined || status < HTTP.badRequest) return "passing";
  return status === HTTP.timeout || status >= HTTP.serverError ? "passing" : "refused";
}

/** `Retry-After` is seconds or a date. OpenAI and Azure add an exact header of their own. */
function retryAfter(headers: Record<string, string>): number | undefined {
  const header = headers["retry-after"] || undefined;
  const readings = [
    Number(headers["retry-after-ms"] || undefined),
    Number(header) * 1000,
    Date.parse(header ?? "") - Date.now(),
  ];
  return readings.find((milliseconds) => milliseconds >= 0);
}

export function describeFault({ status, message }: Fault): string {
  return status === undefined ? message : `The server answered ${status}: ${message}`;
}

/** The error for a fault that every other request to this model would meet too. */
export function refusalOf(
  fault: Fault,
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
