// Reads the HTTP `Retry-After` header.

/**
 * How many milliseconds the header asks the client to wait. Its value is a number of seconds or a
 * date. The result is undefined if the header is missing or unreadable, or names a time that is past.
 */
export function parseRetryAfter(header: string | undefined): number | undefined {
  if (!header) return undefined;
  return [Number(header) * 1000, Date.parse(header) - Date.now()].find((ms) => ms >= 0);
}
